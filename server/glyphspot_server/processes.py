"""Setup shared by the worker processes of batch detection and of training."""

import multiprocessing
import os
import signal
import threading


def init_worker_process() -> None:
    """Leave SIGINT to the parent process, and exit as soon as the parent has exited.

    An orphaned worker would keep a core busy, and in training would overwrite the checkpoints of
    the run that resumes.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked process inherits any handler
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

"""Forked worker processes, and data-parallel training on them with torch.distributed."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.pool import Pool
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import torch
from torch import Tensor, distributed

from ...processes import init_worker_process
from ..errors import TrainingError

type Job = Callable[[], None]

# A forked child does not inherit OpenCV's pool threads, and would deadlock on their locks.
cv2.setNumThreads(0)

_FORK_CONTEXT = multiprocessing.get_context("fork")
_LOOPBACK_INTERFACE = "lo" if sys.platform == "linux" else "lo0"
# Long, so that a suspended run survives. `run_in_parallel` detects a failed rank at once.
_COLLECTIVE_TIMEOUT = timedelta(days=7)


def run_in_parallel(jobs: Sequence[Job]) -> None:
    """Run each job in a forked process. If one fails, kill the others and raise TrainingError."""
    workers: dict[Any, BaseProcess] = {}
    worker: BaseProcess
    try:
        for job in jobs:
            (worker := _FORK_CONTEXT.Process(target=_run_in_worker, args=(job,))).start()
            workers[worker.sentinel] = worker
        while workers:
            for sentinel in wait(list(workers)):
                (worker := workers.pop(sentinel)).join()
                if worker.exitcode:
                    raise TrainingError(
                        f"A training process exited with code {worker.exitcode}. "
                        "Run the command again to resume."
                    )
    finally:
        for worker in workers.values():
            worker.kill()
            worker.join()


def create_fork_pool(process_count: int | None) -> Pool:
    """`process_count` defaults to the number of cores."""
    return _FORK_CONTEXT.Pool(process_count, init_worker_process)


def run_data_parallel(job: Job, world_size: int) -> None:
    """Run `job` in `world_size` forked processes that form a gloo process group on loopback."""
    with TemporaryDirectory() as directory:
        run_rank = partial(_run_rank, job, Path(directory, "store"), world_size)
        run_in_parallel([partial(run_rank, rank) for rank in range(world_size)])


def get_rank() -> int:
    """Return this process's rank, which is 0 outside `run_data_parallel`."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def all_reduce_gradients(parameters: Sequence[Tensor]) -> None:
    """Replace each gradient by its mean over all ranks. Do nothing outside `run_data_parallel`."""
    if not distributed.is_initialized():
        return
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    flat_gradients = torch.cat([gradient.flatten() for gradient in gradients])
    distributed.all_reduce(flat_gradients)  # one collective, instead of one for each tensor
    flat_gradients /= distributed.get_world_size()
    means = flat_gradients.split([gradient.numel() for gradient in gradients])
    for gradient, mean in zip(gradients, means, strict=True):
        gradient.copy_(mean.view_as(gradient))


def _run_in_worker(job: Job) -> None:
    init_worker_process()  # an orphan would overwrite the checkpoints of the run that resumes
    job()


def _run_rank(job: Job, store_path: Path, world_size: int, rank: int) -> None:
    os.environ["GLOO_SOCKET_IFNAME"] = _LOOPBACK_INTERFACE  # the default is the host name's address
    store = distributed.FileStore(str(store_path), world_size)
    distributed.init_process_group(
        "gloo", store=store, rank=rank, world_size=world_size, timeout=_COLLECTIVE_TIMEOUT
    )
    job()
    distributed.barrier()  # no rank closes its sockets while another still reads from them
    distributed.destroy_process_group()

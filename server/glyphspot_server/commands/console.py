"""Console output of the commands."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

import click
lazy from tqdm import tqdm  # its import takes as long as one detection

from glyphspot.platforms.pillow.encoding import encode_text

_has_progress_bar = ContextVar("has_progress_bar", default=False)


@contextmanager
def show_progress(total: int) -> Iterator[Callable[[], object]]:
    """Show a progress bar if standard error is a terminal. Yield a function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    # The default is a multiprocessing lock, which is reported as leaked if the command is killed.
    tqdm.set_lock(threading.RLock())
    tqdm.monitor_interval = 0  # its thread would make forking the workers unsafe
    with tqdm(total=total, unit="image", leave=False) as bar, _has_progress_bar.set(True):
        yield bar.update


def print_text(text: str) -> None:
    """Write UTF-8 to standard output, in any locale."""
    try:
        _echo(encode_text(text), err=False)
    except BrokenPipeError:
        raise  # The consumer closed the pipe, and Click exits silently.
    except OSError as error:
        # Python flushes stdout at exit, and would fail on the same text again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.ClickException(f"Cannot write the output: {error.strerror}.") from error


def print_line(text: str) -> None:
    print_text(text + "\n")


def print_warning(text: str) -> None:
    _echo(text + "\n", err=True)


def print_skipped_paths(reasons: Mapping[Path, str]) -> None:
    for path, reason in reasons.items():
        print_warning(f"Skipped {click.format_filename(path)}: {reason}.")


def _echo(message: str | bytes, *, err: bool) -> None:
    with tqdm.external_write_mode() if _has_progress_bar.get() else nullcontext():
        click.echo(message, nl=False, err=err)

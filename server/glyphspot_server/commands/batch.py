"""Processes many files on all cores, in input order, with a progress bar on a terminal."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from glyphspot import GlyphspotError
from glyphspot.platforms.pillow.errors import OUT_OF_MEMORY_MESSAGE

from .console import show_progress
lazy from .workers import WorkerDiedError, WorkerPool

# Errors caused by an input rather than by a bug. They fail only that input.
RECOVERABLE_ERRORS = (GlyphspotError, MemoryError)


@dataclass(frozen=True)
class Failure:
    message: str

    @staticmethod
    def from_error(error: Exception) -> Failure:
        return Failure(OUT_OF_MEMORY_MESSAGE if isinstance(error, MemoryError) else str(error))


_WORKER_CRASH = Failure(
    "The worker process died on this image, most likely out of memory. Downscale the image."
)


def run_batch[Item, Output](
    process_item: Callable[[Item], Iterable[Output]], items: Sequence[Item], job_count: int | None
) -> Generator[tuple[Item, Output | Failure]]:
    """Yield (item, output) for each output of each item. A failed item does not stop the others.

    `process_item` must have no effects outside its process, since it may be killed and retried.
    """
    process_safely = partial(_catch_recoverable_errors, process_item)
    if len(items) == 1:
        yield from ((items[0], output) for output in process_safely(items[0]))
        return
    job_count = job_count or os.process_cpu_count() or 1
    with show_progress(len(items)) as advance_progress:
        yield from _run_in_workers(process_safely, items, job_count, advance_progress)


def _catch_recoverable_errors[Item, Output](
    process_item: Callable[[Item], Iterable[Output]], item: Item
) -> Iterator[Output | Failure]:
    try:
        yield from process_item(item)
    except RECOVERABLE_ERRORS as error:
        yield Failure.from_error(error)


def _run_in_workers[Item, Output](
    process_item: Callable[[Item], Iterable[Output]],
    items: Sequence[Item],
    job_count: int,
    on_item_done: Callable[[], object],
) -> Iterator[tuple[Item, Output | Failure]]:
    while items:
        index = output_count = 0
        try:
            with WorkerPool(process_item, items, job_count) as pool:
                for index, item in enumerate(items):
                    output_count = 0
                    for output in pool.iter_results(index):
                        output_count += 1
                        yield item, output
                    on_item_done()
            return
        except WorkerDiedError:
            # The other workers may have exhausted the memory, or it was killed externally.
            for retried_output in _retry_in_isolation(process_item, items[index], output_count):
                yield items[index], retried_output
            on_item_done()
            items = items[index + 1 :]


def _retry_in_isolation[Item, Output](
    process_item: Callable[[Item], Iterable[Output]], item: Item, skip_count: int
) -> Iterator[Output | Failure]:
    """Rerun `item` with no other worker running, and skip its first `skip_count` outputs."""
    try:
        with WorkerPool(process_item, [item], 1) as pool:
            yield from islice(pool.iter_results(0), skip_count, None)
    except WorkerDiedError:
        yield _WORKER_CRASH

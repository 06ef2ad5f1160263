"""A process pool that streams each item's results in input order.

The standard pools cannot tell which item a process died on, and hang if it dies while sending a
result. Here each process has its own pipe, so any may be killed at any moment.
"""

import multiprocessing
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Self

from ..processes import init_worker_process

type ItemProcessor = Callable[[Any], Iterable[Any]]

# The limit on buffered out-of-order results. More keeps the cores busy behind a slow item.
_MAX_BUFFERED_BYTES = 256 * 2**20
_END_OF_ITEM = b""
# Other start methods repeat all imports, which takes longer than a small batch. Forking is unsafe
# on macOS.
if sys.platform == "linux":
    _PROCESS_CONTEXT = multiprocessing.get_context("fork")
else:
    _PROCESS_CONTEXT = multiprocessing.get_context("spawn")


class WorkerDiedError(Exception):
    """The worker process exited before it finished its item."""


class WorkerPool:
    """Runs `process_item` on each of `items`. The processes live for the `with` block."""

    def __init__(
        self, process_item: ItemProcessor, items: Sequence[Any], worker_count: int
    ) -> None:
        self._process_item, self._items = process_item, items
        self._worker_count = min(worker_count, len(items))
        self._unassigned_indices = iter(range(len(items)))
        self._processes: list[BaseProcess] = []
        self._item_index_by_pipe: dict[Connection, int] = {}
        self._buffered_messages: dict[int, deque[bytes]] = {}
        self._buffered_bytes = 0

    def __enter__(self) -> Self:
        for _ in range(self._worker_count):
            parent_pipe, child_pipe = multiprocessing.Pipe()
            arguments = (self._process_item, self._items, child_pipe)
            process = _PROCESS_CONTEXT.Process(target=_run_worker, args=arguments, daemon=True)
            process.start()
            self._processes.append(process)
            child_pipe.close()
            self._assign_next_item(parent_pipe)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()

    def iter_results(self, item_index: int) -> Iterator[Any]:
        """Call it for each index in order, after exhausting the previous item's iterator."""
        while (message := self._wait_for_message(item_index)) != _END_OF_ITEM:
            yield pickle.loads(message)
        del self._buffered_messages[item_index]

    def _wait_for_message(self, item_index: int) -> bytes:
        while not self._buffered_messages.get(item_index):
            assignments = self._item_index_by_pipe
            item_pipes = [pipe for pipe, index in assignments.items() if index == item_index]
            if not item_pipes:
                raise WorkerDiedError
            has_buffer_space = self._buffered_bytes < _MAX_BUFFERED_BYTES
            polled_pipes = list(assignments) if has_buffer_space else item_pipes
            ready_pipes = wait(polled_pipes)
            for pipe in polled_pipes:
                if pipe in ready_pipes:
                    self._receive_message(pipe)
        message = self._buffered_messages[item_index].popleft()
        self._buffered_bytes -= len(message)
        return message

    def _receive_message(self, pipe: Connection) -> None:
        item_index = self._item_index_by_pipe.pop(pipe)
        try:
            message = pipe.recv_bytes()
        except EOFError, OSError:
            return  # The item now has no pipe, which `_wait_for_message` detects.
        self._buffered_messages.setdefault(item_index, deque()).append(message)
        self._buffered_bytes += len(message)
        if message == _END_OF_ITEM:
            self._assign_next_item(pipe)
        else:
            self._item_index_by_pipe[pipe] = item_index

    def _assign_next_item(self, pipe: Connection) -> None:
        if (item_index := next(self._unassigned_indices, None)) is not None:
            self._item_index_by_pipe[pipe] = item_index
            with suppress(OSError):  # the next read detects a dead process
                pipe.send(item_index)


def _run_worker(process_item: ItemProcessor, items: Sequence[Any], pipe: Connection) -> None:
    init_worker_process()
    with suppress(EOFError, ConnectionError):
        while True:
            for result in process_item(items[pipe.recv()]):
                pipe.send_bytes(pickle.dumps(result))
            pipe.send_bytes(_END_OF_ITEM)

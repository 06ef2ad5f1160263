"""The Python side of web/runtime/worker.js. Messages are JSON, with binary attachments."""

import gc
import json
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..arrays import UInt8Array
from ..errors import DownloadError, ModelError, OptionError, PictureError
from ..geometry.transforms import Rectangle
from ..image.source import PixelSource
from ..kernels import threads
from ..on_demand import TaskAttempt, TaskSuspended, activate_attempt, require_assets
from .browser import Tasks

_ERROR_CODES = {OptionError: "bad-option", ModelError: "bad-model", PictureError: "damaged"}


class JsBuffer(Protocol):
    def assign_to(self, array: UInt8Array, /) -> None: ...
    def to_bytes(self) -> bytes: ...


class JsPixelReader(Protocol):
    """An image in JavaScript memory: the `PixelReader` of web/runtime/pixels.js."""

    width: int
    height: int

    def crop(self, x: int, y: int, width: int, height: int, /) -> JsBuffer: ...


class JsPixelSource(PixelSource):
    def __init__(self, pixel_reader: JsPixelReader, page_attributes: dict[str, Any]) -> None:
        super().__init__(pixel_reader.width, pixel_reader.height)
        self._pixel_reader = pixel_reader
        vars(self).update(page_attributes)

    def crop(self, rectangle: Rectangle) -> UInt8Array:
        pixels = np.empty((rectangle.height, rectangle.width, 4), np.uint8)
        self._pixel_reader.crop(*map(int, rectangle)).assign_to(pixels)
        return pixels


class _LibraryFinder:
    """The last entry of `sys.meta_path`: downloads a library when it is first imported."""

    def find_spec(self, name: str, *_: object) -> None:
        # build_scripts/python_runtime.py writes this index.
        archive_by_module = json.loads(Path(__file__).with_name("lazy_modules.json").read_bytes())
        if name in archive_by_module:
            require_assets([archive_by_module[name]])


_tasks = Tasks()
_checkpoints_by_task_id: dict[int, dict[Hashable, Any]] = {}


def set_thread_runner(thread_runner: threads.ThreadRunner) -> None:
    threads.thread_runner = thread_runner


def handle_request(
    arguments_json: str,
    context_json: str,
    attachments: Sequence[JsBuffer],
    attach_bytes: Callable[[memoryview], int],
    pixel_reader: JsPixelReader | None,
) -> str:
    """Call a method of `Tasks`. `context_json` is a `TaskContext` of web/runtime/task-queue.js.

    `attach_bytes` copies a buffer out of the heap and returns its attachment index. The response
    has `value`, `error` or `isSuspended`, and the names of the assets to download.
    """

    def decode_attachment(value: dict[str, Any]) -> object:
        return attachments[value["$bytes"]].to_bytes() if "$bytes" in value else value

    def encode_attachment(value: bytes | UInt8Array | Iterator[bytes]) -> object:
        if isinstance(value, Iterator):
            return [encode_attachment(chunk) for chunk in value]
        return {"$bytes": attach_bytes(memoryview(value).cast("B"))}

    def run_task() -> str:
        object_hook = decode_attachment if len(attachments) else None
        arguments = json.loads(arguments_json, object_hook=object_hook)
        if pixel_reader:
            arguments["source"] = JsPixelSource(pixel_reader, context.get("pageAttributes", {}))
        value = getattr(_tasks, context["task"])(**arguments)
        return json.dumps(value, default=encode_attachment)

    context = json.loads(context_json)
    attempt = TaskAttempt(context["missingAssets"], _pop_checkpoints(context))
    try:
        with activate_attempt(attempt):
            outcome = f'"value": {run_task()}'
    except TaskSuspended:
        _checkpoints_by_task_id[context["id"]] = attempt.checkpoints
        outcome = '"isSuspended": true'
    except MemoryError:
        raise
    except Exception as error:
        outcome = f'"error": {json.dumps(_serialize_error(error))}'
    return f'{{{outcome}, "requestedAssets": {json.dumps(sorted(attempt.requested_assets))}}}'


def _pop_checkpoints(context: dict[str, Any]) -> dict[Hashable, Any]:
    """Return the task's checkpoints, and discard those of tasks that have been canceled."""
    checkpoints = _checkpoints_by_task_id.pop(context["id"], {})
    for task_id in _checkpoints_by_task_id.keys() - context["suspendedIds"]:
        del _checkpoints_by_task_id[task_id]
    return checkpoints


def _serialize_error(error: Exception) -> dict[str, str]:
    if isinstance(error, DownloadError):
        return {"code": "download-failed", "message": str(error), "asset": error.asset_name}
    for error_type, code in _ERROR_CODES.items():
        if isinstance(error, error_type):
            return {"code": code, "message": str(error)}
    message = f"The detector failed with {error!r}."
    return {"code": "internal", "message": message, "cause": traceback.format_exc()}


sys.meta_path.append(_LibraryFinder())
# The runtime starts with garbage collection disabled. The objects allocated so far belong to
# modules, which are never freed.
gc.freeze()
gc.enable()

"""Runs the convolution on several threads, if the platform provides a `thread_runner`.

Pyodide has no threads. The JavaScript runtime runs the kernel in a memory that its workers share,
and copies the kernel's inputs and output between the same addresses of both memories.
"""

import ctypes
from collections.abc import Iterable
from typing import Any, Protocol

from . import native

_MIN_THREADED_PIXELS = 8000  # a smaller input finishes before another thread wakes up


class ThreadRunner(Protocol):
    def __call__(self, pass_address: int, *spans: int) -> bool:
        """Run a gs_forward_pass, or return False if that is not possible.

        `spans` alternates addresses and byte sizes: first the output's, then each input's.
        """


thread_runner: ThreadRunner | None = None


def convolve(forward_pass: native.ForwardPass, unshared_buffers: Iterable[Any]) -> bool:
    """Run the pass. Returns whether it was threaded, which copies `unshared_buffers` for good."""
    layer_count = forward_pass.layer_count
    image, output = forward_pass.feature_maps[0], forward_pass.feature_maps[layer_count]
    if thread_runner and image.height * image.width >= _MIN_THREADED_PIXELS:
        progress = (ctypes.c_int32 * (2 * layer_count))()
        forward_pass.progress = ctypes.addressof(progress)
        feature_maps_span = (ctypes.addressof(image), (layer_count + 1) * ctypes.sizeof(image))
        spans = [*map(_get_memory_span, (output, image, forward_pass.mask)), feature_maps_span]
        buffers = (forward_pass, progress, *unshared_buffers)
        spans += [(ctypes.addressof(buffer), ctypes.sizeof(buffer)) for buffer in buffers]
        flat_spans = (value for span in spans for value in span)
        if thread_runner(ctypes.addressof(forward_pass), *flat_spans):
            return True
        forward_pass.progress = None
    native.convolve(forward_pass, 0)
    return False


def _get_memory_span(image: native.Image) -> tuple[int, int]:
    row_bytes = image.width * image.channels * image.value_size
    return image.values or 0, max(image.height - 1, 0) * image.row_stride + row_bytes

"""The detector registry. Each method's module is imported, and its model loaded, on first use."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from .detection.tiled import TextDetector
from .model_io import DEFAULT_MODEL_DIRECTORY, StateDict, load_model

_DETECTOR_CLASSES = {
    "strokes": (".detection.cnn.detector", "CnnDetector"),
    "fastext": (".papers.fastext", "Fastext"),
    "fastroke": (".papers.fastroke", "Fastroke"),
}


@cache
def load_method(name: str, model_directory: Path = DEFAULT_MODEL_DIRECTORY) -> TextDetector:
    module_name, class_name = _DETECTOR_CLASSES[name]
    detector_class: Callable[[StateDict], TextDetector] = getattr(
        import_module(module_name, __package__), class_name
    )
    return load_model(detector_class, name, model_directory)

"""Ground-truth annotations: their types, and parsers for the supported label formats."""

from .loader import find_unused_label_files, load_annotations
from .types import ImageAnnotation, LabelError

__all__ = ["ImageAnnotation", "LabelError", "find_unused_label_files", "load_annotations"]

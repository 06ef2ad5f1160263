"""Image I/O on CPython with Pillow: opens files, Pillow images and arrays, and encodes exports."""

from .directory_scan import find_images, scan_directory
from .encoding import encode_files, encode_png
from .inputs import ImageInput, open_file, open_image
from .page import Page

__all__ = [
    "ImageInput",
    "Page",
    "encode_files",
    "encode_png",
    "find_images",
    "open_file",
    "open_image",
    "scan_directory",
]

"""Lists the images and other files in a directory tree."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from .formats import EXTENSIONS

# Labels and metadata. They accompany images by the thousand, so they are not reported as skipped.
_SIDECAR_EXTENSIONS = (".aae", ".gt", ".json", ".jsonl", ".txt", ".xml", ".xmp")
_SYSTEM_FILE_NAMES = ("desktop.ini", "Thumbs.db")


@dataclass(frozen=True)
class ScanResult:
    """`skipped` maps each path that a user might expect to be processed to why it is not."""

    images: list[Path] = field(default_factory=list)
    sidecars: list[Path] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)


def find_images(directory: Path) -> list[Path]:
    """Return the files in `directory` with an image extension, recursively, sorted by name."""
    return scan_directory(directory).images


def scan_directory(directory: Path, output_directory: Path | None = None) -> ScanResult:
    """Classify the files in `directory` recursively, sorted by name. Skip `output_directory`."""
    scan = ScanResult()

    def visit_directory(parent: Path) -> None:
        try:
            paths = sorted(parent.iterdir())
        except OSError as error:
            scan.skipped[parent] = f"it cannot be opened ({error.strerror})"
            return
        for path in paths:
            # Not Path.is_dir, which raises on a permission error.
            if not os.path.isdir(path):  # noqa: PTH112
                _classify_file(path, directory, scan)
            elif output_directory and path.resolve() == output_directory.resolve():
                scan.skipped[path] = "it is the output directory"
            elif path.is_symlink():
                scan.skipped[path] = "it is a symlink to a directory"
            else:
                visit_directory(path)

    visit_directory(directory)
    return scan


def _classify_file(path: Path, root: Path, scan: ScanResult) -> None:
    # On non-Apple file systems, macOS writes an AppleDouble "._" file next to each file.
    if path.name.startswith("._") or path.name in _SYSTEM_FILE_NAMES:
        return
    extension = path.suffix.lower()
    is_hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    if extension in _SIDECAR_EXTENSIONS:
        scan.sidecars.append(path)
    elif extension not in EXTENSIONS:
        if not is_hidden:
            scan.skipped[path] = "its extension is not that of a supported image format"
    elif os.path.isfile(path):  # noqa: PTH113
        scan.images.append(path)
    else:
        scan.skipped[path] = "it does not resolve to a regular file"

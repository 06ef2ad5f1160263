"""Atomic file writes: a failure leaves the existing files unchanged."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from glyphspot import GlyphspotError

FileContent = bytes | Iterable[bytes]


class SaveError(GlyphspotError):
    """Writing a file is not allowed, or failed."""


def write_files_atomically(contents: Mapping[Path, FileContent]) -> None:
    """Write every file to a temporary path, and rename them only once all are complete.

    A symlink is replaced, not followed.
    """
    temporary_paths: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_paths[path] = path.with_name(f".glyphspot-{os.urandom(8).hex()}.part")
            with temporary_paths[path].open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path)
    except OSError as error:
        raise SaveError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                temporary_path.unlink()


def remove_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SaveError(f"Cannot remove {path}: {error.strerror}.") from error

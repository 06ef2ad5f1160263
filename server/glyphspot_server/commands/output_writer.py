"""Writes a command's exports without overwriting files by accident."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from glyphspot.exports import parse_crop_stem

from ..files import FileContent, SaveError, remove_file, write_files_atomically


class OutputWriter:
    """Writes to `directory`. It replaces a file only with `overwrite`, and never an input."""

    def __init__(self, directory: Path, input_paths: Iterable[Path], *, overwrite: bool) -> None:
        self._directory, self._overwrite = directory, overwrite
        # By inode, since links and case-insensitive file systems give one file many names.
        self._input_ids = set(map(_get_file_id, input_paths)) - {None}
        self._crops_by_directory: dict[Path, dict[str, list[str]]] = {}

    def prepare_directory(self) -> None:
        """Create the directory, and raise `SaveError` if it does not accept a new file."""
        try:
            self._directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=self._directory, buffering=0) as file:
                file.write(b"\0")  # fails on a full disk
        except OSError as error:
            raise SaveError(f"Cannot write to {self._directory}: {error.strerror}.") from error

    def has_file(self, name: str) -> bool:
        return os.path.lexists(self._directory / name)

    def check_writable(self, name: str) -> None:
        """Raise `SaveError` if `name` cannot be written, or would replace what must be kept."""
        path = self._directory / name
        _check_creatable(path)
        if self._is_input(path):
            raise SaveError(f"{path} is one of the inputs. Save to another directory.")
        if self.has_file(name) and not self._overwrite:
            raise SaveError(f"{path} exists. Pass --overwrite, or save to another directory.")
        if os.path.isdir(path) and not path.is_symlink():  # noqa: PTH112 (it never raises)
            raise SaveError(f"{path} is a directory. Move it, or save to another directory.")

    def write_files(
        self, files: Mapping[str, FileContent], superseded_names: Sequence[str] = ()
    ) -> list[Path]:
        """Write all of `files` or none, then remove the other `superseded_names`."""
        stale_names = [name for name in superseded_names if name not in files]
        for name in (*files, *stale_names):
            self.check_writable(name)
        contents = {self._directory / name: content for name, content in files.items()}
        write_files_atomically(contents)
        for name in stale_names:
            remove_file(self._directory / name)
        return list(contents)

    def list_existing_crops(self, stem: str) -> list[str]:
        """Return the names of the crops that a previous run wrote for `stem`."""
        subdirectory, base_stem = Path(stem).parent, Path(stem).name
        if subdirectory not in self._crops_by_directory:  # cached: there may be millions of files
            crops_by_stem = self._crops_by_directory[subdirectory] = defaultdict(list)
            with suppress(OSError):
                for path in (self._directory / subdirectory).iterdir():
                    if (crop_stem := parse_crop_stem(path.name)) and not self._is_input(path):
                        crops_by_stem[crop_stem].append((subdirectory / path.name).as_posix())
        return self._crops_by_directory[subdirectory][base_stem]

    def _is_input(self, path: Path) -> bool:
        return _get_file_id(path) in self._input_ids


def _check_creatable(path: Path) -> None:
    try:
        with suppress(FileNotFoundError):
            path.lstat()  # fails if a name is too long, or if a parent is not a directory
    except OSError as error:
        raise SaveError(f"Cannot write {path}: {error.strerror}.") from error
    directory = next(parent for parent in path.absolute().parents if parent.exists())
    if not os.access(directory, os.W_OK):
        raise SaveError(f"Cannot write {path}: {directory} is not writable.")


def _get_file_id(path: Path) -> tuple[int, int] | None:
    """Return (device, inode), or None if `path` cannot be accessed."""
    try:
        stat_result = path.stat()
    except OSError:
        return None
    return stat_result.st_dev, stat_result.st_ino

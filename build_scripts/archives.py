"""Converts in-memory files, as {relative path: content}, to and from directories and zips."""

import io
import zipfile
from pathlib import Path

Files = dict[str, bytes]


def read_directory(directory: Path) -> Files:
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def write_directory(directory: Path, files: Files) -> None:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def extract_zip(archive: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(archive)) as zip_file:
        return {name: zip_file.read(name) for name in zip_file.namelist() if not name.endswith("/")}


def create_zip(files: Files) -> bytes:
    """Return a reproducible zip. Entries are not deflated, so Brotli compresses it better."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zip_file:
        for name, content in sorted(files.items()):
            zip_file.writestr(zipfile.ZipInfo(name), content)
    return archive.getvalue()

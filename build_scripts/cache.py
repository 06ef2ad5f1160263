"""Caches expensive build steps in the user's cache directory, keyed by a hash of their inputs."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from platformdirs import user_cache_path


def compute_digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def get_or_compute(step_name: str, inputs: Iterable[bytes], compute: Callable[[], bytes]) -> bytes:
    """Return the cached result for `step_name` and `inputs`, calling `compute` on a miss."""
    directory = user_cache_path("glyphspot", ensure_exists=True)
    entry_path = directory / f"{step_name}-{compute_digest(inputs)}"
    if not entry_path.exists():
        # An atomic rename keeps a concurrent build from reading a partial entry.
        with tempfile.TemporaryDirectory(dir=directory) as temporary_directory:
            temporary_path = Path(temporary_directory) / entry_path.name
            temporary_path.write_bytes(compute())
            temporary_path.replace(entry_path)
    return entry_path.read_bytes()

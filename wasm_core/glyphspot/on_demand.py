"""Files and libraries that the browser downloads at first use. On CPython, all are installed.

Python cannot wait for a download in the browser. It suspends the task instead, which starts again
from the top once the files are there. `run_once` keeps the work that it had already finished.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import DownloadError

DOWNLOAD_PENDING = "The file is still downloading."

_PACKAGE_DIRECTORY = Path(__file__).parent


class TaskSuspended(BaseException):
    """Unwinds to the browser's entry point, past every `except Exception`."""


@dataclass
class TaskAttempt:
    """One attempt to run a task. Assets have their names in the site's assets.json."""

    # Each asset that is not installed, with the reason that its download failed, or None.
    missing_assets: Mapping[str, str | None]
    # The values of `run_once`, which all attempts of the task share.
    checkpoints: dict[Hashable, Any] = field(default_factory=dict)
    requested_assets: set[str] = field(default_factory=set)
    can_suspend: bool = True


_attempt: TaskAttempt | None = None


@contextmanager
def activate_attempt(attempt: TaskAttempt) -> Iterator[None]:
    global _attempt
    previous_attempt, _attempt = _attempt, attempt
    try:
        yield
    finally:
        _attempt = previous_attempt


@contextmanager
def download_in_background() -> Iterator[None]:
    """Raise a `DownloadError` with the reason `DOWNLOAD_PENDING` instead of suspending the task."""
    attempt = _attempt or TaskAttempt({})
    could_suspend, attempt.can_suspend = attempt.can_suspend, False
    try:
        yield
    finally:
        attempt.can_suspend = could_suspend


def file_exists(path: Path) -> bool:
    """Whether `path` is installed, or can be downloaded."""
    return path.exists() or bool(_attempt and _get_asset_name(path) in _attempt.missing_assets)


def require_files(*paths: Path) -> None:
    """Ensure that those of `paths` that the site serves exist, or raise `DownloadError`."""
    require_assets(map(_get_asset_name, paths))


def require_assets(names: Iterable[str]) -> None:
    if not _attempt:
        return
    failure_reasons = _attempt.missing_assets
    missing_names = [name for name in names if name in failure_reasons]
    if not missing_names:
        return
    _attempt.requested_assets.update(missing_names)
    for name in missing_names:
        if reason := failure_reasons[name]:
            raise DownloadError(name, reason)
    if _attempt.can_suspend:
        raise TaskSuspended
    raise DownloadError(missing_names[0], DOWNLOAD_PENDING)


def run_once[Value](key: Hashable, compute: Callable[[], Value]) -> Value:
    """Return `compute()`, or the value that it gave for `key` earlier in the same task."""
    if not _attempt:
        return compute()
    if key not in _attempt.checkpoints:
        _attempt.checkpoints[key] = compute()
    value: Value = _attempt.checkpoints[key]
    return value


def _get_asset_name(path: Path) -> str:
    return path.as_posix().removeprefix(f"{_PACKAGE_DIRECTORY.as_posix()}/")

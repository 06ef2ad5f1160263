"""Files that load at first use: suspension, failed downloads and checkpoints."""

from itertools import count

import pytest

from glyphspot.errors import DownloadError
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY
from glyphspot.on_demand import (
    DOWNLOAD_PENDING,
    TaskAttempt,
    TaskSuspended,
    activate_attempt,
    download_in_background,
    file_exists,
    require_files,
    run_once,
)

WORDS, NAMES = DEFAULT_MODEL_DIRECTORY / "words.txt", DEFAULT_MODEL_DIRECTORY / "names.txt"


def test_missing_files_suspend_task_and_are_requested_together(tmp_path):
    attempt = TaskAttempt({"models/words.txt": None, "models/names.txt": None})
    with activate_attempt(attempt):
        require_files(DEFAULT_MODEL_DIRECTORY / "installed.txt", tmp_path / "words.txt")
        assert attempt.requested_assets == set()
        with pytest.raises(TaskSuspended):
            require_files(WORDS, NAMES)
    assert attempt.requested_assets == {"models/words.txt", "models/names.txt"}


def test_downloadable_file_exists_without_download(tmp_path):
    with activate_attempt(attempt := TaskAttempt({"models/words.txt": None})):
        assert [*map(file_exists, (WORDS, NAMES, tmp_path))] == [True, False, True]
    assert attempt.requested_assets == set()
    assert not file_exists(WORDS)


def test_failed_download_raises_its_reason():
    attempt = TaskAttempt({"models/words.txt": None, "models/names.txt": "Offline."})
    with activate_attempt(attempt), pytest.raises(DownloadError) as error:
        require_files(WORDS, NAMES)
    assert (error.value.asset_name, error.value.reason) == ("models/names.txt", "Offline.")


def test_background_download_does_not_suspend_task():
    with activate_attempt(attempt := TaskAttempt({"models/words.txt": None})):
        with download_in_background(), pytest.raises(DownloadError) as error:
            require_files(WORDS)
        assert error.value.reason == DOWNLOAD_PENDING
        assert attempt.requested_assets == {"models/words.txt"}
        with pytest.raises(TaskSuspended):
            require_files(WORDS)


def test_checkpoints_are_shared_only_by_attempts_of_one_task():
    get_next_number, checkpoints = count().__next__, {}

    def run_attempt(attempt):
        with activate_attempt(attempt):
            return [run_once(key, get_next_number) for key in ("first", "second")]

    assert run_attempt(TaskAttempt({}, checkpoints)) == [0, 1]
    assert run_attempt(TaskAttempt({}, checkpoints)) == [0, 1]
    assert run_attempt(TaskAttempt({})) == [2, 3]
    assert [run_once("first", get_next_number) for _ in range(2)] == [4, 5]

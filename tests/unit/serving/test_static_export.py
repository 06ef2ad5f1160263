"""Exporting one release of the site over another."""

import json

import pytest

from glyphspot_server.files import SaveError
from glyphspot_server.serving.assets import SiteFile
from glyphspot_server.serving.static_export import EXPORT_RECORD_NAME, export_site

# A site as release 0.1.0 wrote it, with the id that it computed.
OLD_RELEASE = {
    "models/1-strokes.npz": b"old model",
    "app/gone/old.js": b"old script",
    "index.html": b"old page",
    "service-worker.js": b"worker",
    "assets/1-numpy.zip.bin": b"old numpy",
    "assets.json": b'{"a": {"url": "models/1-strokes.npz"}, '
    b'"b": {"url": "assets/1-numpy.zip.bin"}}',
    "release.js": b'self.RELEASE = {"id": "bcefe7f38151", "lazy": ["app/gone/old.js"], "core": '
    b'["models/1-strokes.npz", "./", "assets/1-numpy.zip.bin", "assets.json"]};\n',
}
NEW_RELEASE = {
    "index.html": b"new page",
    "assets/2-numpy.zip.bin": b"new numpy",
    "release.js": b"new",
}


def export_release(directory, files, overwrite=False):
    export_site(
        directory, {url: SiteFile(content) for url, content in files.items()}, overwrite=overwrite
    )


def read_exported_files(directory):
    paths = (
        path for path in directory.rglob("*") if path.is_file() and path.name != EXPORT_RECORD_NAME
    )
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(params=["with-record", "legacy"])
def export_directory(tmp_path, request):
    export_release(tmp_path, OLD_RELEASE)
    if request.param == "legacy":
        (tmp_path / EXPORT_RECORD_NAME).unlink()
    return tmp_path


def test_export_removes_old_release_and_keeps_user_files(export_directory):
    (export_directory / "assets/logo.png").write_bytes(b"user file")
    export_release(export_directory, NEW_RELEASE)
    assert read_exported_files(export_directory) == NEW_RELEASE | {"assets/logo.png": b"user file"}
    assert not (export_directory / "app").exists()


def test_edited_file_is_replaced_only_with_overwrite(export_directory):
    (export_directory / "index.html").write_bytes(b"edited")
    with pytest.raises(SaveError, match=r"index\.html would be overwritten"):
        export_release(export_directory, NEW_RELEASE)
    assert read_exported_files(export_directory) == OLD_RELEASE | {"index.html": b"edited"}

    export_release(export_directory, NEW_RELEASE, overwrite=True)
    assert read_exported_files(export_directory).items() >= NEW_RELEASE.items()
    assert not (export_directory / "assets/1-numpy.zip.bin").exists()


def test_edited_obsolete_file_is_kept(export_directory):
    (export_directory / "app/gone/old.js").write_bytes(b"edited")
    export_release(export_directory, NEW_RELEASE, overwrite=True)
    assert read_exported_files(export_directory)["app/gone/old.js"] == b"edited"


def test_failed_export_leaves_old_release_intact(export_directory):
    (export_directory / "reader").write_bytes(b"conflicting file")
    with pytest.raises(SaveError, match="Cannot write"):
        export_release(export_directory, NEW_RELEASE | {"reader/reader.js": b""})
    assert read_exported_files(export_directory) == OLD_RELEASE | {"reader": b"conflicting file"}


def test_record_cannot_remove_files_outside_directory(tmp_path):
    export_release(tmp_path / "site", OLD_RELEASE)
    (tmp_path / "user file").write_bytes(b"user file")
    record = dict.fromkeys(
        ["../user file", str(tmp_path / "user file")], SiteFile(b"user file").digest
    )
    (tmp_path / "site" / EXPORT_RECORD_NAME).write_text(json.dumps(record))
    export_release(tmp_path / "site", NEW_RELEASE, overwrite=True)
    assert (tmp_path / "user file").exists()

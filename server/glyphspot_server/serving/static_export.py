"""Synchronizes a directory with the site, preserving files that the user added or edited."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..files import SaveError, remove_file, write_files_atomically
from .assets import HASHED_URL_PREFIXES, Site, SiteFile
from .site_manifest import compute_release_id

# Maps each exported URL to its digest, so that a later export can identify unmodified files.
EXPORT_RECORD_NAME = ".glyphspot-export.json"


def export_site(directory: Path, site: Site, *, overwrite: bool) -> None:
    """Write `site` to `directory`, and remove the obsolete files of a previous export."""
    previous_digests = _load_previous_digests(directory)
    disk_digests = {url: _hash_file(directory / url) for url in [*site, *previous_digests]}
    changed_urls = [url for url, file in site.items() if disk_digests[url] != file.digest]
    conflicting_urls = [
        url for url in changed_urls if disk_digests[url] not in (None, previous_digests.get(url))
    ]
    if conflicting_urls and not overwrite:
        raise SaveError(
            f"In {directory}, {', '.join(conflicting_urls)} would be overwritten, and may contain "
            "your changes. Pass --overwrite, or use an empty directory."
        )
    record = json.dumps({url: file.digest for url, file in site.items()}, indent=0).encode()
    contents = {directory / url: site[url].content for url in changed_urls}
    write_files_atomically(contents | {directory / EXPORT_RECORD_NAME: record})
    for url, digest in previous_digests.items():
        if url not in site and disk_digests[url] == digest:
            remove_file(directory / url)
            for parent in PurePosixPath(url).parents[:-1]:
                with suppress(OSError):  # not empty
                    (directory / parent).rmdir()


def _hash_file(path: Path) -> str | None:
    return SiteFile(path.read_bytes()).digest if path.is_file() else None


def _load_previous_digests(directory: Path) -> Mapping[str, str | None]:
    """Return the digests of a previous export's files by URL, or {} if its record is invalid."""
    try:
        if (directory / EXPORT_RECORD_NAME).exists():
            digests = json.loads((directory / EXPORT_RECORD_NAME).read_bytes())
        else:
            digests = _infer_legacy_digests(directory)
        return {url: digest for url, digest in digests.items() if _is_inside_directory(url)}
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return {}


def _is_inside_directory(url: str) -> bool:
    return not url.startswith("/") and ".." not in url.split("/")


def _infer_legacy_digests(directory: Path) -> dict[str, str | None]:
    """Release 0.1.0 wrote no record. Its release id shows that a file was edited, but not which."""
    release = json.loads((directory / "release.js").read_text().partition("=")[2].rstrip(";\n"))
    manifest = json.loads((directory / "assets.json").read_bytes())
    asset_urls = [asset["url"] for asset in manifest.values()]
    model_urls = [url for url in asset_urls if url.startswith("models/")]
    trailing_urls = [*(url for url in asset_urls if url.endswith(".bin")), "assets.json"]
    all_urls = {*release["core"], *release["lazy"], "index.html", "service-worker.js"}
    other_urls = sorted(all_urls - {"./", *model_urls, *trailing_urls}, key=PurePosixPath)
    ordered_urls = [*model_urls, *other_urls, *trailing_urls]
    digests = {url: _hash_file(directory / url) for url in ordered_urls}
    if compute_release_id(digests) != release["id"]:
        digests = {url: digests[url] for url in digests if url.startswith(HASHED_URL_PREFIXES)}
    return digests | {"release.js": _hash_file(directory / "release.js")}

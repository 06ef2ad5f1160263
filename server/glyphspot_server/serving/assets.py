"""The content-hashed assets that the scripts download, and their manifest.

The npm package is built with this too, before anything is compiled, so it imports no glyphspot.
"""

import gzip
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HASHED_URL_PREFIXES = ("assets/", "models/")
ASSET_MANIFEST_NAME = "assets.json"
_STARTUP_ASSETS = (
    "pyodide.asm.wasm",
    "stdlib.zip",
    "numpy.zip",
    "glyphspot.zip",
    "models/strokes.npz",
)


@dataclass(frozen=True)
class SiteFile:
    content: bytes
    brotli_content: bytes | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:12]


Site = dict[str, SiteFile]  # by relative URL


def load_model_assets(paths: Iterable[Path]) -> Site:
    files = {path.name: SiteFile(path.read_bytes()) for path in paths}
    return {f"models/{file.digest}-{name}": file for name, file in files.items()}


def add_asset_manifest(files: Site, *, gzip_assets: bool) -> Site:
    """Return `files` with assets.json added.

    `gzip_assets` stores .wasm and .zip assets gzipped, for hosts without HTTP compression.
    """
    site, manifest = dict(files), {}
    for url in [url for url in site if url.startswith(HASHED_URL_PREFIXES)]:
        name, size = strip_digest(url), len(site[url].content)
        manifest[name] = {"url": url, "size": size, "startup": name in _STARTUP_ASSETS}
        if gzip_assets and url.endswith((".wasm", ".zip")):
            # Not .gz, which only some hosts serve with Content-Encoding: gzip.
            site[f"{url}.bin"] = SiteFile(gzip.compress(site.pop(url).content, 7, mtime=0))
            manifest[name] |= {"url": f"{url}.bin", "gzip": True}
    return site | {ASSET_MANIFEST_NAME: SiteFile(json.dumps(manifest).encode())}


def strip_digest(url: str) -> str:
    """Return an asset's name without its digest, which is its key in the manifest."""
    if not url.startswith(HASHED_URL_PREFIXES):
        return url
    name = url.partition("-")[2]
    return f"models/{name}" if url.startswith("models/") else name

"""Maps each URL of the site to its content: the built files, the models, and their manifests."""

import json
from collections.abc import Mapping
from pathlib import Path

from glyphspot import GlyphspotError, Options
from glyphspot.core.options import METHODS
from glyphspot.methods import load_method
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, get_model_path
from glyphspot.recognition.model_loader import RECOGNIZER_NAMES, has_recognizer, load_recognizer

from .assets import Site, SiteFile, add_asset_manifest, load_model_assets, strip_digest

SITE_DIRECTORY = Path(__file__).parent.with_name("site")

CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'self'",
        "script-src 'self' 'wasm-unsafe-eval'",
        "img-src 'self' blob: data:",
        "media-src 'self' blob:",
        "object-src 'none'",
        "frame-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
    ]
)
# Pages embed the policy too, so that it applies on hosts that do not send the header.
_CSP_PLACEHOLDER = b"<!-- content-security-policy -->"
_CSP_META_TAG = f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}" />'

# The service worker caches these on first use, and precaches all other files.
_LAZY_ASSET_PREFIXES = (
    "pdf",
    "python-pypdf.zip",
    "heic-worker.js",
    "libheif.wasm",
    "magick-worker.js",
    "magick.wasm",
    "example.",
    "glyphspot.d.ts",
    "models/lexicon-",
)
# Exceptions to those prefixes, since most Latin text needs them.
_PRECACHED_ASSETS = ("models/lexicon-eng.npz", "models/lexicon-index.npz")


def load_site(
    model_directory: Path = DEFAULT_MODEL_DIRECTORY, *, gzip_assets: bool = False
) -> Site:
    """`gzip_assets` stores the large assets gzipped, for hosts without HTTP compression."""
    files = _load_model_files(model_directory) | _load_built_files()
    site = add_asset_manifest(files, gzip_assets=gzip_assets)
    release_json = json.dumps(_build_release_manifest(site))
    site["release.js"] = SiteFile(f"self.RELEASE = {release_json};\n".encode())
    return site


def _load_built_files() -> Site:
    if not SITE_DIRECTORY.is_dir():
        raise GlyphspotError("The site is not built. Run `python -m build_scripts.assemble`.")
    paths = sorted(path for path in SITE_DIRECTORY.rglob("*") if path.is_file())
    contents = {path.relative_to(SITE_DIRECTORY).as_posix(): path.read_bytes() for path in paths}
    return {
        url: SiteFile(content.replace(_CSP_PLACEHOLDER, _CSP_META_TAG.encode()))
        if url.endswith(".html")
        else SiteFile(content, contents.get(f"{url}.br"))
        for url, content in contents.items()
        if not url.endswith(".br")
    }


def _load_model_files(model_directory: Path) -> Site:
    """Return the models of `model_directory`, over the bundled recognizers and word lists.

    Of the detectors, only the default is required, and none falls back to a bundled one.
    """
    for method in METHODS:
        if method == Options().method or get_model_path(method, model_directory).exists():
            load_method(method, model_directory)
    for name in RECOGNIZER_NAMES:
        if has_recognizer(model_directory, name):
            load_recognizer(model_directory, name)
    bundled_paths = [
        path for path in DEFAULT_MODEL_DIRECTORY.glob("*.*") if path.stem not in METHODS
    ]
    paths = {path.name: path for path in [*bundled_paths, *model_directory.glob("*.npz")]}
    return load_model_assets(paths[name] for name in sorted(paths))


def _build_release_manifest(site: Site) -> dict[str, object]:
    """Return the URLs that the service worker caches, and an id that changes with any file."""
    digests = {url: file.digest for url, file in site.items()}
    urls = ["./" if url == "index.html" else url for url in site if url != "service-worker.js"]
    lazy_urls = [url for url in urls if _is_lazy_asset(strip_digest(url))]
    core_urls = [url for url in urls if url not in lazy_urls]
    return {"id": compute_release_id(digests), "core": core_urls, "lazy": lazy_urls}


def _is_lazy_asset(name: str) -> bool:
    return name.startswith(_LAZY_ASSET_PREFIXES) and name not in _PRECACHED_ASSETS


def compute_release_id(digests: Mapping[str, str | None]) -> str:
    listing = "".join(f"{url} {digest}\n" for url, digest in digests.items())
    return SiteFile(listing.encode()).digest

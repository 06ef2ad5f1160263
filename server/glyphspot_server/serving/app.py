"""The Flask app. It serves a fixed table of files, and no route accepts an upload."""

import io
from pathlib import Path, PurePosixPath

from flask import Flask, Response, abort, request, send_file

from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY

from .assets import HASHED_URL_PREFIXES
from .site_manifest import CONTENT_SECURITY_POLICY, load_site

_SECURITY_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'",
    # Cross-origin isolation enables SharedArrayBuffer, which the second compute thread needs.
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Browsers require these types, and the system's MIME table may lack them or have them wrong.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".ts": "text/plain",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
    ".webp": "image/webp",
}


def create_app(model_directory: Path = DEFAULT_MODEL_DIRECTORY) -> Flask:
    """Return an app that serves the site, after validating the models in `model_directory`."""
    site = load_site(model_directory)
    app = Flask(__name__, static_folder=None)

    @app.get("/")
    @app.get("/<path:url>")
    def send_site_file(url: str = "index.html") -> Response:
        file = site.get(url) or abort(404)
        brotli_content = file.brotli_content if request.accept_encodings["br"] else None
        response = send_file(
            io.BytesIO(brotli_content or file.content),
            _MEDIA_TYPES.get(PurePosixPath(url).suffix),
            download_name=PurePosixPath(url).name,
            etag=f"{file.digest}-br" if brotli_content else file.digest,
        )
        if brotli_content:
            response.content_encoding = "br"
        response.vary.add("Accept-Encoding")
        if url.startswith(HASHED_URL_PREFIXES):
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_SECURITY_HEADERS)
        return response

    return app

"""Builds NOTICES.txt: the licenses of everything that the site redistributes."""

import json
import re
from collections.abc import Iterable

from build_scripts.archives import extract_zip
from build_scripts.paths import NODE_MODULES, ROOT
from build_scripts.python_runtime import LAZY_LIBRARIES, NUMPY_REQUIREMENT, fetch_wheel

LICENSE_DIRECTORY = ROOT / "build_scripts" / "licences"

# The libraries compiled into each package's WebAssembly, as file stems in LICENSE_DIRECTORY. The
# ImageMagick and PDFium packages include their own notices for theirs.
EMBEDDED_LIBRARIES = {
    "pyodide": (
        "python emscripten llvm bzip2 expat hacl-star hiwire libffi liblzma mimalloc mpdecimal "
        "sqlite zlib zstd"
    ),
    "libheif-js": "emscripten llvm libde265",
}
LICENSE_FILE_PATTERNS = ["[Ll][Ii][Cc][Ee][Nn]*", "NOTICE", "THIRD_PARTY_NOTICES.md", "*/LICENSE*"]


def build_notices(npm_files: Iterable[str]) -> bytes:
    """`npm_files` are the paths of the site's source files, some of them under node_modules."""
    matches = (re.search(r"node_modules/((?:@[^/]+/)?[^/]+)", path) for path in npm_files)
    sections = {"glyphspot": (ROOT / "LICENSE").read_text()}
    sections |= dict(
        build_npm_notice(name) for name in sorted({match[1] for match in matches if match})
    )
    sections |= dict(map(build_wheel_notice, [NUMPY_REQUIREMENT, *LAZY_LIBRARIES.values()]))
    # Some packages omit their own license text, or that of their embedded libraries.
    sections |= {path.stem: path.read_text("utf-8") for path in sorted(LICENSE_DIRECTORY.iterdir())}
    separator = "=" * 80
    return "\n".join(
        f"{separator}\n{name}\n{separator}\n{text}" for name, text in sections.items()
    ).encode()


def build_wheel_notice(requirement: str) -> tuple[str, str]:
    files = extract_zip(fetch_wheel(requirement))
    texts = (text.decode() for name, text in files.items() if "/licenses/" in name)
    return requirement.replace("==", " "), "\n\n".join(texts)


def build_npm_notice(name: str) -> tuple[str, str]:
    directory = NODE_MODULES / name
    package = json.loads((directory / "package.json").read_bytes())
    source = package["repository"]
    paths = sorted(path for pattern in LICENSE_FILE_PATTERNS for path in directory.glob(pattern))
    embedded_names = EMBEDDED_LIBRARIES.get(name, "").split()
    lines = [
        f"Licence: {package['license']}",
        f"Source: {source if isinstance(source, str) else source['url']}",
        *(
            [f"Built in, each with its own section below: {', '.join(embedded_names)}"]
            if embedded_names
            else []
        ),
        *(f"\n{path.read_text('utf-8')}" for path in paths),
    ]
    return f"{name} {package['version']}", "\n".join(lines) + "\n"

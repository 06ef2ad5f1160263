"""Assemble the site that `glyphspot serve` serves: `python -m build_scripts.assemble`.

The models are not in it. The server adds them, since `--models` may replace them.
"""

import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import brotli

from build_scripts.archives import Files, read_directory, write_directory
from build_scripts.cache import compute_digest, get_or_compute
from build_scripts.notices import build_notices
from build_scripts.paths import NODE_MODULES, ROOT, SITE, WEB
from build_scripts.python_runtime import build_python_archives

# Copied from node_modules, under content-hashed names.
VENDORED_ASSETS = [
    "pyodide/pyodide.asm.mjs",
    "pyodide/pyodide.asm.wasm",
    "@hyzyla/pdfium/dist/pdfium.wasm",
    "libheif-js/libheif-wasm/libheif.wasm",
    "@imagemagick/magick-wasm/dist/x86/magick.wasm",
]
PDF_FALLBACK_FONT = NODE_MODULES / "@fontsource/unifont/files/unifont-latin-400-normal.woff"
COMPRESSED_SUFFIXES = {".jpg", ".png", ".webp", ".woff"}


def read_locked_versions(lock_file: Path) -> set[tuple[str, str]]:
    """Return (path, version) of each non-optional package in an npm lock file."""
    packages = json.loads(lock_file.read_bytes())["packages"] if lock_file.exists() else {}
    required_names = (name for name in packages if name and not packages[name].get("optional"))
    return {(name, packages[name]["version"]) for name in required_names}


def install_packages() -> None:
    installed = read_locked_versions(NODE_MODULES / ".package-lock.json")
    if read_locked_versions(ROOT / "package-lock.json") - installed:
        # NODE_ENV=production would omit devDependencies, and there are no others.
        options = ["--include=dev", "--ignore-scripts", "--loglevel=error"]
        subprocess.run(["npm", "ci", *options], cwd=ROOT, check=True)


def run_bundler() -> tuple[Files, list[str]]:
    """Return the bundled scripts and styles, and the paths of the scripts' source files."""
    with tempfile.TemporaryDirectory() as directory:
        command = ["node", "build_scripts/bundle.js", directory]
        inputs = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
        return read_directory(Path(directory)), inputs


def read_files_by_name(paths: list[Path]) -> Files:
    return {path.name: path.read_bytes() for path in paths}


def build_site_and_library() -> tuple[Files, Files]:
    """Return the site's files, and the scripts that only the npm package has."""
    outputs, input_paths = run_bundler()
    library_names = [name for name in outputs if name.startswith("npm/")]
    library = {name.removeprefix("npm/"): outputs.pop(name) for name in library_names}
    vendored_paths = [NODE_MODULES / path for path in VENDORED_ASSETS]
    outputs["pdf-fallback-font.woff"] = PDF_FALLBACK_FONT.read_bytes()

    site = {
        name: file for name, file in read_directory(WEB).items() if not name.startswith("runtime/")
    }
    site |= {name: outputs.pop(name) for name in outputs.keys() & site.keys()}
    site["NOTICES.txt"] = build_notices(
        [*input_paths, *(path.as_posix() for path in (*vendored_paths, PDF_FALLBACK_FONT))]
    )
    assets = outputs | read_files_by_name(vendored_paths) | build_python_archives()
    for name, content in assets.items():
        # Many hosts do not serve .mjs with a JavaScript MIME type.
        site[f"assets/{compute_digest([content])[:12]}-{name.replace('.mjs', '.js')}"] = content
    return site, library


def compress_asset(name: str, content: bytes) -> bytes:
    # Quality 11 saves 10% over 9 and takes 10 times as long: worthwhile for the initial download.
    quality = 9 if name.endswith(("magick.wasm", "pdfium.wasm", "python-pypdf.zip")) else 11
    return get_or_compute(
        "brotli", [content], lambda: brotli.compress(content, quality=quality, lgwin=24)
    )


def assemble_site() -> None:
    install_packages()
    site, _ = build_site_and_library()
    names = [name for name in site if PurePosixPath(name).suffix not in COMPRESSED_SUFFIXES]
    with ThreadPoolExecutor() as pool:
        compressed_contents = list(pool.map(lambda name: compress_asset(name, site[name]), names))
    site |= {
        f"{name}.br": content for name, content in zip(names, compressed_contents, strict=True)
    }
    shutil.rmtree(SITE, ignore_errors=True)
    write_directory(SITE, site)


if __name__ == "__main__":
    assemble_site()

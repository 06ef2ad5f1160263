"""Write the npm package's directory: the site's scripts and assets, without the app."""

import json
import shutil
from pathlib import Path

from build_scripts.archives import Files, write_directory
from build_scripts.assemble import build_site_and_library, install_packages
from build_scripts.paths import NPM_DIRECTORY, PACKAGE
from glyphspot_server.serving.assets import (
    ASSET_MANIFEST_NAME,
    HASHED_URL_PREFIXES,
    SiteFile,
    add_asset_manifest,
    load_model_assets,
)

BUNDLED_ASSETS_TEMPLATE = Path(__file__).with_name("bundled-assets.js")
NODE_TYPES = Path(__file__).with_name("glyphspot.node.d.ts")
TEMPLATE_PLACEHOLDER = "    // The build inserts the entries here.\n"
NOTICES_NAME = "NOTICES.txt"


def render_bundled_assets_module(manifest: bytes) -> bytes:
    # Nothing downloads the notices. Listing them makes bundlers copy them with the binaries.
    assets = json.loads(manifest) | {NOTICES_NAME: {"url": NOTICES_NAME}}
    entries = []
    for name, asset in assets.items():
        url = f'new URL("./{asset.pop("url")}", import.meta.url).href'
        entries.append(f'    "{name}": {{ url: {url}, ...{json.dumps(asset)} }},\n')
    template = BUNDLED_ASSETS_TEMPLATE.read_text()
    return template.replace(TEMPLATE_PLACEHOLDER, "".join(entries)).encode()


def build_package_files() -> Files:
    site, library = build_site_and_library()
    included_prefixes = (*HASHED_URL_PREFIXES, NOTICES_NAME, "glyphspot.d.ts")
    site_files = {
        url: SiteFile(content) for url, content in site.items() if url.startswith(included_prefixes)
    }
    models = load_model_assets(sorted(PACKAGE.glob("models/*.*")))
    # Gzipped, because bundlers try to link .wasm files, and a server may not compress them.
    all_files = add_asset_manifest(models | site_files, gzip_assets=True)
    files = {url: file.content for url, file in all_files.items()}
    return files | {
        **library,
        NODE_TYPES.name: NODE_TYPES.read_bytes(),
        BUNDLED_ASSETS_TEMPLATE.name: render_bundled_assets_module(files[ASSET_MANIFEST_NAME]),
    }


if __name__ == "__main__":
    install_packages()
    shutil.rmtree(NPM_DIRECTORY, ignore_errors=True)
    write_directory(NPM_DIRECTORY, build_package_files())

"""The build's input and output paths."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
C_SOURCES = ROOT / "wasm_core" / "c"
PACKAGE = ROOT / "wasm_core" / "glyphspot"
NATIVE_LIBRARY = PACKAGE / "kernels" / "libglyphspot.so"
WASM_MODULE = PACKAGE / "kernels" / "libglyphspot.wasm"
THREADS_MODULE = WASM_MODULE.with_name("threads.wasm")
WEB = ROOT / "web"
NODE_MODULES = ROOT / "node_modules"
NPM_DIRECTORY = ROOT / "lib"
SITE = ROOT / "server" / "glyphspot_server" / "site"

"""Build the C for Pyodide: `python -m build_scripts.wasm [--check]`.

The modules are committed, so that installing glyphspot needs no Emscripten. Each ends in two custom
sections with digests of the sources and of the compiler version that it was built from.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from build_scripts.native import COMPILER_FLAGS, WARNING_FLAGS, list_c_sources
from build_scripts.paths import C_SOURCES, THREADS_MODULE, WASM_MODULE

_SIMD_FLAGS = [*COMPILER_FLAGS, *WARNING_FLAGS, "-msimd128"]
# Only the convolution, in the shared memory that web/runtime/wasm-threads.js provides.
# Emscripten's start-up code is not built for shared memory, and is never run.
_LINKER_OPTIONS = (
    "export=gs_convolve export=__stack_pointer shared-memory import-memory no-check-features"
)
_MEMORY_FLAGS = ["-sTOTAL_STACK=1536KB", "-sINITIAL_MEMORY=2MB", "-sMAXIMUM_MEMORY=256MB"]
MODULE_ARGUMENTS = {
    WASM_MODULE: [*_SIMD_FLAGS, "-sSIDE_MODULE=1", *list_c_sources()],
    THREADS_MODULE: [
        *_SIMD_FLAGS,
        *("-fno-PIC", "-matomics", "-mbulk-memory", "-mmutable-globals", "--no-entry"),
        *(f"-Wl,--{option}" for option in _LINKER_OPTIONS.split()),
        *("-sALLOW_MEMORY_GROWTH", *_MEMORY_FLAGS, "kernels/convolve.c"),
    ],
}


def build_digest_section(name: str, content: bytes) -> bytes:
    """Return a WebAssembly custom section that holds the SHA-256 digest of `content`."""
    body = bytes([len(name)]) + name.encode() + hashlib.sha256(content).digest()
    return bytes([0, len(body)]) + body


def build_sources_section() -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(C_SOURCES.rglob("*.[ch]")))
    return build_digest_section("sources", sources + str([*MODULE_ARGUMENTS.values()]).encode())


def build_compiler_section() -> bytes:
    return build_digest_section("compiler", subprocess.check_output(["emcc", "--version"]))


def compile_module(arguments: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / WASM_MODULE.name
        command = ["emcc", *arguments, "-o", str(output)]
        subprocess.run(command, cwd=C_SOURCES, check=True)
        return output.read_bytes() + build_sources_section() + build_compiler_section()


def is_current(committed: bytes, rebuilt: bytes) -> bool:
    """Compare all bytes if the Emscripten version is the same, else only the sources' digest."""
    if committed.endswith(build_compiler_section()):
        return committed == rebuilt
    return build_sources_section() in committed


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the WebAssembly modules.")
    parser.add_argument("--check", action="store_true", help="fail if a committed one is stale")
    check_only = parser.parse_args().check
    for path, arguments in MODULE_ARGUMENTS.items():
        module = compile_module(arguments)
        if not check_only:
            path.write_bytes(module)
        elif not is_current(path.read_bytes(), module):
            sys.exit(f"{path.name} is stale. Run `python -m build_scripts.wasm` and commit it.")


if __name__ == "__main__":
    main()

"""Builds the browser's Python: glyphspot, and the parts of numpy and the stdlib that it imports.

All of it is precompiled to bytecode, which halves both the download size and the startup time.
"""

import ast
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from build_scripts.archives import Files, create_zip, extract_zip, read_directory, write_directory
from build_scripts.cache import get_or_compute
from build_scripts.paths import NODE_MODULES, PACKAGE, THREADS_MODULE, WASM_MODULE

NUMPY_REQUIREMENT = "numpy==2.6.0"
WHEEL_PLATFORM = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]
UPSTREAM_STDLIB = NODE_MODULES / "pyodide" / "python_stdlib.zip"
PYODIDE_TASK_DIRECTORY = Path(__file__).parent / "in_pyodide"

# Pure-Python libraries by import name. Each becomes python-NAME.zip, with the standard modules
# that only it needs, and loads at its first import. The index tells platforms/bridge.py which.
LAZY_LIBRARIES = {"pypdf": "pypdf==7.5.0"}
LAZY_MODULE_INDEX = "glyphspot/platforms/lazy_modules.json"

# The browser decodes image files itself.
CPYTHON_ONLY_DIRECTORY = PACKAGE / "platforms" / "pillow"

# numpy and the standard library import these inside functions, which the import trace does not run.
LAZY_IMPORTS = [
    "ctypes._layout",
    "encodings.ascii",
    "encodings.charmap",
    "encodings.cp1252",
    "encodings.cp437",
    "encodings.latin_1",
    "encodings.mac_roman",
    "encodings.utf_16",
    "encodings.utf_16_be",
    "encodings.utf_16_le",
    "numpy.ma",
    "numpy.rec",
    "zipfile",
]

# Pyodide, numpy and zipfile import these as they start, for an event loop, a package manager and
# much else that the worker never uses. Each is replaced by the minimal stub that works.
STUB_MODULE = b"""
__all__ = []
class Stub:
    def __new__(cls, *arguments, **keywords): raise ImportError(f"{__name__} is a stub")
def __getattr__(name):
    if name.startswith("__"): raise AttributeError(name)
    return Stub
"""
STDLIB_STUBS = {
    **dict.fromkeys(("pickle.py", "platform.py"), STUB_MODULE),
    "shutil.py": STUB_MODULE + b"def which(command): return None",
    **dict.fromkeys(("bz2.py", "lzma.py", "compression/zstd/__init__.py"), b"raise ImportError"),
    "_colorize.py": (
        b"class PlainTheme:\n"
        b"    def __getattr__(self, name): return self if name == 'traceback' else ''\n"
        b"def get_theme(**options): return PlainTheme()\n"
        b"def can_colorize(**options): return False"
    ),
    "_pyodide/docstring.py": b"def get_cmeth_docstring(function): return ''",
    "asyncio/__init__.py": b"class InvalidStateError(Exception): pass",
    "pyodide/webloop.py": b"def _initialize_event_loop(): pass",
    "pyodide/_package_loader.py": (
        b"from pathlib import Path\n"
        b"SITE_PACKAGES = DSO_DIR = Path('/usr/lib')\n"
        b"def init_loaded_packages(): pass"
    ),
    # Startup creates little cyclic garbage. `platforms.bridge` re-enables the collector.
    "sitecustomize.py": b"import gc; gc.disable()",
}
UNUSED_NUMPY_MODULES = """
    matrixlib/__init__ matrixlib/defmatrix
    _core/_add_newdocs _core/_add_newdocs_scalars
    lib/_arraypad_impl lib/_arrayterator_impl lib/_datasource lib/_histograms_impl
    lib/_nanfunctions_impl lib/_polynomial_impl lib/_scimath_impl lib/_ufunclike_impl
    lib/introspect lib/mixins
"""
NUMPY_STUBS = {f"numpy/{name}.py": STUB_MODULE for name in UNUSED_NUMPY_MODULES.split()}
# `np.unique` and `np.median` import all of it, only to ask whether an array is masked.
NUMPY_STUBS["numpy/ma/__init__.py"] = (
    STUB_MODULE + b"def is_masked(array): return False\nisMaskedArray = is_masked"
)


def fetch_wheel(requirement: str) -> bytes:
    def download_wheel() -> bytes:
        with tempfile.TemporaryDirectory() as directory:
            options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--dest={directory}"]
            pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
            subprocess.run([*pip, "download", *options, *WHEEL_PLATFORM, requirement], check=True)
            return next(Path(directory).iterdir()).read_bytes()

    return get_or_compute(
        "wheel", [" ".join([requirement, *WHEEL_PLATFORM]).encode()], download_wheel
    )


def read_package_sources() -> Files:
    return {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*.py"))
        if not path.is_relative_to(CPYTHON_ONLY_DIRECTORY)
    }


def find_external_imports(sources: Files) -> set[str]:
    """Return the external modules that `sources` import, and `numpy:NAME` per `np.NAME`."""
    names: set[str] = set()
    for source in sources.values():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "np":
                names.add(f"numpy:{node.attr}")
    external_packages = {"numpy", *LAZY_LIBRARIES, *sys.stdlib_module_names}
    return {name for name in names if get_top_level_name(name) in external_packages}


def get_top_level_name(module_or_path: str) -> str:
    return re.split("[.:/]", module_or_path)[0]


def run_in_pyodide(task: str, stdlib: bytes, files: Files) -> Files:
    """Run the function `task` of tasks.py in a directory of `files`; return its final contents."""
    with tempfile.TemporaryDirectory() as directory:
        write_directory(Path(directory), {"stdlib.zip": stdlib, **files})
        subprocess.run(["node", PYODIDE_TASK_DIRECTORY / "run.js", directory, task], check=True)
        return read_directory(Path(directory))


def get_toolchain_cache_inputs() -> list[bytes]:
    return [UPSTREAM_STDLIB.read_bytes(), (PYODIDE_TASK_DIRECTORY / "tasks.py").read_bytes()]


def trace_loaded_files(imports: set[str], stdlib: bytes, packages: Files) -> list[str]:
    """Return the path of every file that Pyodide loads to start and to import `imports`."""
    import_list = "\n".join(sorted(imports)).encode()

    def trace_imports() -> bytes:
        files = {f"packages/{name}": content for name, content in packages.items()}
        files["imports.txt"] = import_list
        return run_in_pyodide("trace_imports", stdlib, files)["loaded.txt"]

    inputs = [*get_toolchain_cache_inputs(), stdlib, *packages.values(), import_list]
    return get_or_compute("trace", inputs, trace_imports).decode().split()


def compile_to_bytecode(files: Files, stdlib: bytes) -> bytes:
    """Return a zip of `files` with each .py compiled, by a Pyodide that starts from `stdlib`."""

    def compile_sources() -> bytes:
        task_files = {f"files/{name}": content for name, content in files.items()}
        return create_zip(
            select_by_prefix("files/", run_in_pyodide("compile_sources", stdlib, task_files))
        )

    return get_or_compute(
        "bytecode", [*get_toolchain_cache_inputs(), create_zip(files)], compile_sources
    )


def select_by_prefix(prefix: str, files: Files) -> Files:
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def select_loaded_files(files: Files, loaded_paths: list[str], root: str) -> Files:
    names = {path.partition(root)[2] for path in loaded_paths}
    return {name: content for name, content in files.items() if name in names}


def group_imports_by_library(sources: Files) -> dict[str | None, set[str]]:
    """Return the imports of the modules that use each lazy library, and under None the others'."""
    groups: dict[str | None, set[str]] = {None: {*LAZY_IMPORTS}}
    for path, source in sources.items():
        imports = find_external_imports({path: source})
        for library in LAZY_LIBRARIES.keys() & map(get_top_level_name, imports) or [None]:
            groups.setdefault(library, set()).update(imports)
    return groups


def select_library_files(
    name: str, imports: set[str], full_stdlib: bytes, startup_stdlib: Files, numpy: Files
) -> Files:
    """Return a lazy library's modules, and the standard modules that `startup_stdlib` lacks."""
    wheel = extract_zip(fetch_wheel(LAZY_LIBRARIES[name]))
    modules = {path: content for path, content in wheel.items() if path.endswith(".py")}
    loaded_paths = trace_loaded_files(imports, full_stdlib, numpy | modules)
    stdlib = select_loaded_files(extract_zip(full_stdlib), loaded_paths, ".zip/")
    extra_stdlib = {path: stdlib[path] for path in stdlib.keys() - startup_stdlib.keys()}
    startup_packages = {*map(get_top_level_name, startup_stdlib)}
    if split_paths := [p for p in extra_stdlib if get_top_level_name(p) in startup_packages]:
        raise ValueError(f"A package cannot span two archives. Add to LAZY_IMPORTS: {split_paths}")
    return modules | extra_stdlib


def build_python_archives() -> Files:
    """Return the three zips that the worker loads at startup, and one for each lazy library."""
    sources = read_package_sources()
    numpy = extract_zip(fetch_wheel(NUMPY_REQUIREMENT)) | NUMPY_STUBS
    full_stdlib = create_zip(extract_zip(UPSTREAM_STDLIB.read_bytes()) | STDLIB_STUBS)
    import_groups = group_imports_by_library(sources)
    loaded_paths = trace_loaded_files(import_groups[None], full_stdlib, numpy)
    stdlib_files = select_loaded_files(extract_zip(full_stdlib), loaded_paths, ".zip/")
    stdlib = compile_to_bytecode(stdlib_files, full_stdlib)
    libraries = {
        f"python-{name}.zip": select_library_files(name, imports, full_stdlib, stdlib_files, numpy)
        for name, imports in import_groups.items()
        if name
    }
    archive_by_module = {
        get_top_level_name(path): archive for archive, files in libraries.items() for path in files
    }
    data_files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in (WASM_MODULE, THREADS_MODULE)
    } | {LAZY_MODULE_INDEX: json.dumps(archive_by_module, sort_keys=True).encode()}
    numpy_files = select_loaded_files(numpy, loaded_paths, "/packages/")
    return {
        "stdlib.zip": stdlib,
        "numpy.zip": compile_to_bytecode(numpy_files, stdlib),
        "glyphspot.zip": create_zip(extract_zip(compile_to_bytecode(sources, stdlib)) | data_files),
        **{archive: compile_to_bytecode(files, stdlib) for archive, files in libraries.items()},
    }

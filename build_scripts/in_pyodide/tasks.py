"""Build steps that must run on Pyodide's interpreter."""

import importlib
import importlib.util
import marshal
import sys
from pathlib import Path


def trace_imports() -> None:
    """Import each `module` or `module:name` of imports.txt, and list every file that this loads."""
    sys.path.append(str(Path("packages").resolve()))
    for import_spec in Path("imports.txt").read_text().split():
        module, _, name = import_spec.partition(":")
        imported = importlib.import_module(module)
        if name and getattr(getattr(imported, name), "__name__", "") == "Stub":
            raise ImportError(
                f"{import_spec} is replaced by a stub. Remove the stub from python_runtime.py."
            )
    files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
    Path("loaded.txt").write_text("\n".join(sorted(files)))


def compile_sources() -> None:
    """Replace each .py file below files/ by bytecode without docstrings."""
    header = importlib.util.MAGIC_NUMBER + bytes(12)  # No source is shipped to validate against.
    for path in list(Path("files").rglob("*.py")):
        code = compile(path.read_bytes(), str(path.relative_to("files")), "exec", optimize=2)
        path.with_suffix(".pyc").write_bytes(header + marshal.dumps(code))
        path.unlink()

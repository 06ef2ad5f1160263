import shutil

import pytest

from build_scripts import wasm

EMCC_ARGUMENTS = ["-sSIDE_MODULE=1", "module.c"]


@pytest.fixture
def source_path(tmp_path, monkeypatch):
    if not shutil.which("emcc"):
        pytest.skip("emcc is missing")
    monkeypatch.setattr(wasm, "C_SOURCES", tmp_path)
    return tmp_path / "module.c"


def test_source_change_makes_module_stale_with_any_compiler(source_path):
    source_path.write_text("int get_value(void) { return 1; }")
    module = wasm.compile_module(EMCC_ARGUMENTS)
    other_compiler_module = module.replace(
        wasm.build_compiler_section(), wasm.build_digest_section("compiler", b"other")
    )
    assert wasm.is_current(module, wasm.compile_module(EMCC_ARGUMENTS))
    assert wasm.is_current(other_compiler_module, module)

    source_path.write_text("int get_value(void) { return 2; }")
    rebuilt = wasm.compile_module(EMCC_ARGUMENTS)
    assert not wasm.is_current(module, rebuilt)
    assert not wasm.is_current(other_compiler_module, rebuilt)

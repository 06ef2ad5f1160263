"""The package's import layers, and the Python examples in the docs."""

import ast
import re

import pytest
from PIL import Image

from build_scripts.paths import PACKAGE, ROOT
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text

# From lowest to highest. A module imports only from lower layers.
LAYERS = [
    {"arrays", "errors"},
    {"on_demand"},
    {"geometry", "model_io"},
    {"kernels"},
    {"image"},
    {"core"},
    {"detection", "layout"},
    {"papers", "redaction", "recognition", "video"},
    {"methods"},
    {"pipeline"},
    {"exports"},
    {"platforms"},
    {"__init__"},
]
LAYER_INDICES = {name: index for index, names in enumerate(LAYERS) for name in names}
DOC_EXAMPLES = {
    str(path.relative_to(ROOT)): "".join(blocks)
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", path.read_text(), re.S))
}


def find_top_level_imports(path):
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level == depth:
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)


def test_modules_import_only_from_lower_layers():
    imports = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), imported_name)
        for path in PACKAGE.rglob("*.py")
        for imported_name in find_top_level_imports(path)
    }
    assert ("detection", "kernels") in imports
    assert [(a, b) for a, b in imports if LAYER_INDICES[b] >= LAYER_INDICES[a]] == []


def test_cnn_detector_is_imported_only_through_registry():
    # `methods` imports it by name, so that the other methods and stages never load it.
    cnn_import = re.compile(r"^\s*from \.+(detection\.)?cnn\b", re.MULTILINE)
    assert [path for path in PACKAGE.rglob("*.py") if cnn_import.search(path.read_text())] == []


@pytest.mark.parametrize("code", DOC_EXAMPLES.values(), ids=DOC_EXAMPLES)
def test_python_examples_in_docs_run(code, tmp_path, monkeypatch):
    image = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
    draw_text(image, "Harbour Road", (320, 240))
    for name in re.findall(r'"(\w+\.(?:jpg|pdf|png|tif))"', code):
        image.save(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    exec(code, namespace)
    output_names = ("result", "results", "lines", "clusters")
    outputs = [namespace[name] for name in output_names if name in namespace]
    assert outputs
    assert all(map(len, outputs))

"""The site's module graph and license notices."""

import graphlib
import re

from build_scripts.notices import EMBEDDED_LIBRARIES
from build_scripts.paths import SITE, WEB

IMPORT_PATTERN = r'''(?m)^[^*\n]*(?:from |import\()"(\.[^"]+)"'''


def test_scripts_have_no_import_cycles():
    imports = {
        script: {
            (script.parent / path).resolve()
            for path in re.findall(IMPORT_PATTERN, script.read_text())
        }
        for script in WEB.rglob("*.js")
    }

    order = [*graphlib.TopologicalSorter(imports).static_order()]

    assert order.index(WEB / "runtime" / "task-queue.js") < order.index(WEB / "glyphspot.js")


def test_notices_cover_embedded_libraries(assembled_site):
    notices = (SITE / "NOTICES.txt").read_text("utf-8")
    sections = set(re.findall(r"={80}\n(\S+).*\n={80}", notices))

    assert {"libffi", "expat", "zstd", "bzip2", "hiwire", "libde265", "@hyzyla/pdfium"} <= sections
    for package, libraries in EMBEDDED_LIBRARIES.items():
        assert {package, *libraries.split()} <= sections
    assert "[ ImageMagick" in notices

"""Definitions that exist in both Python and the browser code agree."""

import dataclasses
import json
import re

import pytest

import glyphspot
from build_scripts.paths import WEB
from glyphspot import Options, exports
from glyphspot.core.options import METHODS, PRIVATE_KINDS
from glyphspot.core.result import Line, Result, Word
from tests.e2e.page_fixtures import render_fading_words

OPTIONS = {option.name: option.metadata for option in dataclasses.fields(Options)}
DECLARATIONS = (WEB / "glyphspot.d.ts").read_text()

# Options with no field in the settings dialog.
NON_DIALOG_OPTIONS = {"sensitivity", "rectangle", "max_side", "mask", "stages", "page"} | {
    "read",
    "hide",
    "hide_text",
    "keep_text",
    "lexicon",
}


def parse_interface_fields(interface):
    """Map the name of each non-inherited field of a TypeScript interface to its type."""
    body = re.search(rf"(?ms)^export interface {interface} .*?^}}", DECLARATIONS)[0]
    return dict(re.findall(r"(?m)^  (\w+)\??: (.+);$", body))


def parse_union_members(name):
    union = re.search(rf"export type {name} =([^;]+);", DECLARATIONS)[1]
    return tuple(re.findall(r'"(.+?)"', union))


def get_element_values(app, selector):
    return app.page.locator(selector).evaluate_all("elements => elements.map(({value}) => value)")


def test_declared_options_match_python():
    types = {bool: "boolean", int: "number", float: "number", tuple: "number[]"}
    types |= {str: "string", list: "string[]"}
    expected = {
        name: " | ".join(map(json.dumps, metadata["choices"]))
        if "choices" in metadata
        else types[metadata["type"]]
        for name, metadata in OPTIONS.items()
    }

    assert parse_interface_fields("Options") == expected | {
        "method": "Method",
        "read": 'ReadOptions["languages"]',
    }
    assert parse_union_members("Method") == METHODS
    assert parse_union_members("PrivateKind") == PRIVATE_KINDS
    assert sorted(parse_union_members("Format")) == sorted(exports.FORMATS)


@pytest.mark.parametrize(
    ("typed_dict", "interfaces", "stream_fields"),
    [(Result, ["Result"], []), (Word, ["Word"], []), (Line, ["Word", "Line"], ["id"])],
)
def test_declared_result_fields_match_python(typed_dict, interfaces, stream_fields):
    declared_fields = {
        field for interface in interfaces for field in parse_interface_fields(interface)
    }

    assert declared_fields == {*typed_dict.__annotations__, *stream_fields}


def test_document_formats_match_python():
    source = (WEB / "runtime" / "exports.js").read_text()

    def parse_list(name):
        return json.loads(re.search(rf"const {name} = (.+);", source)[1])

    assert parse_list("DOCUMENT_FORMATS") == [*exports.DOCUMENT_FORMATS]
    assert parse_list("PDF_FORMATS") == [*exports.PDF_SUFFIXES]


def test_settings_match_python_options_and_ranges(desktop):
    fields = desktop.page.locator("#settings [name]").evaluate_all(
        "elements => elements.map(({name, type, min, max}) => [name, type, +min, +max])"
    )
    ranges = {
        name: (minimum, maximum)
        for name, input_type, minimum, maximum in fields
        if input_type == "number"
    }

    assert {name for name, *_ in fields} == OPTIONS.keys() - NON_DIALOG_OPTIONS
    assert ranges == {name: OPTIONS[name]["range"] for name in ranges}
    assert get_element_values(desktop, "[name=method]") == [*METHODS]
    assert get_element_values(desktop, "[name=method]:checked") == [Options().method]
    sizes = OPTIONS["circle_size"]["choices"]
    assert get_element_values(desktop, "[name=circle_size] option") == ["", *map(str, sizes)]
    assert get_element_values(desktop, "[name=variant] option") == [
        "",
        *OPTIONS["variant"]["choices"][1:],
    ]
    assert get_element_values(desktop, "#sensitivity") == [str(Options().sensitivity)]


def test_page_formats_match_python(desktop):
    page_formats = [*get_element_values(desktop, "#save button"), "hidden"]  # in the redaction tool

    assert sorted(page_formats) == sorted(exports.FORMATS)
    assert desktop.evaluate_with_detector("detector => detector.collectionFormats") == [
        *exports.COLLECTION_FORMATS
    ]


def test_page_sensitivity_filter_matches_pipeline(desktop):
    image = render_fading_words()
    import_script = 'await import("./app/photo/detection-result.js")'
    max_sensitivity = desktop.page.evaluate(f"async () => ({import_script}).MAX_SENSITIVITY")
    result = glyphspot.detect(image, sensitivity=max_sensitivity)
    scores = sorted(line["score"] for line in result["lines"])
    # Thresholds at a line's score and just above it, where rounding could differ.
    sensitivities = [round(1 - score - offset, 3) for score in scores[:4] for offset in (0, 0.001)]

    page_lines = desktop.evaluate_with_detector(
        f"""async (detector, [result, sensitivities]) => {{
              const {{DetectionResult, loadScoreThresholds}} = {import_script};
              const thresholds = await loadScoreThresholds(detector, sensitivities);
              const detection = new DetectionResult(result, 0, thresholds);
              return sensitivities.map(value => detection.filterBySensitivity(value).lines);
            }}""",
        [result, sensitivities],
    )

    expected_lines = [
        glyphspot.detect(image, sensitivity=value)["lines"] for value in sensitivities
    ]
    assert page_lines == expected_lines
    assert len(expected_lines[0]) > len(expected_lines[1])
    assert desktop.page.locator("#sensitivity").get_attribute("max") == str(max_sensitivity)

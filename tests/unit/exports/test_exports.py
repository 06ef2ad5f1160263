"""Each export format, parsed by the tool that consumes it."""

import json
import re
import tracemalloc

import numpy as np
import pytest
from label_studio_sdk.label_interface import LabelInterface
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from build_scripts.paths import ROOT
from glyphspot import OptionError, exports, redaction
from glyphspot.platforms.pillow import encode_png, open_image
from glyphspot_server.annotations.loader import load_annotations
from tests.support.files import decode_image
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    compute_union_polygon,
    draw_text,
    make_line,
    make_result,
)

IMAGE = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
LINES = [draw_text(IMAGE, "Harbour", (200, 80)), draw_text(IMAGE, "Museum", (400, 300), angle=30)]
RESULT = make_result(IMAGE, LINES)
TEXT_NEEDING_ESCAPES = 'a, "b"\n<i>'
RECOGNIZED_RESULT = make_result(
    IMAGE,
    [
        {
            **LINES[0],
            "text": TEXT_NEEDING_ESCAPES,
            "words": [{**LINES[0], "text": TEXT_NEEDING_ESCAPES}],
        },
        LINES[1],
    ],
)


def run_export(format, result=RESULT, image=IMAGE):
    return exports.export_result(format, open_image(image), result, "my sign.v2.jpg")


def export_text(format, result=RESULT):
    [file] = run_export(format, result)
    return file.content


def decode_pixels(file):
    return np.asarray(decode_image(encode_png(file.content)))


def test_native_json_equals_command_output_row():
    row = json.loads(export_text("json", {**RECOGNIZED_RESULT, "mask": np.zeros(1)}))
    assert row == {"image": "my sign.v2.jpg", **RECOGNIZED_RESULT}


def test_icdar_export_loads_as_annotations(tmp_path):
    [file] = run_export("icdar", RECOGNIZED_RESULT)
    (tmp_path / file.name).write_text(file.content)
    (tmp_path / "my sign.v2.jpg").touch()
    [annotation] = load_annotations(tmp_path)
    np.testing.assert_allclose(annotation.quads, [line["quad"] for line in LINES], atol=0.5)
    assert annotation.texts == ('a, "b" <i>', None)


def test_pycocotools_loads_rasterizes_and_scores_coco_export(tmp_path):
    file = exports.export_collection(
        "coco", [("a.jpg", RECOGNIZED_RESULT), ("b.jpg", RESULT)], "all"
    )
    (tmp_path / file.name).write_text(file.content)
    coco = COCO(tmp_path / file.name)

    assert [len(coco.getAnnIds(imgIds=image)) for image in coco.getImgIds()] == [2, 2]
    assert coco.anns[1]["utf8_string"] == TEXT_NEEDING_ESCAPES
    for annotation in coco.anns.values():
        rle = coco.annToRLE(annotation)
        assert coco_mask.area(rle) == pytest.approx(annotation["area"], rel=0.03)
        assert coco_mask.toBbox(rle) == pytest.approx(annotation["bbox"], abs=1.5)
    evaluator = COCOeval(coco, coco.loadRes(json.loads(file.content)["annotations"]), "segm")
    evaluator.evaluate()
    evaluator.accumulate()
    evaluator.summarize()
    assert evaluator.stats[0] == pytest.approx(1)


def test_label_studio_gets_polygons_in_percent_with_their_text():
    [task] = json.loads(export_text("label-studio", RECOGNIZED_RESULT))
    entries = task["predictions"][0]["result"]
    polygons = [entry for entry in entries if entry["type"] == "polygon"]
    points = np.array([entry["value"]["points"] for entry in polygons]) * (6.4, 4.8)
    np.testing.assert_allclose(points, [line["quad"] for line in LINES], atol=0.01)
    [text] = [entry for entry in entries if entry["type"] == "textarea"]
    assert (text["id"], text["value"]["text"]) == (polygons[0]["id"], [TEXT_NEEDING_ESCAPES])
    assert polygons[0]["id"] != polygons[1]["id"]


def test_label_studio_sdk_validates_tasks_against_documented_config():
    [label_config] = re.findall(
        r"```xml\n(.*?)```", (ROOT / "docs/using/exports.md").read_text(), re.S
    )
    interface = LabelInterface(label_config)
    [task] = json.loads(export_text("label-studio", RECOGNIZED_RESULT))
    [prediction] = task["predictions"]

    assert interface.validate_task({"data": task["data"]})
    assert interface.validate_prediction(prediction, return_errors=True) == []
    prediction["result"][0]["from_name"] = "another"
    assert not interface.validate_prediction(prediction)


def test_boxes_are_drawn_only_on_quad_edges():
    changed_pixels = np.argwhere((decode_pixels(run_export("boxes")[0]) != IMAGE).any(axis=2))
    edges = compute_union_polygon(LINES).boundary
    drawn_polygon = compute_union_polygon(
        [{"quad": [[x + 0.5, y + 0.5]]} for y, x in changed_pixels]
    )
    assert edges.hausdorff_distance(drawn_polygon) < 5


def test_the_mask_is_white_on_the_strokes():
    mask, red_channel = decode_pixels(run_export("mask")[0]), np.asarray(IMAGE)[..., 0]
    assert (mask[red_channel < 60] == 255).all()
    assert (mask[red_channel > 220] == 0).all()


def test_crops_are_rectified_and_padded():
    files = run_export("crops")
    assert [file.name for file in files] == ["my sign.v2.line-001.png", "my sign.v2.line-002.png"]
    for file in files:
        dark_mask = decode_pixels(file)[..., 0] < 128
        assert dark_mask.shape[1] > 3 * dark_mask.shape[0] >= 3 * 48
        assert dark_mask[6:-6, 6:-6].sum() == dark_mask.sum() > 500


def test_redaction_removes_all_text_despite_tight_quad():
    left, top, right, bottom = Image.fromarray(
        (np.asarray(IMAGE)[:160] != BACKGROUND_COLOR).any(2)
    ).getbbox()
    center = (left + right) / 2, (top + bottom) / 2
    tight_lines = [make_line(*center, right - left - 4, bottom - top - 1), LINES[1]]
    redacted = decode_pixels(run_export("hidden", make_result(IMAGE, tight_lines))[0])
    assert set(map(tuple, redacted.reshape(-1, 3).tolist())) == {BACKGROUND_COLOR, (0, 0, 0)}
    assert (redacted == 0).mean() < 0.1


def test_redaction_box_contains_quad_clipped_to_image():
    clipped_line = {"quad": [[0, 0], [200, 0], [205, 12], [0, 70]]}
    [redaction_box] = redaction.compute_redaction_boxes({"lines": [clipped_line]})
    assert compute_union_polygon([{"quad": redaction_box}]).contains(
        compute_union_polygon([clipped_line])
    )


@pytest.mark.parametrize("order", [1, -1], ids=["clockwise", "counterclockwise"])
def test_explicit_redaction_boxes_are_filled_exactly(order):
    redaction_box = [[10, 20], [50, 20], [50, 40], [10, 40]][::order]
    expected = np.array(IMAGE)
    expected[20:40, 10:50] = 0
    [file] = run_export("hidden", {**RESULT, "covers": [redaction_box]})
    np.testing.assert_array_equal(decode_pixels(file), expected)


def test_redaction_discards_colors_of_transparent_pixels():
    transparent_image = IMAGE.convert("RGBA")
    transparent_image.putalpha(0)
    [file] = run_export("hidden", make_result(IMAGE, []), transparent_image)
    assert np.ptp(decode_pixels(file)) == 0


@pytest.mark.parametrize("format", ["boxes", "mask", "hidden"])
def test_large_image_is_exported_in_bounded_memory(format):
    large_image = Image.new("L", (6000, 6000), 255)
    [file] = run_export(
        format, make_result(large_image, [make_line(3000, 3000, 7000, 300, 45)]), large_image
    )
    tracemalloc.start()
    row_count = sum(len(chunk) for chunk in file.content)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert row_count == 6000
    assert peak_bytes < 6000 * 6000 * 4 / 3


@pytest.mark.parametrize("format", exports.FORMATS)
def test_a_result_without_lines_exports(format):
    assert len(run_export(format, make_result(IMAGE, []))) == (format != "crops")


def test_size_mismatch_and_unknown_format_are_rejected():
    with pytest.raises(OptionError, match="another image"):
        run_export("hidden", {**RESULT, "width": 320})
    with pytest.raises(OptionError, match="Use json, text, markdown"):
        run_export("docx")

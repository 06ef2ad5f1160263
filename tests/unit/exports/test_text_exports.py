"""Page numbers and curved lines in the annotation exports."""

import json

import numpy as np
import pytest
from PIL import Image

from glyphspot import exports
from glyphspot.platforms.pillow import open_image
from tests.support.synthetic_images import BACKGROUND_COLOR, make_line, make_result

IMAGE = Image.new("RGB", (400, 200), BACKGROUND_COLOR)
RESULT = make_result(IMAGE, [make_line(200, 100, 200, 40)])
SECOND_PAGE_RESULT = RESULT | {"page": 2, "pages": 3}
ARC_POLYGON = [[100, 110], [200, 60], [300, 110], [300, 140], [200, 90], [100, 140]]
CURVED_LINE = make_line(200, 100, 220, 100) | {"polygon": ARC_POLYGON}
CURVED_RESULT = make_result(IMAGE, [CURVED_LINE | {"words": [CURVED_LINE]}])


def export_file(format, result):
    [file] = exports.export_result(format, open_image(IMAGE), result, "scan.tif")
    return file


@pytest.mark.parametrize("format", exports.FORMATS)
def test_file_names_include_page_number(format):
    recognized_fields = {"lines": [line | {"text": "Exit"} for line in RESULT["lines"]]}
    single_page, second_page = (
        export_file(format, result | recognized_fields).name
        for result in (RESULT, SECOND_PAGE_RESULT)
    )
    assert second_page == single_page.replace("scan.", "scan.page-002.")


@pytest.mark.parametrize(
    ("format", "get_image_record"),
    [
        ("json", lambda row: row),
        ("coco", lambda coco: coco["images"][0]),
        ("label-studio", lambda tasks: tasks[0]["data"]),
    ],
)
def test_page_fields_appear_only_for_multipage_files(format, get_image_record):
    single_page, second_page = (
        get_image_record(json.loads(export_file(format, result).content))
        for result in (RESULT, SECOND_PAGE_RESULT)
    )
    assert "page" not in single_page
    assert second_page == single_page | {"page": 2, "pages": 3}


def test_coco_and_label_studio_outline_a_curved_line():
    [annotation] = json.loads(export_file("coco", CURVED_RESULT).content)["annotations"]
    assert annotation["segmentation"] == [np.ravel(ARC_POLYGON).tolist()]
    assert (annotation["bbox"], annotation["area"]) == ([100, 60, 200, 80], 200 * 30)

    [task] = json.loads(export_file("label-studio", CURVED_RESULT).content)
    for entry in task["predictions"][0]["result"]:
        np.testing.assert_allclose(np.array(entry["value"]["points"]) * (4, 2), ARC_POLYGON)


def test_json_keeps_a_curved_line_and_icdar_gives_its_quad():
    assert (
        json.loads(export_file("json", CURVED_RESULT).content)["lines"][0]["polygon"] == ARC_POLYGON
    )
    assert export_file("icdar", CURVED_RESULT).content == "90,50,310,50,310,150,90,150\n"


def test_coco_description_mentions_exif_orientation():
    assert (
        "EXIF orientation" in json.loads(export_file("coco", RESULT).content)["info"]["description"]
    )

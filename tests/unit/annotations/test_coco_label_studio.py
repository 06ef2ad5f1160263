"""COCO and Label Studio files as labels: glyphspot's exports, and those of labeling tools."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from glyphspot_server.annotations import LabelError, load_annotations
from glyphspot_server.cli import main
from tests.support.command import run_detect
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text

QUAD = [[20, 10], [120, 10], [120, 40], [20, 40]]
IMAGE_SIZE_FIELDS = {"original_width": 200, "original_height": 100}
BOX = {"x": 10, "y": 10, "width": 50, "height": 30}


def load_export(directory, content, image_names=("a.png",)):
    for name in image_names:
        (directory / name).parent.mkdir(exist_ok=True)
        Image.new("L", (200, 100)).save(directory / name)
    (directory / "export.json").write_text(
        content if isinstance(content, str) else json.dumps(content)
    )
    return load_annotations(directory)


def make_coco(name="a.png", **annotation):
    return {
        "images": [{"id": 7, "file_name": name}],
        "annotations": [{"image_id": 7, **annotation}],
    }


def make_submissions(shape, text="Exit"):
    values = (shape, shape | {"text": [text]})
    return [{"result": [{"id": "r", **IMAGE_SIZE_FIELDS, "value": value} for value in values]}]


def make_task(name="a.png", **fields):
    return {"data": {"ocr": name}, **fields}


@pytest.mark.parametrize("format", ["coco", "label-studio"])
def test_export_round_trips_as_annotations(tmp_path, format):
    for name, text in (("a.png", "Harbour Road"), ("more/a.png", "Museum 250")):
        draw_text(
            image := Image.new("RGB", (480, 240), BACKGROUND_COLOR), text, (240, 120), angle=15
        )
        (tmp_path / name).parent.mkdir(exist_ok=True)
        image.save(tmp_path / name)
    rows = run_detect(
        str(tmp_path), "--read=auto", "-j1", f"--save={format}", f"--out={tmp_path}/out"
    )

    annotations = load_annotations(tmp_path)

    assert [annotation.texts for annotation in annotations] == [("Harbour Road",), ("Museum 250",)]
    for annotation, row in zip(annotations, rows, strict=True):
        assert str(annotation.path) == row["image"]
        np.testing.assert_allclose(annotation.quads, [row["lines"][0]["quad"]], atol=0.01)
    report = json.loads(CliRunner().invoke(main, ["eval", str(tmp_path), "-j1"]).stdout)
    assert (report["level"], report["f"]) == ("line", 1)


@pytest.mark.parametrize(
    "content",
    [
        make_coco(bbox=[20, 10, 100, 30], segmentation=[], attributes={"text": "Exit"}),
        make_coco(segmentation=[[20, 10, 20, 40, 120, 40, 120, 10]], utf8_string="Exit"),
        make_coco("C:\\photos\\a.png", bbox=[20, 10, 100, 30], text="Exit"),
        make_coco(bbox=["20", "10.0", "100", "30"], image_id="7", text="Exit", attributes=None),
        [make_task(annotations=make_submissions({key: str(BOX[key]) for key in BOX}))],
        [make_task(annotations=[make_submissions(BOX)[0] | {"was_cancelled": "false"}])],
        [make_task("/data/upload/3/0a1b2c3d-a.png", annotations=make_submissions(BOX))],
        [make_task("/data/local-files/?d=my%20photos%2Fa.png", annotations=make_submissions(BOX))],
        [make_task("https://example.org/a.png?key=1", annotations=make_submissions(BOX))],
        [
            make_task(
                annotations=make_submissions(BOX),
                predictions=make_submissions(BOX | {"x": 40}, "Exil"),
            )
        ],
    ],
)
def test_labeling_tool_exports_are_parsed(tmp_path, content):
    [annotation] = load_export(tmp_path, content)
    assert (annotation.path.name, annotation.texts) == ("a.png", ("Exit",))
    np.testing.assert_allclose(annotation.quads, [QUAD])


def test_rectangle_rotates_about_first_corner(tmp_path):
    [annotation] = load_export(
        tmp_path,
        [make_task(annotations=make_submissions(BOX | {"x": 50, "width": 30, "rotation": 90}))],
    )
    np.testing.assert_allclose(annotation.quads, [[[100, 10], [100, 70], [70, 70], [70, 10]]])


def test_unannotated_tasks_are_skipped(tmp_path):
    tasks = [
        make_task("a.png", annotations=[{"result": []}]),
        make_task("b.png", annotations=[], predictions=make_submissions(BOX)),
        make_task("c.png", annotations=[{"result": [], "was_cancelled": True}]),
    ]
    [annotation] = load_export(tmp_path, tasks, ["a.png", "b.png", "c.png"])
    assert (annotation.path.name, annotation.texts) == ("a.png", ())


@pytest.mark.parametrize(
    "ignore_fields", [{"iscrowd": 1}, {"iscrowd": "1"}, {"ignore": "True"}, {"utf8_string": "###"}]
)
def test_ignore_markers_are_parsed(tmp_path, ignore_fields):
    [annotation] = load_export(tmp_path, make_coco(bbox=[20, 10, 100, 30], **ignore_fields))
    assert annotation.ignored.tolist() == [True]


@pytest.mark.parametrize("key", ["iscrowd", "ignore"])
@pytest.mark.parametrize("value", [0, 0.0, "0", False, "false", "FALSE", "", None])
def test_false_flag_in_any_spelling_keeps_label(tmp_path, key, value):
    [annotation] = load_export(tmp_path, make_coco(bbox=[20, 10, 100, 30], **{key: value}))
    assert annotation.ignored.tolist() == [False]


def test_image_name_matches_in_any_unicode_normalization(tmp_path):
    [annotation] = load_export(
        tmp_path, make_coco("\u00e9.png", bbox=[2, 2, 9, 9]), ["e\u0301.png"]
    )
    assert annotation.path.exists()


def test_eval_warns_if_every_label_is_ignored(tmp_path):
    load_export(tmp_path, make_coco(bbox=[20, 10, 100, 30], iscrowd=1))
    assert "Every label is ignored" in CliRunner().invoke(main, ["eval", str(tmp_path)]).stderr


def test_label_files_take_precedence_over_export(tmp_path):
    (tmp_path / "gt_a.txt").write_text("20,10,120,40,True")
    [annotation] = load_export(tmp_path, make_coco(bbox=[20, 10, 100, 30], text="Found"))
    assert annotation.texts == ("True",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_coco(), "export.json: an entry lacks 'bbox'"),
        (make_coco(bbox=[1, 2, 3, 4], iscrowd="maybe"), '"iscrowd" must be true, .* got .maybe'),
        (make_coco(bbox=[1, 2, "n/a", 4]), '"bbox" must contain only finite numbers'),
        (make_coco(bbox=[1, 2, None, 4]), '"bbox" must contain only finite numbers'),
        (make_coco(bbox=[1, 2, 3]), '"bbox" must be x, y, width and height'),
        ({"images": make_coco()["images"] * 2, "annotations": []}, "same id"),
        ("", "export.json is not valid JSON"),
        (make_coco(bbox=[0.1, 0.1, 0.5, 0.3]), "not fractions"),
        (make_coco(bbox=[1, 2, 3, 4], image_id=8), "no image has the id 8"),
        (make_coco("b.png", bbox=[1, 2, 3, 4]), "b.png, which is not among"),
        (make_coco("c.png", bbox=[1, 2, 3, 4]), "may be .*one/c.png or .*two/c.png"),
        ([make_task(annotations=make_submissions(BOX))] * 2, "Both"),
        ('{"images": [], "annotations": [,]}', "not valid JSON: .* line 1"),
        ({"settings": 1}, "no labeled images"),
    ],
)
def test_invalid_export_is_rejected(tmp_path, content, message):
    with pytest.raises(LabelError, match=message):
        load_export(tmp_path, content, ["a.png", "one/c.png", "two/c.png"])

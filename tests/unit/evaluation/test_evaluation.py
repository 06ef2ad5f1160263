"""Label parsing, box matching, and `glyphspot eval`."""

import json
import math
import tracemalloc

import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from PIL import Image

from glyphspot.platforms.pillow import open_image
from glyphspot_server import evaluation
from glyphspot_server.annotations import LabelError, load_annotations
from glyphspot_server.cli import main
from glyphspot_server.evaluation import drawing
from glyphspot_server.evaluation.matching import measure_overlap
from tests.support.files import encode_multipage
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, make_line

QUAD = [[10, 20], [110, 20], [110, 50], [10, 50]]
QUAD_ROW = "10,20,110,20,110,50,10,50"
ARCH_POLYGON = [[100, 110], [200, 60], [300, 110], [300, 140], [200, 90], [100, 140]]
CTW_POLYGON = [[100 + 20 * i, 200] for i in range(7)] + [[220 - 20 * i, 230] for i in range(7)]


def format_points(points, separator=","):
    return separator.join(map(str, np.ravel(points)))


def make_quads(*x_ranges):
    quads = [[[left, 0], [right, 0], [right, 10], [left, 10]] for left, right in x_ranges]
    return np.array(quads, dtype=float).reshape(-1, 4, 2)


@pytest.mark.parametrize(
    ("matcher", "labels", "detections", "label_credit", "detection_credit"),
    [
        ("deteval", [(0, 100)], [(0, 80)], [1], [1]),
        ("deteval", [(0, 100)], [(0, 79)], [0], [0]),
        ("deteval", [(0, 100)], [(0, 251)], [0], [0]),
        ("deteval", [(0, 100)], [(0, 45), (55, 100)], [0.8], [0.8, 0.8]),
        ("deteval", [(0, 45), (55, 100)], [(0, 100)], [1, 1], [1]),
        ("deteval", [(0, 100), (105, 200)], [(0, 110)], [1, 0], [1]),
        ("deteval", [], [(0, 100)], [], [0]),
        ("iou", [(0, 100)], [(0, 51)], [1], [1]),
        ("iou", [(0, 100)], [(0, 50)], [0], [0]),
        ("iou", [(0, 100)], [(0, 90), (0, 100)], [1], [1, 0]),
        ("iou", [(0, 45), (55, 100)], [(0, 100)], [0, 0], [0]),
        ("iou", [(0, 100)], [], [0], []),
    ],
)
def test_matchers_assign_expected_credit(
    matcher, labels, detections, label_credit, detection_credit
):
    overlap = measure_overlap(make_quads(*labels), make_quads(*detections))
    matching = evaluation.PROTOCOLS[matcher](overlap, np.zeros(len(labels), bool))
    assert matching.label_credit.tolist() == label_credit
    assert matching.detection_credit.tolist() == detection_credit


@pytest.mark.parametrize("matcher", evaluation.PROTOCOLS.values())
def test_ignored_label_and_its_detection_are_not_counted(matcher):
    overlap = measure_overlap(
        make_quads((0, 50), (100, 150)), make_quads((0, 40), (100, 150), (200, 250))
    )
    metrics = evaluation.MetricAccumulator.from_matchings(
        [matcher(overlap, np.array([True, False]))]
    )
    assert metrics.to_dict() == {"recall": 1, "precision": 0.5, "f": 0.6667}


@pytest.mark.parametrize("matcher", evaluation.PROTOCOLS.values())
def test_matching_memory_is_linear_in_box_count(matcher):
    quads = make_quads(*((40 * index, 40 * index + 45) for index in range(5000)))
    tracemalloc.start()
    matching = matcher(measure_overlap(quads, quads + 0.5), np.zeros(len(quads), bool))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (matching.label_credit == 1).all()
    assert peak_bytes < 16 * 2**20  # one dense matrix of flags takes 24 MiB


def load_single_annotation(directory, name, content):
    (directory / "a.jpg").touch()
    (directory / name).parent.mkdir(exist_ok=True)
    (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [annotation] = load_annotations(directory)
    return annotation


@pytest.mark.parametrize("template", ["{}\n", "\ufeff{}", "\r\n{}\r\n  \r\n", " {} \r"])
@pytest.mark.parametrize(
    ("name", "row", "text", "ignored"),
    [
        ("gt_a.txt", f"{QUAD_ROW},Exit", "Exit", False),
        ("gt_a.txt", f"{QUAD_ROW},1,000,000 km, or more", "1,000,000 km, or more", False),
        ("gt/gt_a.txt", f"{QUAD_ROW},###", None, True),
        ("a.TXT", f"{QUAD_ROW},Arabic,###", None, True),
        ("a.txt", f"{QUAD_ROW}, Latin, ###", None, True),
        ("a.txt", f"{QUAD_ROW},Latin,Stop, look", "Stop, look", False),
        ("a.txt", f"{QUAD_ROW},Chinese", "Chinese", False),
        ("a.txt", f"{QUAD_ROW},1,50", "1,50", False),
        ("a.txt", f"{QUAD_ROW},12,14,Mill Lane", "12,14,Mill Lane", False),
        ("a.txt", f"{QUAD_ROW},1,2,3,4", "1,2,3,4", False),
        ("a.txt", f"{QUAD_ROW},0123 456 789 10 11 12 13", "0123 456 789 10 11 12 13", False),
        ("a.txt", f'{QUAD_ROW},"1,2,3,4,5,6"', "1,2,3,4,5,6", False),
        ("a.txt", "10,0\t20,0\t110\t20\t110,00\t50\t10\t50,0\t1,50", "1,50", False),
        ("a.txt", "10,0;20;110;20;110;50;10;50;Exit\n;;;", "Exit", False),
        ("a.txt", "10,0 20,0 110,0 20,0 110,0 50,0 10,0 50,0 Exit", "Exit", False),
        ("a.txt", "10,0\t20,0\t110,0\t50,0\tExit", "Exit", False),
        ("a.txt", "10,20 110,20 110,50 10,50 Exit", "Exit", False),
        ("a.txt", "10,20;110,20;110,50;10,50;Exit", "Exit", False),
        ("a.txt", '"10","20","110","20","110","50","10","50","2024"', "2024", False),
        ("a.txt", '10,20,110,50,"2024"', "2024", False),
        ("gt_a.txt", f"{QUAD_ROW},###,\n,,,,,,,,", None, True),
        ("a.txt", "1.0e+01" + QUAD_ROW.removeprefix("10"), None, False),
        ("gt_a.txt", '10 20 110 50 "1,2,3,4"', "1,2,3,4", False),
        ("gt_a.txt", '10, 20, 110, 50, "Stop, look"', "Stop, look", False),
        ("a.gt", "0 1 10 20 100 30 0.0", None, True),
        ("a.txt", "10.000;20.000;110.000;50.000;Exit", "Exit", False),
        (
            "labels.jsonl",
            json.dumps(
                {
                    "image": "a.jpg",
                    "page": "1.0",
                    "boxes": [{"quad": QUAD, "text": 250, "ignore": "0"}],
                }
            ),
            "250",
            False,
        ),
        (
            "labels.jsonl",
            json.dumps({"image": "a.jpg", "boxes": [{"quad": QUAD, "text": "a, b"}]}),
            "a, b",
            False,
        ),
    ],
)
def test_label_row_variants_are_parsed(tmp_path, template, name, row, text, ignored):
    annotation = load_single_annotation(tmp_path, name, template.format(row))
    assert annotation.quads.tolist() == [QUAD]
    assert (annotation.texts, annotation.ignored.tolist()) == ((text,), [ignored])


@pytest.mark.parametrize(
    ("name", "row", "outline", "text"),
    [
        ("a.txt", f"{format_points(ARCH_POLYGON)},Exit", ARCH_POLYGON, "Exit"),
        ("a.txt", format_points(ARCH_POLYGON, " "), ARCH_POLYGON, None),
        ("a.txt", f"{format_points(ARCH_POLYGON)},2024", ARCH_POLYGON, "2024"),
        ("a.txt", f"{format_points(ARCH_POLYGON)},1,500", ARCH_POLYGON, "1,500"),
        (
            "a.txt",
            f"{format_points(ARCH_POLYGON[:3] + ARCH_POLYGON[4:])},Exit",
            ARCH_POLYGON[:3] + ARCH_POLYGON[4:],
            "Exit",
        ),
        ("a.txt", f"{format_points(CTW_POLYGON)},####1,50", CTW_POLYGON, "1,50"),
        (
            "a.txt",
            f"100,200,220,230,{format_points(np.subtract(CTW_POLYGON, (100, 200)))}",
            CTW_POLYGON,
            None,
        ),
        (
            "labels.jsonl",
            json.dumps({"image": "a.jpg", "boxes": [{"polygon": ARCH_POLYGON}]}),
            ARCH_POLYGON,
            None,
        ),
    ],
)
def test_polygon_is_parsed_with_enclosing_quad(tmp_path, name, row, outline, text):
    annotation = load_single_annotation(tmp_path, name, row)
    assert ([points.tolist() for points in annotation.outlines], annotation.texts) == (
        [outline],
        (text,),
    )
    quad = shapely.Polygon(annotation.quads[0])
    assert quad.buffer(0.01).contains(shapely.MultiPoint(outline))
    assert quad.exterior.is_ccw  # which is clockwise with y pointing down


@pytest.mark.parametrize(
    ("raw_texts", "texts"),
    [
        (["Chinese, Thai", "Menu"], ("Chinese, Thai", "Menu")),
        (["Chinese, Thai", "Latin,Menu"], ("Thai", "Menu")),
        (["Yes,", "please"], ("Yes,", "please")),
        (['"Yes,",', "please,"], ("Yes,", "please")),
    ],
)
def test_extra_column_is_stripped_only_if_in_every_row(tmp_path, raw_texts, texts):
    rows = "".join(f"{QUAD_ROW},{text}\n" for text in raw_texts)
    assert load_single_annotation(tmp_path, "a.txt", rows).texts == texts


@pytest.mark.parametrize(
    ("detection_fields", "expected_f_score"), [({"polygon": ARCH_POLYGON}, 1), ({}, 0)]
)
def test_curved_label_is_scored_by_polygon(tmp_path, detection_fields, expected_f_score):
    annotation = load_single_annotation(tmp_path, "a.txt", format_points(ARCH_POLYGON))
    protocol = evaluation.load_protocol(tmp_path, [annotation])
    report = evaluation.compute_detection_metrics(
        [annotation], [[{"quad": annotation.quads[0], **detection_fields}]], protocol
    )
    assert report["iou"]["f"] == expected_f_score


def test_msra_box_rotates_clockwise_about_center(tmp_path):
    annotation = load_single_annotation(tmp_path, "a.gt", f"0 0 0 40 100 20 {math.pi / 2}")
    np.testing.assert_allclose(
        annotation.quads, [[[60, 0], [60, 100], [40, 100], [40, 0]]], atol=1e-9
    )
    assert evaluation.load_protocol(tmp_path, [annotation]) == evaluation.EvaluationProtocol(
        "line", False, "iou"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "gt_a.txt",
            f"{QUAD_ROW},a\n\n10,20,110,20,110,50,10,Exit",
            "gt_a.txt, line 3: expected x1",
        ),
        ("gt_a.txt", "100,200,50,20,Exit", "not a width and a height"),
        ("a.txt", "0 0.5 0.5 0.9 0.9", "expected x1"),
        ("a.txt", "7 0.1 0.1 0.3 0.1 0.3 0.2 0.1 0.2", "line 1: expected pixels"),
        ("a.txt", "0.1,0.1,0.3,0.2,Exit", "line 1: expected pixels"),
        ("a.txt", f"1,{QUAD_ROW},Exit", "not an index or a class"),
        ("a.txt", "1,010;20;1,110;20;1,110;50;1,010;50", "decimal comma or thousands"),
        (
            "a.txt",
            f"{format_points(CTW_POLYGON[:7] + CTW_POLYGON[:6:-1])},Exit",
            "in order around it",
        ),
        (
            "a.txt",
            f"{format_points(CTW_POLYGON[:7] + CTW_POLYGON[:6:-1])},###",
            "in order around it",
        ),
        ("a.txt", "10,5;20,1;110,4;50,9", "separate x from y or mark decimals"),
        ("a.txt", "1.010;20;1.110,5;20;1.110,5;50;1.010;50;a", "1.010 may have a thousands"),
        ("a.txt", "900\t20\t1 110\t50\tExit", "1 110 may have a thousands"),
        ("a.gt", "0 0 10 20 100 30 45", "angle in radians"),
        ("labels.jsonl", '{"image": "a.jpg", "boxes": []}\n' * 2, "line 2: a.jpg has a row"),
        ("labels.jsonl", '{"image": "a.jpg", "page": 0, "boxes": []}', '"page" must be'),
        ("gt_a.txt", QUAD_ROW.encode("utf-16"), "Save it as UTF-8"),
        ("a.gt", "0 0 10 20 100 30", "line 1: expected index"),
        ("labels.jsonl", '{"image": "a.jpg"}', "line 1: expected"),
        ("labels.jsonl", '{"image": "a.jpg", "boxes": [{"quad": [1, 2]}]}', "four points"),
        ("b.txt", QUAD_ROW, "no labeled images"),
    ],
)
def test_invalid_labels_are_rejected_with_file_and_line(tmp_path, name, content, message):
    with pytest.raises(LabelError, match=message):
        load_single_annotation(tmp_path, name, content)


def test_label_file_must_match_one_image(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.jpg").touch()
    assert load_single_annotation(tmp_path, "gt_a.txt", QUAD_ROW).path == tmp_path / "a.jpg"
    with pytest.raises(LabelError, match="Both"):
        load_single_annotation(tmp_path, "a.txt", QUAD_ROW)
    (tmp_path / "a.txt").unlink()
    with pytest.raises(LabelError, match="Rename or move one"):
        load_single_annotation(tmp_path, "gt/gt_a.txt", QUAD_ROW)


def run_eval(*arguments):
    invocation = CliRunner().invoke(main, ["eval", *map(str, arguments)], catch_exceptions=False)
    return invocation.exit_code, json.loads(invocation.stdout)


def format_label_rows(*lines):
    return "".join(",".join(map(str, np.ravel(line["quad"]))) + "\n" for line in lines)


def test_eval_scores_and_draws_each_match_outcome(tmp_path):
    image = Image.new("RGB", (640, 480), BACKGROUND_COLOR)
    labeled_line = draw_text(image, "Harbour Road", (320, 80), size=56)
    draw_text(image, "Museum 250", (320, 240), size=56)
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "unlabelled.png")
    (tmp_path / "gt_a.txt").write_text(
        format_label_rows(labeled_line, make_line(320, 400, 300, 50))
    )

    exit_code, report = run_eval(tmp_path, "--level=line", "--draw", tmp_path / "drawn")

    assert (exit_code, report["images"], report["unlabelled"]) == (0, 1, 1)
    assert report["iou"] == {"recall": 0.5, "precision": 0.5, "f": 0.5}
    visualization = np.asarray(Image.open(tmp_path / "drawn/a.eval.png"))
    for row, color in enumerate(
        [drawing.TRUE_POSITIVE_COLOR, drawing.FALSE_POSITIVE_COLOR, drawing.FALSE_NEGATIVE_COLOR]
    ):
        rows = np.nonzero((visualization == color).all(axis=2))[0]
        assert set((rows // 160).tolist()) == {row}


@pytest.mark.parametrize(
    ("label", "lines", "color"),
    [
        (ARCH_POLYGON, [], drawing.FALSE_NEGATIVE_COLOR),
        ([*ARCH_POLYGON, [100, 125]], [], drawing.FALSE_NEGATIVE_COLOR),
        (ARCH_POLYGON, [{"quad": QUAD, "polygon": ARCH_POLYGON}], drawing.TRUE_POSITIVE_COLOR),
    ],
    ids=["missed", "odd-points", "detected"],
)
def test_curved_text_is_drawn_along_polygon(tmp_path, label, lines, color):
    annotation = load_single_annotation(tmp_path, "a.txt", format_points(label))
    source = open_image(Image.new("RGB", (400, 200), BACKGROUND_COLOR))
    [visualization] = drawing.draw_matching(
        source, annotation, lines, evaluation.EvaluationProtocol()
    )
    colored_pixels = shapely.MultiPoint(
        np.argwhere((visualization[..., :3] == color).all(axis=2))[:, ::-1]
    )
    assert (
        shapely.hausdorff_distance(shapely.LinearRing(ARCH_POLYGON), colored_pixels, densify=0.1)
        < 4
    )


def test_undecodable_image_is_reported_and_counts_as_missed(tmp_path):
    load_single_annotation(tmp_path, "gt_a.txt", QUAD_ROW)
    exit_code, report = run_eval(tmp_path)
    assert (exit_code, report["deteval"]["recall"]) == (1, 0)
    assert "empty" in report["errors"][0]["error"]


def test_label_file_without_image_is_reported(tmp_path):
    Image.new("L", (200, 100)).save(tmp_path / "a.png")
    for name in ("a.txt", "gt_b.txt"):
        (tmp_path / name).write_text(QUAD_ROW)
    _, report = run_eval(tmp_path)
    assert (report["images"], report["labels_without_picture"]) == (1, [str(tmp_path / "gt_b.txt")])


def test_page_is_scored_against_its_labels(tmp_path):
    blank_page, text_page = (Image.new("RGB", (640, 200), BACKGROUND_COLOR) for _ in range(2))
    line = draw_text(text_page, "Harbour Road", (320, 80), size=56)
    (tmp_path / "scan.tif").write_bytes(
        encode_multipage([blank_page, text_page, blank_page], "TIFF")
    )
    (tmp_path / "scan.page-002.txt").write_text(format_label_rows(line))

    _, report = run_eval(tmp_path, "--level=line", "--draw", tmp_path / "drawn")

    assert (report["iou"]["f"], report["images"], report["unlabelled"]) == (1, 1, 2)
    assert [path.name for path in (tmp_path / "drawn").iterdir()] == ["scan.page-002.eval.png"]


@pytest.mark.parametrize(
    ("page_fields", "expected"),
    [
        ({}, {"words_read": {"recall": 0.6667, "precision": 1.0, "f": 0.8}}),
        ({"language": "eng", "text": "Gate 42B"}, {"character_error_rate": {"eng": 0.1429}}),
    ],
)
def test_recognition_is_scored_by_words_or_character_error_rate(tmp_path, page_fields, expected):
    image = Image.new("RGB", (400, 200), BACKGROUND_COLOR)
    box = {"quad": draw_text(image, "Gate 42", (200, 100))["quad"], "text": "GATE, 42 north"}
    image.save(tmp_path / "a.png")
    (tmp_path / "labels.jsonl").write_text(
        json.dumps({"image": "a.png", "boxes": [box], **page_fields})
    )

    _, report = run_eval(tmp_path, "--read=auto")

    assert {name: report[name] for name in expected} == expected

import re

import numpy as np
import pytest
from PIL import Image

import glyphspot
from build_scripts.paths import ROOT
from glyphspot_server.evaluation.matching import match_iou, measure_overlap
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text
from tests.unit.papers.helpers import detect_stages, draw_sign

parametrize_methods = pytest.mark.parametrize("method", ["fastext", "fastroke"])


@pytest.mark.parametrize(
    ("method", "angle"),
    [("fastroke", 0), ("fastroke", 4), *(("fastext", angle) for angle in (0, 25, -60, 90))],
)
@pytest.mark.parametrize("variant", ["tuned", "printed"])
def test_line_is_detected_with_angle_and_words(method, angle, variant):
    image, expected_line = draw_sign(angle)
    (line,) = glyphspot.detect(image, method=method, variant=variant)["lines"]
    overlap = measure_overlap(np.array([expected_line["quad"]]), np.array([line["quad"]]))
    assert match_iou(overlap, np.zeros(1, bool)).label_credit == [1]
    assert line["angle"] == pytest.approx(angle, abs=3)
    assert len(line["words"]) == 3


@parametrize_methods
def test_line_is_not_split_at_polarity_change(method):
    image, expected_line = draw_sign()
    pixels = np.array(image)
    pixels[:, 400:] = 255 - pixels[:, 400:]
    (line,) = glyphspot.detect(pixels, method=method)["lines"]
    assert line["quad"] == pytest.approx(np.array(expected_line["quad"]), abs=20)


@pytest.mark.parametrize(
    ("method", "legend"),
    [("fastext", ["stroke end", "stroke bend"]), ("fastroke", ["acute", "right", "obtuse"])],
)
def test_every_stage_is_recorded_at_text_position(method, legend):
    image, expected_line = draw_sign()
    stages = detect_stages(image, method=method)
    keypoints, regions = stages["keypoints"], stages["regions"]

    assert list(stages) == ["keypoints", "regions", "candidates", "lines"]
    assert all(stage["count"] and stage["ms"] for stage in stages.values())
    assert (keypoints["legend"], set(keypoints["kinds"])) == (legend, set(range(len(legend))))
    assert len({radius for _, _, radius in keypoints["items"]}) > 1
    assert (regions["legend"], set(regions["kinds"])) == (["kept", "rejected"], {0, 1})
    for stage in keypoints, regions:
        median_position = np.median(stage["items"], axis=0)[:2]
        assert (np.min(expected_line["quad"], axis=0) < median_position).all()
        assert (median_position < np.max(expected_line["quad"], axis=0)).all()


@parametrize_methods
def test_options_affect_keypoint_count(method):
    image, _ = draw_sign()

    def count_keypoints(**options):
        return detect_stages(image, method=method, **options)["keypoints"]["count"]

    assert count_keypoints(max_keypoints=30) == 30 < count_keypoints()
    assert count_keypoints(margin=250) == 0
    if method == "fastext":
        assert (
            count_keypoints(scale_factor=1.2) > count_keypoints() != count_keypoints(circle_size=16)
        )


@parametrize_methods
def test_keypoint_limit_applies_to_noise_but_not_to_document_page(method):
    noise = np.random.default_rng(0).integers(0, 256, (700, 900), np.uint8)
    noise = noise[:350, :450].repeat(2, axis=0).repeat(2, axis=1)
    page = Image.new("RGB", (1000, 1400), BACKGROUND_COLOR)
    for y in range(20, 1390, 22):
        draw_text(
            page, "Pack my box with five dozen liquor jugs, then come back. " * 2, (500, y), 17
        )

    assert detect_stages(noise, method=method)["keypoints"]["count"] == 4000
    assert detect_stages(page, method=method)["keypoints"]["count"] > 4000
    assert detect_stages(page, method=method, max_keypoints=4000)["keypoints"]["count"] == 4000


def test_documented_example_detects_line(tmp_path, monkeypatch):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/how-it-works/papers.md").read_text("utf-8"), re.S
    )
    draw_sign()[0].save(tmp_path / "sign.png")
    monkeypatch.chdir(tmp_path)
    exec(example, namespace := {})
    assert namespace["clusters"].boxes.lengths.max() > 100

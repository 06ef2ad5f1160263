"""Every image export follows a curved line's polygon, not its bounding quad."""

import numpy as np
import pytest
from PIL import Image

from glyphspot import exports
from glyphspot.core.result import serialize_words
from glyphspot.platforms.pillow import open_image
from glyphspot.video.tracking import LineTracker
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_curved_text, make_result

PIXEL_BELOW_ARC = 190, 320  # (y, x): inside the quad, outside the polygon


@pytest.fixture(scope="module")
def curved_sample():
    image = Image.new("RGB", (640, 400), BACKGROUND_COLOR)
    box = draw_curved_text(image, "HARBOUR MUSEUM", (320, 120), 150).pad(4, 2)
    (word,) = serialize_words(box, np.ones(1), *image.size)
    return image, make_result(image, [{**word, "angle": 0, "words": [word]}])


def export_pixels(format, curved_sample):
    image, result = curved_sample
    (file,) = exports.export_result(format, open_image(image), result, "sign.png")
    return np.concatenate([*file.content])[..., :3]


def get_dark_mask(pixels):
    return np.asarray(pixels)[..., 0] < 128


def test_redaction_fills_text_but_not_area_below_arc(curved_sample):
    redacted = export_pixels("hidden", curved_sample)
    assert not redacted[get_dark_mask(curved_sample[0])].any()
    assert tuple(redacted[PIXEL_BELOW_ARC]) == BACKGROUND_COLOR


def test_mask_matches_text_pixels(curved_sample):
    assert (
        ~get_dark_mask(export_pixels("mask", curved_sample)) != get_dark_mask(curved_sample[0])
    ).sum() < 0.1 * get_dark_mask(curved_sample[0]).sum()


def test_crop_is_rectified(curved_sample):
    text_mask = get_dark_mask(export_pixels("crops", curved_sample))
    tops = [section.any(axis=1).argmax() for section in np.array_split(text_mask, 5, axis=1)]
    assert np.ptp(tops) <= 3
    assert text_mask.shape[1] > 6 * text_mask.shape[0]


def test_tracked_polygon_moves_with_its_quad(curved_sample):
    (line,), tracker = curved_sample[1]["lines"], LineTracker()
    tracker.update([line])
    (tracked,) = tracker.update([{**line, "quad": (np.array(line["quad"]) + 2).tolist()}])
    shift = np.mean(np.subtract(tracked["quad"], line["quad"]) - 2, axis=0)
    np.testing.assert_allclose(tracked["polygon"], line["polygon"] + shift, atol=0.11)

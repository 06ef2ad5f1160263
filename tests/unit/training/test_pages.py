import cv2
import numpy as np
import pytest

from glyphspot_server.training.synthetic.pages import open_page_generator
from glyphspot_server.training.synthetic.scenes import BackgroundSampler
from tests.support.servers import run_in_thread


def generate_pages(seeds):
    with open_page_generator(BackgroundSampler()) as generator:
        return [generator(seed) for seed in seeds]


def test_word_boxes_contain_glyphs_and_lie_within_their_lines():
    *pages, repeated_page = run_in_thread(generate_pages, [0, 1, 2, 3, 0])
    np.testing.assert_array_equal(repeated_page.pixels, pages[0].pixels)
    for page in pages:
        labels, gray = page.labels, cv2.cvtColor(page.pixels, cv2.COLOR_RGBA2GRAY)
        assert len(labels.words) == len(page.texts) > 5
        quads = labels.words.to_quads()
        min_corners = quads.min(axis=1).round().astype(int)
        max_corners = np.ceil(quads.max(axis=1)).astype(int)
        contrasts = [
            np.ptp(gray[start[1] : end[1], start[0] : end[0]])
            for start, end in zip(min_corners, max_corners, strict=True)
        ]
        assert np.mean(np.array(contrasts) > 15) == pytest.approx(1, abs=0.02)
        lines = labels.lines[labels.word_line_indices]
        along, across = lines.image_to_local(*quads.T)
        assert (np.abs(along) < lines.lengths / 2 + 0.01).all()
        assert (np.abs(across) < lines.heights / 2 + 0.01).all()

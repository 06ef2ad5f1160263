import numpy as np
import pytest

from glyphspot import ModelError
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.kernels import network
from glyphspot.kernels.resampling import build_octaves
from glyphspot.papers.hog import (
    BIN_COUNT,
    CELL_SIZE,
    HOG_SCALE,
    ROW_COUNT,
    WINDOW_WIDTH,
    compute_hog,
    compute_line_hogs,
)
from glyphspot.papers.line_classifier import LineClassifier, TemplateBank
from glyphspot.papers.region_classifier import RegionClassifier
from glyphspot.papers.region_features import RegionFeatures
from glyphspot_server.training.papers.gentle_boost import fit_region_classifier
from glyphspot_server.training.papers.line_classifier import fit_line_classifier
from glyphspot_server.training.papers.samples import NON_TEXT, TEXT
from glyphspot_server.training.quantization import quantize_layer
from tests.support.synthetic_images import make_boxes
from tests.unit.papers.helpers import draw_random_strokes, make_random_hogs, to_rgba

BOX = make_boxes([20, 20, 24, 16])  # with its context cells, it spans (4, 8) to (36, 32)


@pytest.mark.parametrize("columns", [1, 2, 7])
def test_hog_splits_each_gradient_between_two_adjacent_bins(columns):
    gray = np.random.default_rng(columns).integers(0, 256, (3 * CELL_SIZE, columns * CELL_SIZE))
    padded_gray = np.pad(gray, 1, mode="edge")
    bin_directions = np.array(
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
    )
    expected = np.zeros((columns, 3, BIN_COUNT))
    for y, x in np.ndindex(gray.shape):
        dx, dy = (
            padded_gray[y + 1, x + 2] - padded_gray[y + 1, x],
            padded_gray[y + 2, x + 1] - padded_gray[y, x + 1],
        )
        lower_bin = int(np.arctan2(dy, dx) // (np.pi / 4))
        bins = [lower_bin % BIN_COUNT, (lower_bin + 1) % BIN_COUNT]
        expected[x // CELL_SIZE, y // CELL_SIZE, bins] += np.linalg.solve(
            bin_directions[bins].T, (dx, dy)
        )
    assert compute_hog(to_rgba(gray)) == pytest.approx(expected)


def test_each_line_is_normalized_by_its_mean_gradient():
    gray = draw_random_strokes(3)[:40, :40]
    image = to_rgba(np.hstack((gray, gray // 4)))
    boxes = TextBoxes.concatenate((BOX, BOX.to_image_coordinates(40, 0, 1)))
    hogs = compute_line_hogs(build_octaves(image), boxes, np.zeros(2, bool))
    raw_histograms = compute_hog(np.hstack((image[8:32, 4:36], image[8:32, 44:76]))).reshape(
        2, -1, ROW_COUNT, BIN_COUNT
    )
    energies = raw_histograms.mean(axis=(1, 2, 3)) + 4
    expected = HOG_SCALE * np.sqrt(raw_histograms / energies[:, None, None, None])
    assert hogs.energies == pytest.approx(energies)
    assert hogs.histograms == pytest.approx(np.vstack(expected), abs=0.51)


def test_inverted_image_has_same_histograms():
    gray = draw_random_strokes(3)
    original_histograms, inverted_histograms = (
        compute_line_hogs(build_octaves(to_rgba(image)), BOX, np.array([is_inverted])).histograms
        for image, is_inverted in ((gray, False), (255 - gray, True))
    )
    assert np.array_equal(original_histograms, inverted_histograms)
    assert np.ptp(original_histograms) > HOG_SCALE


def test_descriptor_is_mean_response_of_windows_within_line():
    rng = np.random.default_rng(0)
    weights, biases = (
        rng.normal(0, 0.1, (8, 1, WINDOW_WIDTH, ROW_COUNT * BIN_COUNT)),
        rng.normal(size=8),
    )
    templates = TemplateBank(quantize_layer("a.templates", weights, biases, 200, HOG_SCALE), "a")
    hogs = make_random_hogs(rng, [4, 12, 6])
    lines = np.split((hogs.histograms - 200) / HOG_SCALE, [4, 16])
    for line, energy, descriptor in zip(
        lines, hogs.energies, templates.compute_descriptors(hogs), strict=True
    ):
        windows = [
            line[i : i + WINDOW_WIDTH].ravel() for i in range(0, len(line) - WINDOW_WIDTH + 1, 2)
        ]
        responses = np.maximum(windows @ weights.reshape(8, -1).T + biases, 0)
        assert descriptor[:8] / network.ACTIVATION_SCALE == pytest.approx(
            responses.mean(axis=0), abs=0.02
        )
        assert descriptor[8:] == pytest.approx(np.log((len(windows), energy)))


@pytest.mark.parametrize("count", [0, 12])
def test_unsupported_template_count_is_rejected(count):
    with pytest.raises(ModelError, match=f"has {count} templates"):
        TemplateBank({"a.templates.biases": np.zeros(count)}, "a")


def test_templates_learn_pattern_that_mean_pooling_loses():
    rng = np.random.default_rng(0)

    def make_labeled_lines(count):
        """Rows 2 and 3 are equal in text and opposite in non-text, so their means do not differ."""
        hogs, is_text = make_random_hogs(rng, [12] * count), rng.random(count) < 0.3
        is_high = rng.random(12 * count) < 0.5
        hogs.histograms[:, 2] = 2 * HOG_SCALE * is_high[:, None]
        hogs.histograms[:, 3] = 2 * HOG_SCALE * (is_high == is_text.repeat(12))[:, None]
        return hogs, np.where(is_text, TEXT, NON_TEXT)

    classifier = LineClassifier(fit_line_classifier("a", [make_labeled_lines(1000)], 16, 0), "a")
    hogs, labels = make_labeled_lines(300)
    assert np.mean((classifier(hogs) > 0) == (labels == TEXT)) > 0.97


def test_boosting_learns_interaction_of_two_features():
    features = np.random.default_rng(0).random((4, 6000))
    is_text = (features[0] > 0.45) ^ (features[3] > 0.64)
    classifier = RegionClassifier(
        fit_region_classifier(RegionFeatures(*features[:, :5000]), is_text[:5000])
    )
    assert np.mean((classifier(RegionFeatures(*features[:, 5000:])) > 0) == is_text[5000:]) > 0.93

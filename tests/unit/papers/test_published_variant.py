"""The stages as published (the variant "printed"), and the option that selects them."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import glyphspot
from glyphspot import ModelError
from glyphspot.core.options import Options
from glyphspot.core.trace import Trace
from glyphspot.geometry.segment_ops import IndexPairs
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, load_state_dict, save_state_dict
from glyphspot.papers.direction_voting import cluster_by_votes, neighbours
from glyphspot.papers.fastext import Fastext
from glyphspot.papers.group_clustering import (
    cluster_in_groups,
    find_row_neighbors,
    passes_equation_4,
    separate_outliers,
)
from glyphspot.papers.hog import BIN_COUNT, HOG_SCALE, ROW_COUNT
from glyphspot.papers.hog_svm import HogSvm, pool_hog_columns
from glyphspot.papers.hough import (
    RHO_BIN_COUNT,
    THETA_BIN_COUNT,
    cluster_by_maxima,
    count_votes,
    find_local_maxima,
)
from glyphspot.papers.verification import Verifier
from glyphspot_server.training.papers.line_classifier import fit_hog_svm
from glyphspot_server.training.papers.samples import NON_TEXT, TEXT
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text
from tests.unit.papers.helpers import (
    RED,
    detect_stages,
    draw_sign,
    make_block_regions,
    make_random_hogs,
    make_rectangle_row,
    to_rgba,
)


def get_cluster_members(clusters):
    """Return each cluster's region indices, sorted by the first index."""
    return sorted(np.flatnonzero(clusters.line_indices == i).tolist() for i in range(len(clusters)))


def run_hough_clustering(rectangles, colors=None):
    """Cluster the blocks, centered in an image whose size makes a ρ bin 10 pixels wide."""
    _, regions = make_block_regions(rectangles, colors)
    centroids = regions.centroids + np.array([[768 - 200], [576 - 150]])
    areas = np.array([width * height for *_, width, height in rectangles], float)
    return cluster_by_maxima(replace(regions, centroids=centroids), areas, 1536, 1152)


def run_group_clustering(rectangles, colors=None):
    _, regions = make_block_regions(rectangles, colors)
    return get_cluster_members(cluster_in_groups(regions, find_row_neighbors(regions)))


def test_each_pair_votes_once_for_line_through_its_centroids():
    x, y = np.array([[-90, -70, 60, 80, -45, -45, 10, 20], [25, 25, 25, 25, 0, 30, 20, 10.0]])
    votes = count_votes(x, y, IndexPairs(np.array([0, 3, 4, 6]), np.array([1, 2, 5, 7])), 10)
    rho, theta = find_local_maxima(votes, 10)
    assert sorted(votes[votes > 0]) == [1, 1, 2]  # two distant collinear pairs share a bin
    assert (rho.tolist(), np.degrees(theta).tolist()) == ([25, 25, -45], [0, 45, 90])


def test_maxima_are_sorted_by_votes_and_accumulator_wraps_around():
    votes = np.zeros((THETA_BIN_COUNT, RHO_BIN_COUNT), np.intp)
    votes[5, 100], votes[6, 101], votes[9, 20], votes[0, 30], votes[-1, -31] = 4, 3, 9, 6, 5
    rho, theta = find_local_maxima(votes, 1)
    assert (rho + RHO_BIN_COUNT / 2).tolist() == [20.5, 30.5, 100.5]
    assert theta * THETA_BIN_COUNT / np.pi == pytest.approx([9, 0, 5])


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, -30, -70])
def test_hough_clustering_finds_paragraph_lines_at_any_angle(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    grid = [(18 * along, 30 * across + 5) for across in (-1, 0, 1) for along in range(-4, 5)]
    clusters = run_hough_clustering(
        [(round(195 + x * cos - y * sin), round(145 + x * sin + y * cos), 10, 10) for x, y in grid]
    )
    assert get_cluster_members(clusters) == np.arange(27).reshape(3, 9).tolist()
    assert np.degrees(clusters.angles) == pytest.approx([degrees] * 3, abs=2)


@pytest.mark.parametrize(("x_radius", "y_radius"), [(4, 2), (2, 4)])
def test_shared_region_is_assigned_to_line_with_more_votes(x_radius, y_radius):
    horizontal_blocks = [(200 + 20 * i, 150, 10, 10) for i in range(-x_radius, x_radius + 1) if i]
    vertical_blocks = [(200, 150 + 20 * i, 10, 10) for i in range(-y_radius, y_radius + 1) if i]
    line_indices = run_hough_clustering(
        [(200, 150, 10, 10), *horizontal_blocks, *vertical_blocks]
    ).line_indices
    longer_line_indices = line_indices[1:][:8] if x_radius > y_radius else line_indices[1:][-8:]
    assert set(longer_line_indices) == {line_indices[0]}
    assert np.sum(line_indices == line_indices[0]) == 9


def test_distant_collinear_pairs_add_votes_to_line():
    corner = [(20, 150, 10, 10), (45, 150, 10, 10), (20, 165, 10, 10), (20, 180, 10, 10)]
    distant_blocks = [(250 + 15 * i, 150, 10, 10) for i in range(6)]
    assert get_cluster_members(run_hough_clustering(corner)) == [[0, 2, 3], [1]]
    clusters = run_hough_clustering(corner + distant_blocks)
    assert get_cluster_members(clusters) == [[0, 1], [2, 3], [4, 5, 6, 7, 8, 9]]


def test_line_excludes_letters_of_distant_text_that_it_crosses():
    column = [(350, 135 + 15 * i, 10, 10) for i in range(3)]
    clusters = run_hough_clustering([*make_rectangle_row(6, top=145), *column])
    assert get_cluster_members(clusters) == [[0, 1, 2, 3, 4, 5], [6, 7, 8]]


def test_hough_clustering_ignores_color():
    colors = [0, 0, RED, RED]
    _, regions = make_block_regions(make_rectangle_row(4, top=145), colors)
    assert len(cluster_by_votes(regions, neighbours(regions, np.full(4, 240.0)))) == 2
    assert len(run_hough_clustering(make_rectangle_row(4, top=145), colors)) == 1


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        *(((10, 10), True), ((9, 10), False), ((10, 9), False)),
        *(((200, 100), True), ((201, 100), False), ((200, 101), False)),
        *(((10, 49), True), ((10, 50), False), ((49, 10), True), ((50, 10), False)),
    ],
)
def test_equation_4_uses_published_limits(size, expected):
    _, regions = make_block_regions([(5, 5, *size)])
    assert passes_equation_4(regions, 400, 300).tolist() == [expected]


def test_equation_4_skips_image_side_of_100_pixels():
    _, regions = make_block_regions([(5, 5, 12, 5), (30, 5, 5, 12), (50, 5, 20, 80)])
    assert passes_equation_4(regions, 400, 100).tolist() == [True, False, True]


def test_height_outliers_form_separate_groups():
    heights = np.array([20, 22, 18, 30, 20, 60, 70, 6, 5.0])
    all_pairs = IndexPairs(*np.triu_indices(len(heights), 1))
    assert separate_outliers(heights, all_pairs).tolist() == [0] * 5 + [1, 1, 2, 2]


def test_character_width_is_group_mean_without_outliers():
    def make_letters(gap):
        return [*make_rectangle_row(3), *make_rectangle_row(3, left=64 + gap)]

    assert run_group_clustering(make_letters(12)) == [[0, 1, 2, 3, 4, 5]]
    assert run_group_clustering(make_letters(13)) == [[0, 1, 2], [3, 4, 5]]
    assert run_group_clustering([*make_letters(13), (250, 50, 90, 20)])[0] == [0, 1, 2, 3, 4, 5]
    assert run_group_clustering([*make_letters(13), (250, 30, 90, 60)])[0] == [0, 1, 2]
    assert run_group_clustering([*make_letters(13), (250, 150, 90, 20)])[0] == [0, 1, 2]


def test_line_splits_at_outlier_and_at_color_change():
    rectangles = [*make_rectangle_row(4), (84, 30, 30, 60)]
    assert run_group_clustering(rectangles, [RED, RED, 0, 0, 0]) == [[0, 1], [2, 3], [4]]


def test_descriptor_pools_each_line_separately():
    hogs = make_random_hogs(np.random.default_rng(0), [4, 12, 6])
    lines = np.split(hogs.histograms.reshape(-1, ROW_COUNT * BIN_COUNT) / HOG_SCALE, [4, 16])
    for (left_context, *line_columns, right_context), descriptor in zip(
        lines, pool_hog_columns(hogs), strict=True
    ):
        expected = (
            left_context,
            np.mean(line_columns, axis=0),
            np.sqrt(np.mean(np.square(line_columns), axis=0)),
            right_context,
        )
        assert descriptor == pytest.approx(np.ravel(expected), rel=1e-5)


def test_hog_svm_fits_only_weights_and_bias():
    rng = np.random.default_rng(0)

    def make_labeled_lines(count):
        hogs, is_text = make_random_hogs(rng, [12] * count), rng.random(count) < 0.3
        hogs.histograms[is_text.repeat(12), 2] += HOG_SCALE // 2
        return hogs, np.where(is_text, TEXT, NON_TEXT)

    state_dict = fit_hog_svm("a", [make_labeled_lines(1000)], 0)
    hogs, labels = make_labeled_lines(300)
    assert set(state_dict) == {"a.weights", "a.bias"}
    assert np.mean((HogSvm(state_dict, "a")(hogs) > 0) == (labels == TEXT)) > 0.97


def get_max_candidate_width(image, **options):
    quads = np.array(detect_stages(image, **options)["candidates"]["items"])
    return np.ptp(quads[..., 0], axis=1).max()


def test_variant_option_selects_hough_clustering():
    image = Image.new("RGB", (800, 700), BACKGROUND_COLOR)
    draw_text(image, "HARBOURSTATION", (400, 352), 44)
    pixels = np.array(image)
    pixels[:, 400:, 0] = 230  # red text, which the tuned variant does not link to black text
    published_width, tuned_width = (
        get_max_candidate_width(pixels, method="fastext", variant=variant)
        for variant in ("printed", None)
    )
    assert published_width > 1.5 * tuned_width


def test_variant_option_selects_group_character_width():
    pixels = np.full((700, 800), 255, np.uint8)
    for left in range(100, 500, 100):  # wide L shapes with height < gap < width
        pixels[300:324, left : left + 4] = pixels[320:324, left : left + 60] = 0
    published_width = get_max_candidate_width(pixels, method="fastroke", variant="printed")
    assert published_width == pytest.approx(360, abs=8)
    assert get_max_candidate_width(pixels, method="fastroke") == pytest.approx(60, abs=8)


@pytest.mark.parametrize("method", ["fastext", "fastroke"])
@pytest.mark.parametrize("size", [(1, 1), (200, 300)])
def test_blank_image_has_no_lines(method, size):
    assert not glyphspot.detect(np.zeros(size, np.uint8), method=method, variant="printed")["lines"]


def test_published_margin_defaults_to_13():
    noise = np.random.default_rng(0).integers(100, 140, (200, 200), np.uint8)

    def count_keypoints(**options):
        options |= {"method": "fastext", "max_keypoints": 100_000}
        return detect_stages(noise, **options)["keypoints"]["count"]

    assert count_keypoints(variant="printed") == count_keypoints(margin=13) < count_keypoints()
    assert count_keypoints(variant="printed", margin=10) == count_keypoints()


def create_modified_fastroke(model_directory, modify_weights):
    save_state_dict(
        "fastroke",
        model_directory,
        modify_weights(dict(load_state_dict("fastroke", DEFAULT_MODEL_DIRECTORY))),
    )
    return lambda **options: glyphspot.detect(
        draw_sign()[0], method="fastroke", models=model_directory, **options
    )["lines"]


def test_published_svm_affects_only_published_variant(tmp_path):
    detect_lines = create_modified_fastroke(
        tmp_path, lambda state_dict: state_dict | {"printed.judge.bias": np.array(-99)}
    )
    assert (len(detect_lines()), len(detect_lines(variant="printed"))) == (1, 0)


def test_model_without_published_svm_supports_tuned_variant_and_error_suggests_retraining(tmp_path):
    detect_lines = create_modified_fastroke(
        tmp_path,
        lambda state_dict: {
            key: array for key, array in state_dict.items() if not key.startswith("printed.")
        },
    )
    assert detect_lines() == glyphspot.detect(draw_sign()[0], method="fastroke")["lines"]
    with pytest.raises(ModelError, match=r"variant 'printed'.*--only papers"):
        detect_lines(variant="printed")


def test_invalid_published_svm_is_rejected_at_load_time(tmp_path):
    detect_lines = create_modified_fastroke(
        tmp_path, lambda state_dict: state_dict | {"printed.judge.weights": np.ones(3)}
    )
    with pytest.raises(ModelError, match=r"printed\.judge\.weights"):
        detect_lines()


def test_final_classifier_is_replaceable():
    detector = Fastext(load_state_dict("fastext", DEFAULT_MODEL_DIRECTORY))
    detector.verifier = Verifier(
        detector.verifier.candidate_classifier, lambda _, lines: np.full(len(lines), np.log(3))
    )
    lines = detector.detect(to_rgba(draw_sign()[0]), Options(), Trace())
    assert lines.scores == pytest.approx([0.75])

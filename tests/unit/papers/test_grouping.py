import numpy as np
import pytest

from glyphspot.geometry.collinearity import CollinearityLimits, find_line_continuations
from glyphspot.papers.clusters import Clusters, snap_to_horizontal
from glyphspot.papers.diacritics import attach_diacritics
from glyphspot.papers.direction_voting import cluster_by_votes, neighbours
from glyphspot.papers.horizontal_grouping import (
    cluster_by_similarity,
    find_horizontal_neighbors,
    passes_size_rules,
)
from glyphspot.papers.joining import merge_collinear_lines
from glyphspot.papers.recovery import probe_lines, resegment_lines
from glyphspot.papers.words import split_words
from tests.unit.papers.helpers import RED, make_block_regions, make_rectangle_row


def make_single_line(regions):
    return Clusters.from_regions(regions, np.zeros(len(regions), np.intp), np.zeros(1))


def get_line_bounds(clusters):
    return np.ravel(clusters.line_extents).tolist()


def test_neighbor_pairs_match_equation_5():
    rng = np.random.default_rng(0)
    rectangles = [(x, y, 2, 2) for x, y in (4 * rng.choice(70, (200, 2))).tolist()]
    _, regions = make_block_regions(sorted(set(rectangles)))
    areas = np.exp(rng.uniform(1, 6, len(regions)))
    expected = {
        (i, j)
        for j in range(len(regions))
        for i in range(j)
        if np.hypot(*regions.centroids[:, i] - regions.centroids[:, j])
        < 4 * np.sqrt(areas[[i, j]].max())
        and max(areas[i] / areas[j], areas[j] / areas[i]) < 10
    }
    actual = np.sort(neighbours(regions, areas), axis=0).T.tolist()
    assert len(expected) > 300
    assert sorted(map(tuple, actual)) == sorted(expected)


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, -30, -70])
def test_direction_voting_finds_paragraph_lines_at_any_angle(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    grid = [(18 * along, 30 * across) for across in (-1, 0, 1) for along in range(-4, 5)]
    _, regions = make_block_regions(
        [(round(200 + x * cos - y * sin), round(150 + x * sin + y * cos), 10, 10) for x, y in grid]
    )
    clusters = cluster_by_votes(regions, neighbours(regions, np.full(27, 100.0)))
    assert clusters.line_indices.tolist() == [0] * 9 + [1] * 9 + [2] * 9
    assert np.degrees(clusters.boxes.angles) == pytest.approx([degrees] * 3, abs=2)


def test_direction_voting_splits_line_between_non_neighbors():
    _, regions = make_block_regions(make_rectangle_row(4) + make_rectangle_row(4, left=250))
    clusters = cluster_by_votes(regions, neighbours(regions, np.full(8, 240.0)))
    assert clusters.line_indices.tolist() == [0] * 4 + [1] * 4


def test_size_rules_reject_noise_bars_and_frames():
    _, regions = make_block_regions(
        [(5, 5, 12, 20), (30, 5, 3, 3), (50, 5, 4, 60), (70, 5, 90, 8), (10, 90, 380, 100)]
    )
    assert passes_size_rules(regions, 400, 300).tolist() == [True, False, False, False, False]


def test_horizontal_clusters_split_on_gap_color_height_and_row():
    rectangles = [
        *make_rectangle_row(3),
        *make_rectangle_row(4, left=100),
        (164, 30, 30, 60),
        *make_rectangle_row(2, top=72),
    ]
    _, regions = make_block_regions(rectangles, [0] * 5 + [RED] * 3 + [0] * 2)
    clusters = cluster_by_similarity(regions, find_horizontal_neighbors(regions))
    assert clusters.line_indices.tolist() == [0, 0, 0, 1, 1, 2, 2, 3, 4, 4]


def test_collinear_segments_merge_but_adjacent_row_does_not():
    _, regions = make_block_regions(
        make_rectangle_row(3) + make_rectangle_row(3, left=84) + make_rectangle_row(3, top=72)
    )
    segments = Clusters.from_regions(regions, np.repeat(np.arange(3), 3), np.zeros(3))
    assert (
        merge_collinear_lines(
            segments, CollinearityLimits(1.2, 1.6, min_vertical_overlap=0.7), 25
        ).line_indices.tolist()
        == [0] * 6 + [1] * 3
    )


def test_tall_segment_does_not_merge_two_rows():
    _, regions = make_block_regions(
        [*make_rectangle_row(5), *make_rectangle_row(5, top=73), (102, 50, 12, 43)]
    )
    segments = Clusters.from_regions(regions, np.repeat(np.arange(3), [5, 5, 1]), np.zeros(3))
    assert (
        len(
            find_line_continuations(
                segments.boxes, CollinearityLimits(1.2, 2.2, min_vertical_overlap=0.7)
            ).first
        )
        == 2
    )
    assert (
        len(
            merge_collinear_lines(
                segments, CollinearityLimits(1.2, 2.2, min_vertical_overlap=0.7), 25
            )
        )
        == 3
    )


def test_line_snaps_to_horizontal_only_if_height_barely_grows():
    sloped_rectangles = [(20 + 16 * i, 200 - 3 * i, 12, 20) for i in range(8)]
    _, regions = make_block_regions(make_rectangle_row(4) + sloped_rectangles)
    skewed_clusters = Clusters.from_regions(
        regions, np.repeat([0, 1], [4, 8]), np.array([0.05, -0.185])
    )
    clusters = snap_to_horizontal(skewed_clusters)
    assert clusters.angles.tolist() == [0, -0.185]
    assert clusters.boxes.table[0].tolist() == [50, 60, 60, 20, 0, 0]
    assert clusters.boxes.table[1] == pytest.approx(skewed_clusters.boxes.table[1])


def test_diacritics_of_same_color_attach_to_line():
    dots = [(30, 45, 3, 3), (50, 72, 3, 3), (40, 44, 3, 3), (30, 20, 3, 3)]
    _, regions = make_block_regions(make_rectangle_row(4) + dots, [0] * 6 + [RED, 0])
    clusters = attach_diacritics(
        make_single_line(regions.select(np.arange(4))), regions.select(np.arange(4, 8))
    )
    assert len(clusters.regions) == 6
    assert get_line_bounds(clusters) == [20, 45, 80, 75]


def test_probing_seeds_each_row_of_each_letter_at_midpoint_threshold():
    pyramid, regions = make_block_regions([*make_rectangle_row(3), (300, 50, 12, 20)], [55] * 4)
    seeds, line_indices = probe_lines(pyramid, make_single_line(regions.select(np.arange(2))))
    assert ((seeds["x"] - 20) // 16).tolist() == [0, 1, 2] * 3
    assert seeds["y"].tolist() == [56] * 3 + [60] * 3 + [64] * 3
    assert seeds["threshold"] == pytest.approx(155, abs=1)
    assert not line_indices.any()
    assert not seeds["bright"].any()


def test_resegmentation_adds_missing_letters_but_no_pole_or_distant_block():
    pole, distant_block = (4, 5, 8, 150), (140, 50, 12, 20)
    pyramid, regions = make_block_regions([*make_rectangle_row(6), pole, distant_block])
    clusters = resegment_lines(pyramid, make_single_line(regions.select(np.array([0, 1, 4]))))
    assert sorted(set(clusters.region_extents.left.tolist())) == [
        left for left, *_ in make_rectangle_row(6)
    ]
    assert get_line_bounds(clusters) == [20, 50, 112, 70]


def test_words_split_at_wide_gaps_and_are_padded():
    _, regions = make_block_regions(make_rectangle_row(4) + make_rectangle_row(5, left=96))
    lines = split_words(make_single_line(regions), np.array([0.9]))
    assert lines.word_boxes.table[:, :4] == pytest.approx(
        np.array([[50, 60, 68, 21.6], [134, 60, 84, 21.6]])
    )
    assert lines.word_line_indices.tolist() == [0, 0]

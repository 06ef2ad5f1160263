"""Slow, literal reference implementations of the papers' definitions, to test the C against."""

from fractions import Fraction
from itertools import groupby, product
from math import atan2, tau

from glyphspot.papers.keypoints import KeypointType


def sort_clockwise(offsets):
    return sorted(offsets, key=lambda offset: atan2(offset[0], -offset[1]) % tau)


def make_square_ring(radius):
    offset_range = range(-radius, radius + 1)
    return sort_clockwise(
        (x, y) for x, y in product(offset_range, offset_range) if max(abs(x), abs(y)) == radius
    )


CIRCLES = {
    12: [(x, y) for x, y in make_square_ring(2) if abs(x) != abs(y)],
    16: sort_clockwise(
        offset
        for offset in make_square_ring(2) + make_square_ring(3)
        if 8 <= offset[0] ** 2 + offset[1] ** 2 <= 10
    ),
}
INNER_RING, MIDDLE_RING, OUTER_RING = make_square_ring(1), make_square_ring(2), make_square_ring(3)


def sample_pixels(gray, x, y, offsets):
    return [gray[y + dy][x + dx] for dx, dy in offsets]


def label_pixels(gray, x, y, offsets, margin):
    """Label each pixel darker, brighter or similar: equation 1 of both papers."""
    center = gray[y][x]
    return [
        "d" if value <= center - margin else "b" if value >= center + margin else "s"
        for value in sample_pixels(gray, x, y, offsets)
    ]


def partition_ring(ring):
    """Return the runs of similar pixels and of background pixels, as lists of indices.

    Both are empty unless the background is all darker or all brighter.
    """
    if set(ring) not in ({"s", "d"}, {"s", "b"}):
        return [], []
    start = next(i for i in range(len(ring)) if ring[i] != ring[i - 1])
    order = [(start + i) % len(ring) for i in range(len(ring))]
    runs = [list(run) for _, run in groupby(order, key=ring.__getitem__)]
    similar_runs = [run for run in runs if ring[run[0]] == "s"]
    return similar_runs, [run for run in runs if ring[run[0]] != "s"]


def classify_fastext_keypoint(gray, x, y, margin, circle):
    similar_runs, background_runs = partition_ring(label_pixels(gray, x, y, circle, margin))
    if any(len(run) > len(circle) // 4 for run in similar_runs):
        return None
    half_offsets = {0: 0, 1: 1, 2: 1, 3: 2, -1: -1, -2: -1, -3: -2}
    inner_offsets = [
        (half_offsets[circle[i][0]], half_offsets[circle[i][1]])
        for run in similar_runs
        for i in run
    ]
    if set(label_pixels(gray, x, y, inner_offsets, margin)) != {"s"}:
        return None
    if len(similar_runs) == 1:
        return KeypointType.STROKE_END
    if len(similar_runs) == 2 and max(map(len, background_runs)) >= len(circle) // 2:
        return KeypointType.STROKE_BEND
    return None


def classify_fastroke_keypoint(gray, x, y, margin):
    middle_labels = label_pixels(gray, x, y, MIDDLE_RING, margin)
    similar_runs, background_runs = partition_ring(middle_labels)
    if len(similar_runs) != 1 or len(similar_runs[0]) >= 8:
        return None
    (stroke_run,), (background_run,) = similar_runs, background_runs

    def split_ring(offsets):
        """Return a ring's labels in the background sector, and as a string in the stroke wedge."""
        positions = [Fraction(16 * i, len(offsets)) for i in range(len(offsets))]
        background_mask = [
            (position - background_run[0]) % 16 <= len(background_run) - 1 for position in positions
        ]
        labeled_pixels = list(
            zip(label_pixels(gray, x, y, offsets, margin), background_mask, strict=True)
        )
        wedge = "".join("." if is_background else label for label, is_background in labeled_pixels)
        return {label for label, is_background in labeled_pixels if is_background}, wedge

    _, inner_wedge = split_ring(INNER_RING)
    outer_background, outer_wedge = split_ring(OUTER_RING)
    if outer_background != {middle_labels[background_run[0]]}:
        return None
    if len(stroke_run) > 5:
        return KeypointType.OBTUSE if "ss" in inner_wedge * 2 else None
    if "s" not in inner_wedge + outer_wedge:
        return None
    if len(stroke_run) < 5:
        return KeypointType.ACUTE
    ends = MIDDLE_RING[stroke_run[0]], MIDDLE_RING[stroke_run[-1]]
    is_right_angle = all(dx * dy == 0 or abs(dx) == abs(dy) for dx, dy in ends)
    return KeypointType.RIGHT if is_right_angle else None


def find_keypoints(gray, classify_keypoint, ring, border, margin):
    """Return (x, y, kind, bright, contrast, threshold) after 3x3 NMS, in raster order."""
    candidates = {}
    for y, x in product(range(border, len(gray) - border), range(border, len(gray[0]) - border)):
        if keypoint_type := classify_keypoint(gray, x, y, margin):
            background_values = [
                value
                for value in sample_pixels(gray, x, y, ring)
                if abs(value - gray[y][x]) >= margin
            ]
            is_bright = background_values[0] < gray[y][x]
            contrast = max(abs(value - gray[y][x]) for value in background_values)
            # Equations 2 and 3.
            threshold = max(background_values) + 1 if is_bright else min(background_values) - 1
            candidates[x, y] = (x, y, keypoint_type, is_bright, contrast, threshold)

    def get_rank(x, y):
        return (candidates[x, y][4], -y, -x) if (x, y) in candidates else (0,)

    return [
        keypoint
        for (x, y), keypoint in candidates.items()
        if all(get_rank(x, y) > get_rank(x + dx, y + dy) for dx, dy in INNER_RING)
    ]


def compute_character_stroke_area(gray, pixels, is_bright, keypoint_types, margin, circle):
    """Compute FASText equation 4 for a list of `pixels`. `keypoint_types` is keyed by (x, y)."""
    area, visited, radius = 0, set(), -circle[0][1]
    for x, y in filter(keypoint_types.__contains__, pixels):
        similar_runs, _ = partition_ring(label_pixels(gray, x, y, circle, margin))
        forward_indices = [i for run in similar_runs for i in run]
        if keypoint_types[x, y] == KeypointType.STROKE_BEND:
            area += 3 * len(forward_indices)
            continue
        while forward_indices:
            intensities = sample_pixels(gray, x, y, circle)
            dx, dy = circle[
                (max if is_bright else min)(sorted(forward_indices), key=intensities.__getitem__)
            ]
            x, y = x + dx, y + dy
            is_in_bounds = radius <= x < len(gray[0]) - radius and radius <= y < len(gray) - radius
            if not is_in_bounds or (x, y) not in pixels or (x, y) in visited:
                break
            visited.add((x, y))
            ring = label_pixels(gray, x, y, circle, margin)
            similar_runs, background_runs = partition_ring(ring)
            if len(similar_runs) != 2 or ("d" in ring) != is_bright:
                break
            if not max(map(len, similar_runs)) <= len(circle) // 4 < max(map(len, background_runs)):
                break
            forward_indices = [
                i for run in similar_runs for i in run if circle[i][0] * dx + circle[i][1] * dy >= 0
            ]
            area += 3 * len(forward_indices)
    return area

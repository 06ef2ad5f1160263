"""FASText section 4.1 and figures 5 and 6: the character miss rate of keypoints and regions."""

from collections import Counter

import cv2
import numpy as np

from glyphspot.methods import load_method
from glyphspot.papers.fastext import MARGIN, MIN_REGION_SCORE, PUBLISHED_MARGIN
from glyphspot.papers.keypoints import KEYPOINT_DTYPE, find_stroke_ends_and_bends, limit_keypoints
from glyphspot.papers.method import MAX_KEYPOINTS
from glyphspot.papers.pyramid import build_pyramid
from glyphspot.papers.regions import describe_regions
from tests.benchmarks.experiments.markdown import format_claim, format_section, format_table
from tests.benchmarks.mser import CpuTimer, detect_mser_rectangles, extract_fastext_regions

MIN_CHARACTER_AREA = 20  # in pixels: smaller components of the glyph mask are dots and noise
SCALE_FACTOR = 1.6
HEADER = ["Detector", "Imprecision", "Characters missed", "ms per image"]
PAPER_HEADER = [*HEADER, "Paper: imprecision", "Paper: missed", "Paper: ms"]
PAPER_CHARACTER_COUNT = 5795  # implied by its counts and imprecisions, though its text says 6,393


class DetectionStats(Counter):
    """Totals of detections, characters, missed characters and milliseconds."""

    @property
    def imprecision(self):
        return self["detections"] / self["characters"]

    @property
    def miss_rate(self):
        return self["missed"] / self["characters"]

    def add_image(self, detection_count, is_detected, ms):
        self.update(
            detections=detection_count,
            characters=len(is_detected),
            missed=np.sum(~is_detected),
            ms=ms,
        )

    def format_row(self, label, scenes=None):
        """Return table cells. The time per image is included only if `scenes` is given."""
        return [
            label,
            f"{self.imprecision:.1f}",
            f"{self.miss_rate:.1%}",
            f"{self['ms'] / len(scenes):.1f}" if scenes else "",
        ]


def label_characters(scene):
    """Return the glyph mask's label image, the labels that are characters, and their rectangles."""
    _, label_image, statistics, _ = cv2.connectedComponentsWithStats(scene.glyph_mask)
    labels = 1 + np.flatnonzero(statistics[1:, cv2.CC_STAT_AREA] >= MIN_CHARACTER_AREA)
    return label_image, labels, statistics[labels, :4]


def create_fast_detector(margin):
    def detect_keypoints(pyramid, timer):
        detector, level_keypoints = cv2.FastFeatureDetector_create(margin), []
        for level in range(len(pyramid.levels)):
            with timer.time_stage("FAST"):
                corners = detector.detect(pyramid.get_level(level))
            records = [(*corner.pt, level, 0, 0, corner.response, 0) for corner in corners]
            level_keypoints.append(np.array(records, KEYPOINT_DTYPE))
        return np.concatenate(level_keypoints, dtype=KEYPOINT_DTYPE)

    return detect_keypoints


def create_fastext_detector(margin, circle_size=12):
    def detect_keypoints(pyramid, timer):
        with timer.time_stage("FASText"):
            return find_stroke_ends_and_bends(pyramid, margin, circle_size)

    return detect_keypoints


def evaluate_keypoints(scenes, detect_keypoints, scale_factor=SCALE_FACTOR):
    stats = DetectionStats()
    for scene in scenes:
        pyramid, timer = build_pyramid(scene.pixels, scale_factor), CpuTimer()
        keypoints = limit_keypoints(pyramid, detect_keypoints(pyramid, timer), MAX_KEYPOINTS)
        centers = np.column_stack((keypoints["x"], keypoints["y"])) + 0.5
        x, y = (centers * pyramid.level_scales[keypoints["level"]]).astype(int).T
        label_image, labels, _ = label_characters(scene)
        stats.add_image(len(keypoints), np.isin(labels, label_image[y, x]), timer.total())
    return stats


def format_comparison_table(rows, paper_results):
    """Append `paper_results` to the first rows, and empty cells to the others."""
    paper_rows = [
        (imprecision, f"{miss_count / PAPER_CHARACTER_COUNT:.1%}", ms)
        for imprecision, miss_count, ms in paper_results
    ]
    paper_rows += [("", "", "")] * (len(rows) - len(paper_results))
    return format_table(
        PAPER_HEADER, [[*row, *paper_row] for row, paper_row in zip(rows, paper_rows, strict=True)]
    )


def build_keypoints_section(scenes):
    fast, published, tuned_fast, tuned = (
        evaluate_keypoints(scenes, create_detector(margin))
        for margin in (PUBLISHED_MARGIN, MARGIN)
        for create_detector in (create_fast_detector, create_fastext_detector)
    )
    miss_ratio, speedup = published.miss_rate / fast.miss_rate, tuned_fast["ms"] / tuned["ms"]
    return format_section(
        "Keypoints against FAST (FASText table 1)",
        f"There are {published['characters']:,} characters. A character is missed if no keypoint "
        "lies on it. Imprecision is the number of detections per character. OpenCV's FAST uses "
        "the same pyramid, margin and keypoint limit.",
        format_comparison_table(
            [
                fast.format_row(f"FAST, margin {PUBLISHED_MARGIN}"),
                published.format_row("FASText, printed"),
                tuned_fast.format_row(f"FAST, margin {MARGIN}", scenes),
                tuned.format_row("FASText, tuned", scenes),
            ],
            [(105.1, 328, 29.6), (99.1, 111, 24.8)],
        ),
        [
            format_claim(
                "FASText misses a third as many characters.",
                miss_ratio <= 1 / 3,
                f"{miss_ratio:.2f} times as many",
            ),
            format_claim("It is 20% faster.", speedup >= 1.2, f"{speedup:.1f} times as fast"),
        ],
    )


def match_characters(character_rectangles, region_rectangles):
    """Return whether each character's rectangle has an IoU above 0.6 with a region's."""
    a, b = character_rectangles[:, None], region_rectangles[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    intersections = np.maximum(ends - np.maximum(a[..., :2], b[..., :2]), 0).prod(axis=2)
    unions = a[..., 2:].prod(axis=2) + b[..., 2:].prod(axis=2) - intersections
    return (intersections > 0.6 * unions).any(axis=1)


def evaluate_mser(scenes):
    stats = DetectionStats()
    for scene in scenes:
        rectangles = detect_mser_rectangles(scene.pixels, timer := CpuTimer())
        is_detected = match_characters(label_characters(scene)[2], rectangles)
        stats.add_image(len(rectangles), is_detected, timer.total())
    return stats


def evaluate_regions(scenes, margin):
    """Return the statistics of all FASText regions, and of those that its classifier accepts."""
    all_stats, accepted_stats = DetectionStats(), DetectionStats()
    classify_regions = load_method("fastext").classify_regions
    for scene in scenes:
        character_rectangles, timer = label_characters(scene)[2], CpuTimer()
        _, masks, features, _ = extract_fastext_regions(scene.pixels, timer, margin)
        left, top, right, bottom = describe_regions(masks).get_bounds()
        rectangles = np.column_stack((left, top, right - left, bottom - top))
        is_detected = match_characters(character_rectangles, rectangles)
        all_stats.add_image(len(masks), is_detected, timer.total() - timer["features"])
        with timer.time_stage("classifier"):
            is_accepted = classify_regions(features) > MIN_REGION_SCORE
        is_detected = match_characters(character_rectangles, rectangles[is_accepted])
        accepted_stats.add_image(is_accepted.sum(), is_detected, timer.total())
    return all_stats, accepted_stats


def build_regions_section(scenes):
    mser = evaluate_mser(scenes)
    published, published_accepted = evaluate_regions(scenes, PUBLISHED_MARGIN)
    tuned, tuned_accepted = evaluate_regions(scenes, MARGIN)
    reduction_factor, accepted_reduction_factor = (
        mser.imprecision / stats.imprecision for stats in (published, published_accepted)
    )
    speedup, miss_ratio = mser["ms"] / tuned["ms"], published.miss_rate / mser.miss_rate
    rows = [
        mser.format_row("MSER", scenes),
        published.format_row("FASText, printed"),
        published_accepted.format_row("FASText and AdaBoost, printed"),
        tuned.format_row("FASText, tuned", scenes),
        tuned_accepted.format_row("FASText and AdaBoost, tuned", scenes),
    ]
    return format_section(
        "Regions against MSER (FASText table 2)",
        "A character is missed if no region's bounding box has an IoU above 0.6 with its own. MSER "
        "is OpenCV's at its default settings, which drop regions under 60 pixels. The paper's MSER "
        "gives far more regions. Our FASText drops tiny regions during the flood fill, and blurred "
        "ones on the coarse pyramid levels.",
        format_comparison_table(rows, [(69.4, 1128, 328), (37.2, 857, 82), (10.8, 1240, 122)]),
        [
            format_claim(
                "FASText gives half as many regions.",
                reduction_factor >= 2,
                f"{1 / reduction_factor:.2f} times as many",
            ),
            format_claim(
                "It misses a quarter fewer characters.",
                miss_ratio <= 0.75,
                f"{miss_ratio:.2f} times as many",
            ),
            format_claim("It is 4 times as fast.", speedup >= 4, f"{speedup:.1f} times"),
            format_claim(
                "The classifier leaves a seventh of MSER's regions.",
                accepted_reduction_factor >= 7,
                f"{1 / accepted_reduction_factor:.2f} times as many",
            ),
        ],
    )


def check_tradeoff(stats_by_value):
    """Return whether a sweep ends with fewer detections and more misses, and its miss rates."""
    first, *_, last = stats_by_value.values()
    is_reproduced = first.imprecision > last.imprecision and first.miss_rate < last.miss_rate
    return is_reproduced, f"from {first.miss_rate:.1%} to {last.miss_rate:.1%} missed"


def build_sweeps_section(scenes):
    margins, scale_factors = (5, 10, 13, 20, 30, 45), (1.2, 1.4, 1.6, 2.0, 2.5)
    circle_12, circle_16 = (
        {
            margin: evaluate_keypoints(scenes, create_fastext_detector(margin, circle_size))
            for margin in margins
        }
        for circle_size in (12, 16)
    )
    published, tuned = (
        {
            factor: evaluate_keypoints(scenes, create_fastext_detector(margin), factor)
            for factor in scale_factors
        }
        for margin in (PUBLISHED_MARGIN, MARGIN)
    )
    margin_rows = [
        [*circle_12[margin].format_row(margin)[:3], *circle_16[margin].format_row(margin)[1:3]]
        for margin in margins
    ]
    factor_rows = [
        [*published[factor].format_row(factor)[:3], *tuned[factor].format_row(factor, scenes)[1:]]
        for factor in scale_factors
    ]
    better_count = sum(
        circle_12[margin].miss_rate < circle_16[margin].miss_rate for margin in margins
    )
    return format_section(
        "Margin, circle size and scale factor (FASText figures 5 and 6)",
        "Keypoints are evaluated as for table 1, with a circle size of 12 and a scale factor of "
        f"{SCALE_FACTOR} unless stated otherwise.",
        format_table(
            [
                "Margin",
                "Circle 12: imprecision",
                "Circle 12: missed",
                "Circle 16: imprecision",
                "Circle 16: missed",
            ],
            margin_rows,
        ),
        format_table(
            [
                "Scale factor",
                "Printed: imprecision",
                "Printed: missed",
                "Tuned: imprecision",
                "Tuned: missed",
                "Tuned: ms per image",
            ],
            factor_rows,
        ),
        [
            format_claim(
                "A higher margin trades recall for fewer detections.", *check_tradeoff(circle_12)
            ),
            format_claim("So does a higher scale factor.", *check_tradeoff(published)),
            format_claim(
                "A circle of 12 misses fewer than one of 16.",
                better_count == len(margins),
                f"at {better_count} of {len(margins)} margins",
            ),
        ],
    )

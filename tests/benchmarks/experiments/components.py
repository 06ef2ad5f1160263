"""FASTroke tables I, II, IV and V: its components against MSER's, scored by its equation 5."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from glyphspot.core.options import Options
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.methods import load_method
from glyphspot.papers.duplicates import suppress_duplicates
from glyphspot.papers.fastroke import MARGIN, extract_components
from glyphspot.papers.group_clustering import passes_equation_4
from glyphspot.papers.horizontal_grouping import passes_size_rules
from glyphspot.papers.keypoints import limit_keypoints
from glyphspot.papers.method import MAX_KEYPOINTS
from glyphspot.papers.pyramid import get_working_scale
from glyphspot.papers.regions import Regions, describe_regions
from glyphspot_server.annotations import load_annotations
from tests.benchmarks.experiments.markdown import format_claim, format_section, format_table
from tests.benchmarks.mser import CpuTimer, detect_mser_rectangles, load_downscaled_image


class ComponentMetrics(NamedTuple):
    recall: float
    precision: float
    repetition: float
    components_per_image: float


SIZE_RULES = {"printed": passes_equation_4, "tuned": passes_size_rules}
# The fields of ComponentMetrics, by dataset, extractor and size rules.
PAPER_METRICS = {
    "born-digital": {
        ("MSER", "none"): (0.677, 0.316, 0.540, 503),
        ("FASTroke", "none"): (0.874, 0.378, 0.106, 364),
        ("MSER", "printed"): (0.570, 0.374, 0.488, 358),
        ("FASTroke", "printed"): (0.710, 0.386, 0.123, 191),
    },
    "icdar2013": {
        ("MSER", "none"): (0.753, 0.273, 0.406, 2153),
        ("FASTroke", "none"): (0.877, 0.217, 0.072, 922),
        ("MSER", "printed"): (0.719, 0.319, 0.434, 1623),
        ("FASTroke", "printed"): (0.818, 0.298, 0.096, 468),
    },
}


def extract_fastroke_components(image, timer):
    with timer.time_stage("FASTroke"):
        pyramid, keypoints = load_method("fastroke").find_keypoints(image, Options())
        keypoints = limit_keypoints(pyramid, keypoints, MAX_KEYPOINTS)
        masks = extract_components(pyramid, keypoints, MARGIN)
    return describe_regions(masks)


def extract_mser_components(image, timer):
    left, top, width, height = detect_mser_rectangles(image, timer).T.astype(float)
    corners = np.array([[1, 1, 1, 0, 0, 0, 0, 1], [0, 1, 1, 1, 1, 0, 0, 0]])[..., None]
    points = np.array([left, top])[:, None] + corners * np.array([width, height])[:, None]
    return Regions(points.mean(axis=1), points, np.zeros((3, len(left))), np.zeros(len(left), bool))


EXTRACTORS = {"MSER": extract_mser_components, "FASTroke": extract_fastroke_components}


def count_equation_5_terms(components, labels, shape):
    """Return the terms for one image. `labels` is (n, 4): left, top, right and bottom."""
    boxes = np.column_stack(components.get_bounds())
    starts = np.maximum(boxes[:, None, :2], labels[:, :2])
    ends = np.minimum(boxes[:, None, 2:], labels[:, 2:])
    intersections = np.maximum(ends - starts, 0).prod(axis=2)
    sizes = boxes[:, 2:] - boxes[:, :2]
    is_inside = intersections >= 0.8 * sizes.prod(axis=1, keepdims=True)
    is_positive = is_inside & (sizes[:, 1:] >= 0.6 * (labels[:, 3] - labels[:, 1]))

    label_mask, component_mask = np.zeros((2, *shape), bool)
    for mask, bounds in (label_mask, labels), (component_mask, boxes[is_inside.any(axis=1)]):
        for left, top, right, bottom in bounds.round().clip(0).astype(int).tolist():
            mask[top:bottom, left:right] = True
    return Counter(
        label_area=label_mask.sum(),
        covered_area=(label_mask & component_mask).sum(),
        component_count=len(boxes),
        positive_count=is_positive.any(axis=1).sum(),
        unique_count=len(suppress_duplicates(components, np.zeros(len(boxes)))),
    )


def evaluate_components(directory):
    """Return ComponentMetrics by (extractor, size rules), and the extractors' timer."""
    totals, timer, annotations = defaultdict(Counter), CpuTimer(), load_annotations(directory)
    for annotation in annotations:
        image, scale = load_downscaled_image(annotation.path)
        full_region = Rectangle(0, 0, *image.shape[1::-1])
        working_scale = get_working_scale(full_region.width, full_region.height)
        image = ArraySource(image).read(full_region, working_scale)
        quads = annotation.quads[~annotation.ignored] * scale * working_scale
        labels, shape = np.hstack((quads.min(axis=1), quads.max(axis=1))), image.shape[:2]
        for name, extractor in EXTRACTORS.items():
            components = extractor(image, timer)
            totals[name, "none"].update(count_equation_5_terms(components, labels, shape))
            for variant, check_sizes in SIZE_RULES.items():
                indices = np.flatnonzero(check_sizes(components, *shape[::-1]))
                terms = count_equation_5_terms(components.select(indices), labels, shape)
                totals[name, variant].update(terms)
    metrics = {
        key: ComponentMetrics(
            terms["covered_area"] / terms["label_area"],
            terms["positive_count"] / terms["component_count"],
            1 - terms["unique_count"] / terms["component_count"],
            terms["component_count"] / len(annotations),
        )
        for key, terms in totals.items()
    }
    return metrics, timer


def build_claims(dataset, metrics, timer):
    fastroke, mser = metrics["FASTroke", "none"], metrics["MSER", "none"]
    component_count = fastroke.components_per_image
    filtered_count = metrics["FASTroke", "printed"].components_per_image
    speedup = timer["MSER"] / timer["FASTroke"]
    return [
        format_claim(
            f"{dataset}: FASTroke's recall is 0.1 above MSER's.",
            fastroke.recall >= mser.recall + 0.1,
            f"{fastroke.recall - mser.recall:+.2f}",
        ),
        format_claim(
            f"{dataset}: it gives half as many components.",
            component_count <= 0.5 * mser.components_per_image,
            f"{component_count / mser.components_per_image:.2f} times as many",
        ),
        format_claim(
            f"{dataset}: it repeats a fifth as often.",
            fastroke.repetition <= 0.2 * mser.repetition,
            f"{fastroke.repetition / mser.repetition:.2f} times as often",
        ),
        format_claim(f"{dataset}: it is twice as fast.", speedup >= 2, f"{speedup:.1f} times"),
        format_claim(
            f"{dataset}: the size rules remove a third.",
            filtered_count <= 2 / 3 * component_count,
            f"they remove {1 - filtered_count / component_count:.0%}",
        ),
    ]


def build_section(data_directory):
    rows, claims = [], []
    for dataset, paper_metrics in PAPER_METRICS.items():
        metrics, timer = evaluate_components(data_directory / dataset / "val")
        claims += build_claims(dataset, metrics, timer)
        for key, paper_values in paper_metrics.items():
            columns = zip(metrics[key], paper_values, (2, 2, 2, 0), strict=True)
            cells = [
                f"{value:.{decimals}f} ({paper_value:.{decimals}f})"
                for value, paper_value, decimals in columns
            ]
            rows.append([dataset, *key, *cells])
        for name in EXTRACTORS:
            *fractions, component_count = metrics[name, "tuned"]
            cells = [f"{fraction:.2f}" for fraction in fractions]
            rows.append([dataset, name, "tuned", *cells, f"{component_count:.0f}"])
    metric_headers = ["Recall", "Precision", "Repetition", "Components"]
    return format_section(
        "Components against MSER (FASTroke tables I, II, IV and V)",
        "Measured on the `val` splits, at no more than 960 pixels per side and with small images "
        "upscaled. The paper's values are in parentheses. MSER has OpenCV's default area limit of "
        "14,400 pixels, so it misses the largest letters. Recall is the fraction of the labelled "
        "area covered by components that lie 80% inside a label. A repetition is a component whose "
        "box has an IoU above 0.6 with an earlier one. In both variants FASTroke searches a "
        "pyramid and drops tiny regions during the flood fill, so here they differ only in their "
        "size rules.",
        format_table(["Dataset", "Extractor", "Size rules", *metric_headers], rows),
        claims,
    )

"""FASText figures 7 and 9: the run time of the Character Stroke Area and its effect on accuracy."""

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from glyphspot.papers.fastext import MARGIN, PUBLISHED_MARGIN
from glyphspot.papers.masks import AREA
from glyphspot.papers.region_classifier import RegionClassifier
from glyphspot.papers.region_features import RegionFeatures, compute_character_stroke_area
from glyphspot.papers.regions import describe_regions
from glyphspot_server.training.papers.gentle_boost import fit_region_classifier
from glyphspot_server.training.papers.samples import AMBIGUOUS, TEXT, Sample, label_regions
from tests.benchmarks.experiments.markdown import (
    VARIANTS,
    format_claim,
    format_section,
    format_table,
)
from tests.benchmarks.mser import CpuTimer, extract_fastext_regions

STROKE_TRACING, DISTANCE_TRANSFORM, NO_FEATURE = "Stroke tracing", "Distance transform", "None"


def compute_stroke_area_from_distances(masks, timer):
    """Compute the original feature: the stroke width summed along a distance transform's ridges."""
    areas, kernel = [], np.ones((3, 3), np.uint8)
    for *_, first_run, run_count, _, left, top, right, bottom in masks.table.tolist():
        mask = np.zeros((bottom - top + 2, right - left + 2), np.uint8)
        for y, start, end in masks.runs[first_run : first_run + run_count].tolist():
            mask[y - top + 1, start - left + 1 : end - left + 1] = 1
        with timer.time_stage(DISTANCE_TRANSFORM):
            distances = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
            ridges = ((distances == cv2.dilate(distances, kernel)) * mask).astype(np.float32)
            # A ridge more than one pixel wide would count its stroke twice.
            ridge_counts = np.maximum(cv2.boxFilter(ridges, -1, (3, 3), normalize=False), 3)
            areas.append(np.sum(6 * distances * ridges / ridge_counts))
    return np.array(areas)


def collect_features(scenes, timer, margin):
    """Return the shape features (3, n), the stroke area ratios by estimator, and labels (n,)."""
    batches = []
    for scene in scenes:
        keypoints, masks, features, _ = extract_fastext_regions(scene.pixels, CpuTimer(), margin)
        with timer.time_stage(STROKE_TRACING):
            compute_character_stroke_area(masks, keypoints, margin)
        sample = Sample(scene.pixels, scene.labels.lines, scene.labels.ignored)
        labels = label_regions(describe_regions(masks).to_boxes(), sample)
        distance_ratios = compute_stroke_area_from_distances(masks, timer) / masks.table[:, AREA]
        batches.append((*features, distance_ratios, labels))
    *shape_features, traced_ratios, distance_ratios, labels = np.hstack(batches)
    ratios_by_estimator = {
        STROKE_TRACING: traced_ratios,
        DISTANCE_TRANSFORM: distance_ratios,
        NO_FEATURE: 0 * traced_ratios,
    }
    return np.array(shape_features), ratios_by_estimator, labels


def evaluate_estimators(scenes, timer, margin):
    """Return the AUC and the false positive rate at 90% recall by estimator, and all labels."""
    shape_features, ratios_by_estimator, labels = collect_features(scenes, timer, margin)
    is_labeled, is_text = labels != AMBIGUOUS, labels == TEXT
    is_first_half = np.arange(len(labels)) < len(labels) // 2
    train_mask, test_mask = is_labeled & is_first_half, is_labeled & ~is_first_half
    aucs, fprs = {}, {}
    for estimator, ratios in ratios_by_estimator.items():
        features = np.vstack((shape_features, ratios))
        classifier = RegionClassifier(
            fit_region_classifier(RegionFeatures(*features[:, train_mask]), is_text[train_mask])
        )
        scores = classifier(RegionFeatures(*features[:, test_mask]))
        false_positive_rates, true_positive_rates, _ = roc_curve(is_text[test_mask], scores)
        aucs[estimator] = roc_auc_score(is_text[test_mask], scores)
        fprs[estimator] = np.interp(0.9, true_positive_rates, false_positive_rates)
    return aucs, fprs, labels


def build_section(scenes):
    aucs, fprs, labels = evaluate_estimators(scenes, CpuTimer(), PUBLISHED_MARGIN)
    tuned_aucs, tuned_fprs, tuned_labels = evaluate_estimators(scenes, timer := CpuTimer(), MARGIN)
    rows = [
        [
            estimator,
            *(f"{aucs[estimator]:.3f}", f"{fprs[estimator]:.1%}"),
            *(f"{tuned_aucs[estimator]:.3f}", f"{tuned_fprs[estimator]:.1%}"),
            f"{1000 * timer[estimator] / len(tuned_labels):.1f}",
        ]
        for estimator in aucs
    ]
    speedup = timer[DISTANCE_TRANSFORM] / timer[STROKE_TRACING]
    auc_gain = aucs[STROKE_TRACING] - aucs[NO_FEATURE]
    auc_loss = aucs[DISTANCE_TRANSFORM] - aucs[STROKE_TRACING]
    metric_headers = [
        f"{variant.title()}: {metric}" for variant in VARIANTS for metric in ("AUC", "FPR")
    ]
    return format_section(
        "The Character Stroke Area (FASText figures 7 and 9)",
        "A classifier is fitted on half of the scenes' labelled regions "
        f"({np.sum(labels != AMBIGUOUS):,} in total, in the printed variant) and tested on the "
        "rest. AUC is the area under the ROC curve, and FPR the false positive rate at 90% recall. "
        "Stroke tracing is the paper's estimate from keypoints. The distance transform is "
        "OpenCV's, called from Python for each region, and its time includes those calls. The "
        "paper's times are 15 and 895 µs.",
        format_table(["Stroke area", *metric_headers, "Tuned: µs per region"], rows),
        [
            format_claim(
                "Stroke tracing is almost 60 times as fast.",
                speedup >= 895 / 15,
                f"{speedup:.0f} times",
            ),
            format_claim(
                "It costs almost no accuracy.",
                auc_loss < 0.01,
                f"the AUC changes by {-auc_loss:+.3f}",
            ),
            format_claim(
                "The feature matters to the classifier.",
                auc_gain >= 0.01,
                f"it adds {auc_gain:.3f} to the AUC",
            ),
        ],
    )

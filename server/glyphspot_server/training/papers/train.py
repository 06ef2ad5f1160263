"""Fits the papers' classifiers in pipeline order, each on the output of the preceding stages."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from glyphspot.arrays import BoolArray, UInt8Array
from glyphspot.core.options import Options
from glyphspot.core.trace import Trace
from glyphspot.kernels.resampling import build_octaves
from glyphspot.model_io import StateDict, save_state_dict
from glyphspot.papers.clusters import Proposal
from glyphspot.papers.fastext import MARGIN, Fastext, segment
from glyphspot.papers.fastroke import PUBLISHED_CANDIDATE_PREFIX, PUBLISHED_FINAL_PREFIX, Fastroke
from glyphspot.papers.hog import compute_line_hogs
from glyphspot.papers.hog_svm import HogSvm
from glyphspot.papers.keypoints import find_stroke_ends_and_bends, limit_keypoints
from glyphspot.papers.line_classifier import LineClassifier
from glyphspot.papers.method import CANDIDATE_PREFIX, FINAL_PREFIX, MAX_KEYPOINTS, PaperDetector
from glyphspot.papers.pyramid import build_pyramid
from glyphspot.papers.region_features import RegionFeatures, measure_regions
from glyphspot.papers.regions import describe_regions
from glyphspot.papers.verification import LineScorer, create_hog_scorer, refine_candidates

from ..datasets import Example
from .gentle_boost import fit_region_classifier
from .line_classifier import (
    LabeledLines,
    create_placeholder_classifier,
    fit_hog_svm,
    fit_line_classifier,
)
from .samples import (
    AMBIGUOUS,
    FASTEXT_SCENES,
    FASTROKE_SCENES,
    PUBLISHED_FASTROKE_SCENES,
    TEXT,
    Sample,
    SampleLoader,
    create_photo_loaders,
    create_scene_loaders,
    label_lines,
    label_regions,
)

CANDIDATE_TEMPLATE_COUNT, FINAL_TEMPLATE_COUNT = 64, 256
MAX_TEXT_REGIONS_PER_IMAGE = 10
MIN_CANDIDATE_LOG_ODDS = -4.0  # lower than in detection, to give the final classifier negatives
PUBLISHED_SAMPLE_STRIDE = 5  # a `HogSvm` has only 193 parameters, so it needs fewer images


class TrainingSource(NamedTuple):
    """Images, and the detectors that propose candidate lines in them."""

    loaders: Sequence[SampleLoader]
    detectors: Sequence[PaperDetector]
    options: Options = Options()


def train_papers(examples: Sequence[Example], output_directory: Path, seed: int = 0) -> None:
    """Write fastext.npz and fastroke.npz to `output_directory`."""
    train_examples = [example for example in examples if not example.held_out]
    photo_loaders = create_photo_loaders(train_examples)
    features, is_text = collect_labeled_regions(_load_samples(photo_loaders, "regions"))
    region_weights = fit_region_classifier(features, is_text)
    fastext = Fastext({**region_weights, **_create_placeholder_verifier()})
    fastroke = Fastroke(_create_placeholder_verifier())
    for name, detector, scene_counts, extra_weights in (
        ("fastext", fastext, FASTEXT_SCENES, region_weights),
        ("fastroke", fastroke, FASTROKE_SCENES, fit_published_verifier(train_examples, seed)),
    ):
        # The two detectors produce different false positives, so each also trains on the other's.
        sources = [
            TrainingSource(photo_loaders, [fastext, fastroke]),
            TrainingSource(create_scene_loaders(train_examples, scene_counts, seed), [detector]),
        ]
        save_state_dict(name, output_directory, {**extra_weights, **fit_verifier(sources, seed)})


def collect_labeled_regions(samples: Iterable[Sample]) -> tuple[RegionFeatures, BoolArray]:
    """Return FASText's features of the n unambiguous regions, and (n,) whether each is text."""
    batches = []
    for sample in samples:
        pyramid = build_pyramid(sample.tile, Options().scale_factor)
        keypoints = limit_keypoints(
            pyramid, find_stroke_ends_and_bends(pyramid, MARGIN), MAX_KEYPOINTS
        )
        masks = segment(pyramid, keypoints)
        features, _ = measure_regions(masks, keypoints, MARGIN)
        labels = label_regions(describe_regions(masks).to_boxes(), sample)
        # Without this cap, the many thin letters of small text would outweigh large signs.
        text_indices = np.random.default_rng(0).permutation(np.flatnonzero(labels == TEXT))
        labels[text_indices[MAX_TEXT_REGIONS_PER_IMAGE:]] = AMBIGUOUS
        batches.append((np.column_stack(features), labels))
    feature_matrix, labels = map(np.concatenate, zip(*batches, strict=True))
    is_labeled = labels != AMBIGUOUS
    return RegionFeatures(*feature_matrix[is_labeled].T), labels[is_labeled] == TEXT


def fit_verifier(sources: Sequence[TrainingSource], seed: int) -> StateDict:
    """Return the state dict of a detector's candidate classifier and final classifier."""
    candidate_weights = fit_line_classifier(
        CANDIDATE_PREFIX, _collect_labeled_lines(sources), CANDIDATE_TEMPLATE_COUNT, seed
    )
    scorer = create_hog_scorer(LineClassifier(candidate_weights, CANDIDATE_PREFIX))
    lines = _collect_labeled_lines(sources, scorer)
    return {
        **candidate_weights,
        **fit_line_classifier(FINAL_PREFIX, lines, FINAL_TEMPLATE_COUNT, seed),
    }


def fit_published_verifier(examples: Sequence[Example], seed: int) -> StateDict:
    """Fit the two SVMs of FASTroke as published, which depend on no other weights."""
    stride = PUBLISHED_SAMPLE_STRIDE
    loaders = create_photo_loaders(examples)[::stride]
    loaders += create_scene_loaders(examples[::stride], PUBLISHED_FASTROKE_SCENES, seed)
    detector = Fastroke(_create_placeholder_verifier())
    sources = [TrainingSource(loaders, [detector], Options(variant="printed"))]
    candidate_weights = fit_hog_svm(
        PUBLISHED_CANDIDATE_PREFIX, _collect_labeled_lines(sources), seed
    )
    scorer = create_hog_scorer(HogSvm(candidate_weights, PUBLISHED_CANDIDATE_PREFIX))
    lines = _collect_labeled_lines(sources, scorer)
    return {**candidate_weights, **fit_hog_svm(PUBLISHED_FINAL_PREFIX, lines, seed)}


def propose_candidates(tile: UInt8Array, detector: PaperDetector, options: Options) -> Proposal:
    pyramid, keypoints = detector.find_keypoints(tile, options)
    keypoints = limit_keypoints(pyramid, keypoints, MAX_KEYPOINTS)
    return detector.propose_lines(pyramid, keypoints, options, Trace())


def _create_placeholder_verifier() -> StateDict:
    return {
        **create_placeholder_classifier(CANDIDATE_PREFIX),
        **create_placeholder_classifier(FINAL_PREFIX),
    }


def _collect_labeled_lines(
    sources: Sequence[TrainingSource], candidate_classifier: LineScorer | None = None
) -> list[LabeledLines]:
    """Return the candidates' HOGs and labels or, with a classifier, those of the refined lines."""
    batches = []
    for loaders, detectors, options in sources:
        for sample in _load_samples(loaders, "lines" if candidate_classifier else "candidates"):
            octaves = build_octaves(sample.tile)
            for detector in detectors:
                proposal = propose_candidates(sample.tile, detector, options)
                clusters = proposal.clusters
                if candidate_classifier:
                    clusters = refine_candidates(
                        proposal, octaves, candidate_classifier, MIN_CANDIDATE_LOG_ODDS
                    )
                hogs = compute_line_hogs(octaves, clusters.boxes, clusters.is_bright)
                batches.append((hogs, label_lines(clusters.boxes, sample)))
    return batches


def _load_samples(loaders: Sequence[SampleLoader], description: str) -> Iterable[Sample]:
    return (load() for load in tqdm(loaders, description, unit="image", disable=None))

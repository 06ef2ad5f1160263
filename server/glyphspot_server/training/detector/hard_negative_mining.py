"""Hard negative mining: running the proposal network on its own training images."""

import random
from functools import partial

from glyphspot.detection.cnn.candidates import group_cells
from glyphspot.detection.cnn.config import PostprocessConfig
from glyphspot.detection.cnn.proposals import predict_cells
from glyphspot.geometry.shapes import TextBoxes
from glyphspot.geometry.transforms import Rectangle
from glyphspot.image.source import ArraySource
from glyphspot.kernels.network import Network
from glyphspot.kernels.resampling import build_octaves

from ..networks.data_parallel import create_fork_pool
from .dataset_cache import PAGES, SCENES, Datasets
from .label_assignment import assign_labels
from .sampling import HardExamples, MinedCandidates

_MAX_IMAGES_PER_DATASET = 1200
_MAX_PIXELS = 1_000_000

_worker_state: tuple[Network, Datasets]  # inherited by the forked workers


def mine_candidates(
    proposal_network: Network,
    datasets: Datasets,
    seed: str,
    hard_examples: HardExamples,
    job_count: int | None = None,
) -> None:
    """Update `hard_examples`. Each call samples new scales, which exposes new false positives."""
    global _worker_state
    _worker_state, rng = (proposal_network, datasets), random.Random(seed)
    keys = [
        (name, index)
        for name, images in datasets.items()
        for index in rng.sample(range(len(images)), min(len(images), _MAX_IMAGES_PER_DATASET))
    ]
    with create_fork_pool(job_count) as pool:
        for key, candidates in zip(
            keys, pool.imap(partial(_mine_image, seed), keys, 16), strict=True
        ):
            previous_negatives = [hard_examples[key].negatives] if key in hard_examples else []
            hard_examples[key] = MinedCandidates(
                candidates.positives,
                TextBoxes.concatenate([*previous_negatives, candidates.negatives]),
            )


def _mine_image(seed: str, key: tuple[str, int]) -> MinedCandidates:
    (proposal_network, datasets), (name, index) = _worker_state, key
    source, labels = ArraySource(datasets[name][index].pixels), datasets[name][index].labels
    max_scale = min(2.5, (_MAX_PIXELS / (source.width * source.height)) ** 0.5)
    scale = max_scale * random.Random(f"{seed} {key}").uniform(0.5, 1)
    if name in (SCENES, PAGES):
        scale = 1.0
    pixels = source.read(Rectangle(0, 0, source.width, source.height), scale)
    cells = predict_cells(proposal_network, build_octaves(pixels), PostprocessConfig())
    boxes = group_cells(cells, PostprocessConfig()).boxes.to_image_coordinates(0, 0, scale)
    is_positive, is_valid = assign_labels(boxes, labels)
    return MinedCandidates(boxes[is_positive], boxes[is_valid & ~is_positive])

"""Fine-tuning the detector: the proposal network, then the refinement network on its output."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from glyphspot.arrays import FloatArray, UInt8Array
from glyphspot.geometry.transforms import Rectangle
from glyphspot.kernels.layers import deserialize_layers
from glyphspot.kernels.network import Network
from glyphspot.model_io import StateDict

from ..config import RunConfig
from ..datasets import Example
from ..detector import dataset_cache, proposal_task, refinement_task
from ..detector.dataset_cache import SCENES, SINGLE_GLYPHS, Datasets, TrainingImage
from ..detector.hard_negative_mining import mine_candidates
from ..detector.sampling import HardExamples, ImageSampler
from ..detector.train import PROPOSAL_CONFIG, REFINEMENT_CONFIG
from ..labels import Labels
from ..networks.distillation import Distillation
from ..networks.trainer import BatchSampler, Trainer, TrainingConfig

STEP_COUNT = 400
_LR_MULTIPLIER = 0.08  # relative to a full run; higher adapts faster and forgets more
_BATCH_FRACTION = 0.5
_SYNTHETIC_FRACTION = 0.08  # of a full run's synthetic image count
# Larger images are downscaled, but not so far that their small lines fall below this height.
_MAX_PIXELS, _MIN_LINE_HEIGHT = 1_500_000, 24
_NETWORKS = (
    (PROPOSAL_CONFIG, proposal_task.sample_batch, proposal_task.compute_distillation_loss),
    (REFINEMENT_CONFIG, refinement_task.sample_batch, refinement_task.compute_distillation_loss),
)

BatchFunction = Callable[[ImageSampler, random.Random, float], tuple[UInt8Array, FloatArray]]


def write_dataset_caches(
    examples: Sequence[Example], work_directory: Path, config: RunConfig
) -> None:
    fraction = _SYNTHETIC_FRACTION * min(config.step_multiplier, 1)
    synthetic_data = {
        "scenes": dataset_cache.generate_scenes(
            [], dataset_cache.iterate_seeds(SCENES, config.seed, fraction), config.job_count
        ),
        "marks": dataset_cache.generate_single_glyphs(
            dataset_cache.iterate_seeds(SINGLE_GLYPHS, config.seed, fraction)
        ),
    }
    dataset_cache.write_dataset_cache(
        {"real": load_downscaled_images(examples)}, work_directory / "user"
    )
    dataset_cache.write_dataset_cache(synthetic_data, work_directory / "synthetic")


def fine_tune_detector(
    initial_weights: StateDict, work_directory: Path, config: RunConfig
) -> StateDict:
    """Keep the score and post-processing configuration, which would overfit to a single domain."""
    user_data, synthetic_data = (
        dataset_cache.open_dataset_cache(work_directory / name) for name in ("user", "synthetic")
    )
    state_dict, step_count = dict(initial_weights), math.ceil(STEP_COUNT * config.step_multiplier)
    for network_config, sample_batch, compute_distillation_loss in _NETWORKS:
        sample_user_batch, sample_synthetic_batch = (
            _create_batch_sampler(
                sample_batch, datasets, _load_network(PROPOSAL_CONFIG, state_dict), config
            )
            for datasets in (user_data, synthetic_data)
        )
        layers = deserialize_layers(initial_weights, network_config.name)
        full_run_steps = round(step_count / _LR_MULTIPLIER)
        trainer = Trainer(
            replace(network_config, layers=layers, full_run_steps=full_run_steps, progress_row=0),
            work_directory,
            config.seed,
        )
        if not trainer.step:
            trainer.load_pretrained(initial_weights, sample_synthetic_batch)
        trainer.train_until(
            sample_user_batch,
            step_count,
            step_count,
            distillation=Distillation(
                _load_network(network_config, initial_weights),
                sample_synthetic_batch,
                compute_distillation_loss,
            ),
        )
        state_dict |= trainer.network.quantize(network_config.name)
    return state_dict


def _load_network(network_config: TrainingConfig, state_dict: StateDict) -> Network:
    return Network(
        deserialize_layers(state_dict, network_config.name), state_dict, network_config.name
    )


def _create_batch_sampler(
    sample_batch: BatchFunction, datasets: Datasets, proposal_network: Network, config: RunConfig
) -> BatchSampler:
    """Return a batch sampler that oversamples the candidates of `proposal_network`."""
    hard_examples = HardExamples()
    mine_candidates(proposal_network, datasets, str(config.seed), hard_examples, config.job_count)
    sampler = ImageSampler(datasets, hard_examples)
    return lambda rng: sample_batch(sampler, rng, _BATCH_FRACTION)


def load_downscaled_images(examples: Sequence[Example]) -> Iterator[TrainingImage]:
    for example in tqdm(examples, "loading images", leave=False, disable=None):
        page, labels = example.open_page(), example.labels
        small_line_height = (
            float(np.percentile(labels.lines.heights, 10)) if len(labels.lines) else math.inf
        )
        area_scale = math.sqrt(_MAX_PIXELS / (page.width * page.height))
        scale = min(max(area_scale, _MIN_LINE_HEIGHT / max(small_line_height, 1)), 1)
        lines, words, ignored = (
            boxes.to_image_coordinates(0, 0, 1 / scale)
            for boxes in (labels.lines, labels.words, labels.ignored)
        )
        pixels = page.read(Rectangle(0, 0, page.width, page.height), scale)
        yield TrainingImage.from_pixels(
            example.dataset, pixels, Labels(lines, words, labels.word_line_indices, ignored)
        )

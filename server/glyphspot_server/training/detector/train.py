"""Training the detector: both networks in parallel, in rounds with hard negative mining between."""

import random
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from glyphspot import model_io
from glyphspot.detection.cnn.output_spec import PROPOSAL_PREFIX, REFINEMENT_PREFIX
from glyphspot.kernels.network import Network
from glyphspot.model_io import StateDict

from ..datasets import Example
from ..networks.data_parallel import run_in_parallel
from ..networks.trainer import Trainer, TrainingConfig
from ..synthetic.pages import open_page_generator
from ..synthetic.scenes import BackgroundSampler, SceneConfig, SceneGenerator
from ..synthetic.single_glyph import generate_single_glyph
from . import proposal_task, refinement_task
from .architecture import PROPOSAL_LAYERS, REFINEMENT_LAYERS
from .calibration import calibrate_score
from .dataset_cache import IMAGE_COUNTS, build_dataset_cache, open_dataset_cache
from .hard_negative_mining import mine_candidates
from .sampling import HardExamples, ImageSampler

PROPOSAL_CONFIG = TrainingConfig(PROPOSAL_PREFIX, PROPOSAL_LAYERS, proposal_task.compute_loss)
REFINEMENT_CONFIG = TrainingConfig(
    REFINEMENT_PREFIX, REFINEMENT_LAYERS, refinement_task.compute_loss, progress_row=1
)
STEP_COUNTS = {PROPOSAL_CONFIG.name: 60_000, REFINEMENT_CONFIG.name: 70_000}
ROUND_ENDS = (0.04, 0.15, 0.35, 0.55, 0.75, 1)  # fractions of the total steps
SHORT_RUN_ROUND_ENDS = (0.02, 0.4, 1)  # fewer, or mining would take longer than training
CALIBRATION_SCENE_COUNT = 50  # few, so that real images dominate
CALIBRATION_PAGE_COUNT = 10
CALIBRATION_GLYPH_COUNT = 300  # single characters, which are rare in the real datasets


def train_detector(
    examples: list[Example],
    model_directory: Path,
    work_directory: Path,
    seed: int,
    step_multiplier: float = 1,
    initial_weights: StateDict | None = None,
) -> None:
    """Resume from the checkpoints in `work_directory`, or else start from `initial_weights`."""
    build_dataset_cache(examples, work_directory / "corpus", seed)
    datasets, hard_examples = open_dataset_cache(work_directory / "corpus"), HardExamples()
    for round_number, end_fraction in enumerate(
        ROUND_ENDS if step_multiplier > 0.3 else SHORT_RUN_ROUND_ENDS, 1
    ):
        snapshot_directory = work_directory / f"round{round_number}"
        if not snapshot_directory.exists():
            _train_round(
                ImageSampler(datasets, hard_examples),
                work_directory,
                seed,
                end_fraction,
                step_multiplier,
                initial_weights,
            )
            model_io.save_state_dict(
                "strokes", snapshot_directory, _quantize_checkpoints(work_directory, seed)
            )
        state_dict = model_io.load_state_dict("strokes", snapshot_directory)
        if end_fraction < 1:
            proposal_network = Network(PROPOSAL_CONFIG.layers, state_dict, PROPOSAL_CONFIG.name)
            mine_candidates(proposal_network, datasets, f"{seed} {round_number}", hard_examples)
    model_io.save_state_dict(
        "strokes", model_directory, _calibrate_on_held_out(state_dict, examples, seed)
    )


def _calibrate_on_held_out(state_dict: StateDict, examples: list[Example], seed: int) -> StateDict:
    held_out = [example for example in examples if example.held_out]
    backgrounds, first_seed = BackgroundSampler(held_out), (seed + 1) * max(IMAGE_COUNTS.values())
    scenes = map(
        SceneGenerator(backgrounds, SceneConfig(800, 600)),
        range(first_seed, first_seed + CALIBRATION_SCENE_COUNT),
    )
    with open_page_generator(backgrounds) as generator:
        pages = [generator(first_seed + i) for i in range(CALIBRATION_PAGE_COUNT)]
    real_samples = ((example.load_pixels(), example.labels) for example in held_out)
    scene_samples = ((scene.pixels, scene.labels) for scene in scenes)
    page_samples = ((page.pixels, page.labels) for page in pages)
    glyph_samples = (
        generate_single_glyph(random.Random(first_seed + i)) for i in range(CALIBRATION_GLYPH_COUNT)
    )
    return calibrate_score(
        state_dict, chain(real_samples, scene_samples, page_samples, glyph_samples)
    )


def _quantize_checkpoints(work_directory: Path, seed: int) -> StateDict:
    """Return the quantized weights of both networks' latest checkpoints."""
    return {
        name: array
        for config in (PROPOSAL_CONFIG, REFINEMENT_CONFIG)
        for name, array in Trainer(config, work_directory, seed)
        .network.quantize(config.name)
        .items()
    }


def _train_round(
    sampler: ImageSampler,
    work_directory: Path,
    seed: int,
    end_fraction: float,
    step_multiplier: float,
    initial_weights: StateDict | None,
) -> None:
    def train_network(
        config: TrainingConfig, sample_batch: Callable[[ImageSampler, random.Random], Any]
    ) -> None:
        total_steps = round(STEP_COUNTS[config.name] * step_multiplier)
        trainer = Trainer(config, work_directory, seed)
        if initial_weights and not trainer.step:
            trainer.load_pretrained(initial_weights, partial(sample_batch, sampler))
        trainer.train_until(
            partial(sample_batch, sampler), round(end_fraction * total_steps), total_steps
        )

    train_proposals = partial(train_network, PROPOSAL_CONFIG, proposal_task.sample_batch)
    run_in_parallel(
        [train_proposals, partial(train_network, REFINEMENT_CONFIG, refinement_task.sample_batch)]
    )

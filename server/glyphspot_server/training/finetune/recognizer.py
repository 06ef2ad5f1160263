"""Fine-tuning a recognizer for each script that occurs in the labels."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from glyphspot.kernels.network import Network
from glyphspot.model_io import StateDict
from glyphspot.recognition.scripts import LATIN, find_dominant_script

from ..config import RunConfig
from ..datasets import Example
from ..networks.distillation import Distillation
from ..recognizer.architecture import NETWORK_PREFIX, Architecture, RecognizerConfig
from ..recognizer.batches import ChunkDataset, LineBatchSampler, PoolFeeder
from ..recognizer.line_generator import LineGenerator
from ..recognizer.line_pool import LinePool
from ..recognizer.real_lines import LineSets, extract_lines
from ..recognizer.scripts import SCRIPT_CONFIGS, get_script_mixture
from ..recognizer.trainer import RecognizerTrainer
from ..synthetic.backgrounds import BackgroundSampler
from ..synthetic.fonts import find_font_families

STEP_COUNT = 600
_LR_MULTIPLIER = 0.1  # relative to a full run; higher adapts faster and forgets more
_ROW_COUNT = 2  # of a batch
_POOL_CAPACITY, _CHUNK_LINE_COUNT, _REUSE_COUNT = 4000, 200, 4
_MIN_STEP_FRACTION = 0.3  # for a script with a small fraction of the lines
_MIN_LINE_COUNT = 10  # fewer would be memorized

_log = logging.getLogger(__name__)


def collect_lines_by_script(examples: Sequence[Example]) -> LineSets:
    """Crop the labeled lines, and log the skipped labels."""
    lines: LineSets = defaultdict(list)
    skip_counts = Counter[str]()
    for example in tqdm(examples, "loading lines", leave=False, disable=None):
        for line in extract_lines(example, skip_counts) if len(example.annotation.quads) else ():
            lines[(find_dominant_script(line.label) or LATIN).name].append(line)
    for reason, count in skip_counts.items():
        _log.warning("Skipped for recognition: %d of the labels %s.", count, reason)
    for script in [script for script in lines if len(lines[script]) < _MIN_LINE_COUNT]:
        message = "Skipped for recognition: the %s script has %d lines, and needs %d."
        _log.warning(message, script, len(lines.pop(script)), _MIN_LINE_COUNT)
    return dict(lines)


def select_scripts(lines: LineSets, config: RunConfig) -> list[str]:
    """Include Latin, which runs first on every line and must flag those in other scripts."""
    names = [name for name in config.scripts if name in lines or (lines and name == LATIN.name)]
    for name in [name for name in lines if not config.get_start_path(name).exists()]:
        _log.warning("Skipped for recognition: the %s script has no model to start from.", name)
        names = [other_name for other_name in names if other_name != name]
    for name in lines:
        languages = SCRIPT_CONFIGS[name].language_weights
        if not any(find_font_families(language, held_out=False) for language in languages):
            _log.warning("No installed font supports %s, so its recognizer may overfit.", name)
    return names


def fine_tune_recognizer(
    script_name: str,
    lines: LineSets,
    initial_weights: StateDict,
    work_directory: Path,
    config: RunConfig,
) -> StateDict:
    """Keep the confidence calibration, which would overfit to a single domain."""
    line_fraction = len(lines.get(script_name, ())) / sum(map(len, lines.values()))
    step_count = math.ceil(
        STEP_COUNT * config.step_multiplier * max(line_fraction, _MIN_STEP_FRACTION)
    )
    recognizer = RecognizerConfig(
        script_name, Architecture.from_state_dict(initial_weights), script_name
    )
    trainer = RecognizerTrainer(
        recognizer, work_directory, config.seed, full_run_steps=round(step_count / _LR_MULTIPLIER)
    )
    generator = LineGenerator(BackgroundSampler(), get_script_mixture(script_name))
    seed = f"{config.seed} {trainer.step}"
    user_batches = _create_sampler(recognizer, ChunkDataset(None, lines, _CHUNK_LINE_COUNT, seed))
    synthetic_batches = _create_sampler(
        recognizer, ChunkDataset(generator, {}, _CHUNK_LINE_COUNT, seed)
    )
    trainer.initialize_weights(initial_weights, synthetic_batches)
    teacher = Network(recognizer.architecture.layers, initial_weights, NETWORK_PREFIX)
    distillation = Distillation(teacher, synthetic_batches, trainer.loss.compute_distillation_loss)
    trainer.train_until(user_batches, step_count, step_count, distillation)
    confidence_weights = {
        name: array for name, array in initial_weights.items() if name.startswith("confidence.")
    }
    return {**trainer.export_weights(), **confidence_weights}


def _create_sampler(recognizer: RecognizerConfig, dataset: ChunkDataset) -> LineBatchSampler:
    feeder = PoolFeeder(LinePool(_POOL_CAPACITY, "cpu"), dataset.stream_chunks(), _REUSE_COUNT)
    return LineBatchSampler(feeder, recognizer, _ROW_COUNT)

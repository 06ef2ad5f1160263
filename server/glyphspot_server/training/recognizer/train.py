"""Trains the recognizers from scratch, and then fits their confidence and their routing."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

from glyphspot import model_io
from glyphspot.model_io import StateDict
from glyphspot.recognition.model_loader import ROUTING_MODEL
from glyphspot.recognition.scripts import LATIN, find_dominant_script

from ..config import RunConfig
from ..datasets import Example
from ..networks.data_parallel import get_rank, run_data_parallel
from ..synthetic.backgrounds import BackgroundSampler
from .architecture import RECOGNIZER_CONFIGS, RecognizerConfig
from .batches import ChunkDataset, LineBatchSampler, PoolFeeder
from .calibration import calibrate_confidence
from .crops import create_chunk, sample_lines
from .initialization import adapt_output_layer
from .lexicons import LEXICON_NAMES, build_lexicons
from .line_generator import LineGenerator
from .line_pool import ROW_WIDTH, LinePool
from .line_sample import LineSample
from .real_lines import LineSets, load_real_lines
from .routing_fit import fit_routing_model
from .scripts import get_script_mixture
from .trainer import RecognizerTrainer

HELD_OUT_LINE_COUNT = 300  # of each real set
SYNTHETIC_HELD_OUT_LINE_COUNT = 3000
SHARED_MODEL_NAMES = (ROUTING_MODEL, *LEXICON_NAMES)  # made when all the recognizers are
_CPU_ROW_COUNT = 4


@dataclass(frozen=True)
class _Schedule:
    """A batch counts as `batch_multiplier` of a recognizer's steps, and raises the learning rate.

    Each generated line is sampled `reuse_count` times.
    """

    batch_multiplier: int
    pool_capacity: int
    chunk_line_count: int
    reuse_count: int


_CPU_SCHEDULE, _GPU_SCHEDULE = _Schedule(1, 20_000, 200, 3), _Schedule(16, 9_000_000, 2000, 12)


@dataclass(frozen=True)
class _TrainingData:
    training_sets: LineSets
    held_out_sets: LineSets
    backgrounds: BackgroundSampler

    def select_script(self, name: str) -> _TrainingData:
        """A non-Latin script's recognizer sees only its own real lines, and any other sees all."""
        if name == LATIN.name or RECOGNIZER_CONFIGS[name].script_name is None:
            return self
        training_sets, held_out_sets = (
            {key: kept for key, lines in sets.items() if (kept := _filter_lines(lines, name))}
            for sets in (self.training_sets, self.held_out_sets)
        )
        return replace(self, training_sets=training_sets, held_out_sets=held_out_sets)

    def list_held_out_lines(self, script_name: str | None, seed: int) -> list[LineSample]:
        """The held-out real lines, and synthetic ones in held-out fonts."""
        scripts = get_script_mixture(script_name)
        generator = LineGenerator(BackgroundSampler(), scripts, held_out=True)
        synthetic_lines = sample_lines(random.Random(seed), generator, {})
        real_lines = chain.from_iterable(self.held_out_sets.values())
        return [*real_lines, *islice(synthetic_lines, SYNTHETIC_HELD_OUT_LINE_COUNT)]


def train_recognizers(
    examples: Sequence[Example],
    data_directory: Path,
    model_directory: Path,
    work_directory: Path,
    config: RunConfig,
) -> None:
    data = load_training_data(examples, data_directory, config.seed)
    for names in config.recognizer_groups:
        run = _GroupRun(
            names, data.select_script(names[-1]), model_directory, work_directory, config
        )
        if config.device == "cpu":
            run_data_parallel(run.train_networks, config.job_count)
        else:
            run.train_networks()
        for name, state_dict in run.export_models():
            model_io.save_state_dict(name, model_directory, state_dict)
    if config.trains_all_recognizers:
        lines = data.list_held_out_lines(None, config.seed)
        routing_weights = fit_routing_model(lines, model_directory, config.seed)
        model_io.save_state_dict(ROUTING_MODEL, model_directory, routing_weights)
        build_lexicons(model_directory)


def load_training_data(
    examples: Sequence[Example], data_directory: Path, seed: int
) -> _TrainingData:
    training_sets, held_out_sets = load_real_lines(examples, data_directory)
    rng, photos = random.Random(seed), [example for example in examples if not example.held_out]
    held_out_sets = {
        name: rng.sample(lines, min(len(lines), HELD_OUT_LINE_COUNT))
        for name, lines in held_out_sets.items()
    }
    return _TrainingData(training_sets, held_out_sets, BackgroundSampler(photos[::8]))


def _filter_lines(lines: list[LineSample], script_name: str) -> list[LineSample]:
    return [
        line for line in lines if (find_dominant_script(line.label) or LATIN).name == script_name
    ]


class _GroupRun:
    """Recognizers that take turns on one pool of lines, with the last one's mixture and steps."""

    def __init__(
        self,
        names: Sequence[str],
        data: _TrainingData,
        model_directory: Path,
        work_directory: Path,
        config: RunConfig,
    ) -> None:
        self._data, self._work_directory, self._config = data, work_directory, config
        self._is_on_cpu = config.device == "cpu"
        self._schedule = _CPU_SCHEDULE if self._is_on_cpu else _GPU_SCHEDULE
        self._main_recognizer = RECOGNIZER_CONFIGS[names[-1]]
        self._starts = [*map(partial(_load_start, model_directory, config), names)]

    def train_networks(self) -> None:
        config, schedule = self._config, self._schedule
        batch_count = config.job_count if self._is_on_cpu else schedule.batch_multiplier
        step_count = self._main_recognizer.step_count * config.step_multiplier / batch_count
        step_count = max(round(step_count), 1)
        trainers = [self._create_trainer(recognizer) for recognizer, _ in self._starts]
        dataset = ChunkDataset(
            LineGenerator(
                self._data.backgrounds, get_script_mixture(self._main_recognizer.script_name)
            ),
            self._data.training_sets,
            schedule.chunk_line_count,
            f"{config.seed} {trainers[0].step} {get_rank()}",
        )
        chunks = dataset.stream_chunks(0 if self._is_on_cpu else config.job_count)
        pool = LinePool(schedule.pool_capacity, config.device)
        feeder, step_iterators = PoolFeeder(pool, chunks, schedule.reuse_count), []
        for trainer, (recognizer, state_dict) in zip(trainers, self._starts, strict=True):
            row_count = _CPU_ROW_COUNT if self._is_on_cpu else recognizer.gpu_row_count
            is_secondary = recognizer.name != self._main_recognizer.name
            sample_batch = LineBatchSampler(
                feeder, recognizer, row_count, prefers_latin=is_secondary
            )
            trainer.initialize_weights(state_dict, sample_batch)
            step_iterators.append(trainer.iterate_steps(sample_batch, step_count, step_count))
        for _ in zip_longest(*step_iterators):
            pass

    def export_models(self) -> Iterator[tuple[str, StateDict]]:
        for recognizer, _ in self._starts:
            trainer = self._create_trainer(recognizer)
            trainer.load_best_checkpoint()
            lines = self._data.list_held_out_lines(recognizer.script_name, self._config.seed)
            yield recognizer.name, calibrate_confidence(trainer.export_weights(), lines)

    def _create_trainer(self, recognizer: RecognizerConfig) -> RecognizerTrainer:
        chunks = map(create_chunk, self._data.held_out_sets.values())
        return RecognizerTrainer(
            recognizer,
            self._work_directory,
            self._config.seed,
            full_run_steps=24_000 if recognizer.name == LATIN.name else 2000,
            batch_multiplier=self._schedule.batch_multiplier,
            device=self._config.device,
            validation_chunks=tuple(chunk for chunk in chunks if len(chunk.columns) > ROW_WIDTH),
        )


def _load_start(
    model_directory: Path, config: RunConfig, name: str
) -> tuple[RecognizerConfig, StateDict | None]:
    """From its own file in `--start`. Otherwise a non-Latin script starts from the Latin model."""
    recognizer, directory = RECOGNIZER_CONFIGS[name], config.start_directory
    if directory and model_io.get_model_path(name, directory).exists():
        state_dict = model_io.load_state_dict(name, directory)
    elif recognizer.script_name not in (None, LATIN.name):
        state_dict = model_io.load_state_dict(LATIN.name, model_directory)
    else:
        return recognizer, None
    architecture, state_dict = adapt_output_layer(state_dict, recognizer.architecture)
    return replace(recognizer, architecture=architecture), state_dict

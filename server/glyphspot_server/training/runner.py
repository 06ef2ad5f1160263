"""One run of `glyphspot train`, from a labeled directory to model files."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from glyphspot.model_io import get_model_path
from glyphspot.recognition.scripts import LATIN

from .checkpoints import (
    check_no_overwrite,
    check_outside_installation,
    compute_run_id,
    open_run_directory,
    publish_models,
)
from .config import RunConfig
from .datasets import Example, load_examples, split_holdout
from .errors import TrainingError
from .finetune.metrics import compute_metrics, format_comparison
from .finetune.runner import FineTuner
from .pretrain import check_prerequisites, train_from_scratch
from .recognizer.train import SHARED_MODEL_NAMES

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingRun:
    """`level` is "word" or "line". Checkpoints are kept in `work_directory` if it is given."""

    data_directory: Path
    output_directory: Path
    config: RunConfig
    level: str | None = None
    work_directory: Path | None = None
    overwrite: bool = False

    def execute(self) -> list[str]:
        """Train, and return the lines of the report."""
        for directory in filter(None, (self.output_directory, self.work_directory)):
            check_outside_installation(directory)
        examples = load_examples(self.data_directory, level=self.level)
        if self.config.from_scratch:
            return list(self._train_from_scratch(examples))
        return list(self._fine_tune(split_holdout(examples)))

    def _fine_tune(self, examples: list[Example]) -> Iterator[str]:
        fine_tuner = FineTuner(examples, self.config)
        held_out = [example for example in examples if example.held_out]
        self._check_no_overwrite(fine_tuner.model_names)
        name_list, training_count = ", ".join(fine_tuner.model_names), len(examples) - len(held_out)
        _log.info(
            "Fine-tuning %s on %d images, with %d held out.",
            name_list,
            training_count,
            len(held_out),
        )
        with open_run_directory(
            compute_run_id(examples, self.data_directory, self.config),
            self.output_directory,
            self.work_directory,
        ) as run_directory:
            fine_tuner.copy_start_models(run_directory / "start")
            initial_metrics = compute_metrics(held_out, run_directory / "start")
            fine_tuner.train(run_directory / "models", run_directory)
            yield from format_comparison(
                initial_metrics, compute_metrics(held_out, run_directory / "models"), len(held_out)
            )
            yield self._publish_models(run_directory / "models", fine_tuner.model_names)

    def _train_from_scratch(self, examples: list[Example]) -> Iterator[str]:
        config, model_names = (
            self.config,
            [*self.config.methods, *chain(*self.config.recognizer_groups)],
        )
        model_names += SHARED_MODEL_NAMES if config.trains_all_recognizers else ()
        self._check_no_overwrite(model_names)
        check_prerequisites(config)
        # A non-Latin recognizer trained alone starts from its own file or from the Latin one.
        omits_latin = config.scripts and LATIN.name not in model_names
        needs_latin = omits_latin and not (
            config.start_directory
            and get_model_path(model_names[0], config.start_directory).exists()
        )
        latin_path = get_model_path(LATIN.name, self.output_directory)
        if needs_latin and not latin_path.exists():
            raise TrainingError(
                f"The {config.only} recognizer starts from {latin_path}, which is missing. "
                "Train with --only latin first."
            )
        with open_run_directory(
            compute_run_id(examples, self.data_directory, config),
            self.output_directory,
            self.work_directory,
        ) as run_directory:
            (model_directory := run_directory / "models").mkdir(exist_ok=True)
            if needs_latin:
                shutil.copyfile(latin_path, get_model_path(LATIN.name, model_directory))
            train_from_scratch(
                examples, self.data_directory, model_directory, run_directory, config
            )
            yield self._publish_models(model_directory, model_names)

    def _check_no_overwrite(self, model_names: list[str]) -> None:
        if not self.overwrite:
            check_no_overwrite(self.output_directory, model_names)

    def _publish_models(self, model_directory: Path, model_names: list[str]) -> str:
        # Another run may have finished since the first check.
        self._check_no_overwrite(model_names)
        publish_models(model_directory, model_names, self.output_directory, self.config)
        command = f"glyphspot serve --models {self.output_directory}"
        return f"Trained {', '.join(model_names)}. Use them with: {command}"

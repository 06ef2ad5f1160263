"""Fine-tuning on a user's images, from validating them to writing the model files."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from glyphspot import model_io
from glyphspot.methods import load_method
from glyphspot.model_io import StateDict
from glyphspot.recognition import load_recognizer
from glyphspot.recognition.model_loader import RECOGNIZER_NAMES

from ..config import STROKES, RunConfig
from ..datasets import Example
from ..errors import TrainingError
from ..networks.data_parallel import run_in_parallel
from .detector import fine_tune_detector, write_dataset_caches
from .recognizer import collect_lines_by_script, fine_tune_recognizer, select_scripts

_MAX_JOB_COUNT = 2  # more would save only seconds, and each job loads its own fonts


class FineTuner:
    """`model_names` lists the models that `config` requests and `examples` have data for."""

    def __init__(self, examples: Sequence[Example], config: RunConfig) -> None:
        load_method(STROKES, config.get_start_path(STROKES).parent)
        # Reject a corrupt start model before any training.
        for path in config.list_start_paths():
            if path.stem in RECOGNIZER_NAMES:
                load_recognizer(path.parent, path.stem)
        for example in tqdm(examples, "validating", leave=False, disable=None):
            _check_labels_within_image(example)
        self._config = replace(config, job_count=min(config.job_count, _MAX_JOB_COUNT))
        self._training_examples = [example for example in examples if not example.held_out]
        self._lines = collect_lines_by_script(self._training_examples) if config.scripts else {}
        self._scripts = select_scripts(self._lines, config)
        self.model_names = [*config.methods, *self._scripts]
        if not self.model_names:
            raise TrainingError(f"The labels have too little text for --only {config.only}.")

    def copy_start_models(self, model_directory: Path) -> None:
        """Copy the initial version of every model file that the pipeline may load."""
        model_directory.mkdir(exist_ok=True)
        for path in self._config.list_start_paths():
            shutil.copyfile(path, model_directory / path.name)

    def train(self, model_directory: Path, work_directory: Path) -> None:
        """Fine-tune the detector in one process, and the recognizers sequentially in another."""
        config = self._config

        def fine_tune_model(
            name: str, fine_tune: Callable[[StateDict, Path, RunConfig], StateDict]
        ) -> None:
            initial_weights = model_io.load_state_dict(name, config.get_start_path(name).parent)
            model_io.save_state_dict(
                name, model_directory, fine_tune(initial_weights, work_directory, config)
            )

        def fine_tune_recognizers() -> None:
            for script in self._scripts:
                fine_tune_model(script, partial(fine_tune_recognizer, script, self._lines))

        self.copy_start_models(model_directory)
        jobs: list[Callable[[], None]] = [fine_tune_recognizers]
        if config.methods:
            write_dataset_caches(self._training_examples, work_directory, config)
            jobs.append(partial(fine_tune_model, STROKES, fine_tune_detector))
        for job_group in [jobs] if config.job_count > 1 else [[job] for job in jobs]:
            run_in_parallel(job_group)


def _check_labels_within_image(example: Example) -> None:
    page, (x, y) = example.open_page(), example.annotation.quads.mean(axis=1).T
    is_outside = (x < 0) | (x > page.width) | (y < 0) | (y > page.height)
    if 2 * is_outside.sum() > len(is_outside):
        raise TrainingError(
            f"Most labels of {example.path} lie outside its {page.width} x {page.height} pixels. "
            "Was it resized or rotated after labeling?"
        )

"""`glyphspot train`. PyTorch and the data generators are imported lazily."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from tqdm.contrib.logging import logging_redirect_tqdm

from glyphspot.recognition.model_loader import RECOGNIZER_NAMES

from ..evaluation import LEVELS
from ..training.config import COMPONENTS, PAPERS, RunConfig
from .console import print_line
from .options import EXISTING_DIRECTORY, OUTPUT_DIRECTORY, handle_user_errors
lazy from ..training.runner import TrainingRun  # needs the `train` extra

_TRAIN_EXTRA_MODULES = (
    "babel",
    "bidi",
    "cv2",
    "fontTools",
    "playwright",
    "skimage",
    "sklearn",
    "torch",
    "wordfreq",
)


@click.command("train")
@click.argument("data_directory", metavar="DATA", type=EXISTING_DIRECTORY)
@click.option(
    "--out",
    "output_directory",
    type=OUTPUT_DIRECTORY,
    required=True,
    help="The output directory for model files.",
)
@click.option("--overwrite", is_flag=True, help="Replace existing model files.")
@click.option(
    "--only",
    type=click.Choice([*COMPONENTS, *RECOGNIZER_NAMES]),
    help="Train one component, or one script's recognizer.",
)
@click.option(
    "--level",
    type=click.Choice(LEVELS),
    help="The labels' granularity.  [default: line for .gt and .json files, else word]",
)
@click.option(
    "--effort",
    "step_multiplier",
    type=click.FloatRange(0, 1000, min_open=True),
    default=1.0,
    help="Multiplies the number of training steps, and so the time.",
)
@click.option(
    "--start",
    "start_directory",
    type=EXISTING_DIRECTORY,
    help="Initialize from the model files in this directory.",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="The random seed.")
@click.option(
    "--work",
    "work_directory",
    type=OUTPUT_DIRECTORY,
    help="Write checkpoints to this directory, and keep them after the run.",
)
@click.option(
    "--jobs",
    "-j",
    "job_count",
    type=click.IntRange(min=1),
    default=os.process_cpu_count() or 1,
    show_default="one per core",
    help="The number of training processes. Fine-tuning uses at most two.",
)
@click.option("--from-scratch", is_flag=True, help="Use the bundled models' recipe: takes hours.")
@click.option(
    "--device", default="cpu", help="With --from-scratch: the recognizers' device, such as cuda."
)
def train_command(
    data_directory: Path,
    output_directory: Path,
    overwrite: bool,
    level: str | None,
    work_directory: Path | None,
    **options: Any,
) -> None:
    """Fine-tune the detector and the recognizers on the labeled images in DATA.

    The labels may be in any format that `eval` accepts, including corrected COCO and Label Studio
    exports. To resume an interrupted run, repeat the command.
    """
    config = RunConfig(**options)
    if not config.from_scratch and (config.only == PAPERS or config.device != "cpu"):
        raise click.UsageError("--only papers and --device need --from-scratch.")
    if config.start_directory and not any(config.start_directory.glob("*.npz")):
        raise click.UsageError(
            "--start must be a directory of .npz model files, and "
            f"{config.start_directory} has none."
        )
    if missing_modules := [module for module in _TRAIN_EXTRA_MODULES if not find_spec(module)]:
        raise click.ClickException(
            f"Training needs {', '.join(missing_modules)}. Install glyphspot[train]: in a clone, "
            'pip install ".[train]"'
        )

    with handle_user_errors(), _log_progress_to_stderr():
        try:
            report_lines = TrainingRun(
                data_directory, output_directory, config, level, work_directory, overwrite
            ).execute()
        except KeyboardInterrupt:
            raise click.ClickException("Stopped. Run the same command to resume.") from None
        except OSError as error:
            raise click.ClickException(f"Training failed: {error}.") from error
    print_line("\n".join(report_lines))


@contextmanager
def _log_progress_to_stderr() -> Iterator[None]:
    """Route the training log through tqdm, so that it does not corrupt a progress bar."""
    logger = logging.getLogger("glyphspot_server.training")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.StreamHandler()]
    with logging_redirect_tqdm([logger]):
        yield

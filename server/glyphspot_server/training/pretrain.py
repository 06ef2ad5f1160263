"""Training from scratch: the recipe that produces the bundled models."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import torch

from glyphspot import model_io

from .config import STROKES, RunConfig
from .datasets import Example
from .detector.train import train_detector
from .errors import TrainingError
from .papers import train_papers
from .recognizer.train import train_recognizers
from .synthetic.fonts import HAS_TEXT_SHAPING, SCRIPT_LANGUAGES, find_renderable_languages

FONT_PACKAGES_PATH = Path(__file__).with_name("synthetic") / "font-packages.txt"


def check_prerequisites(config: RunConfig) -> None:
    """Raise TrainingError for a missing device, program or font before hours of training."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if config.device.partition(":")[0] not in ("cpu", accelerator and accelerator.type):
        raise TrainingError(
            f"--device {config.device} is not available: PyTorch finds no such device."
        )
    scripts_without_fonts = [
        script for script in SCRIPT_LANGUAGES if not find_renderable_languages(script)
    ]
    missing_by_name = {
        "Chromium on the PATH": STROKES in config.methods and not shutil.which("chromium"),
        "FriBiDi, for Pillow's text shaping": not HAS_TEXT_SHAPING,
        f"fonts for {', '.join(scripts_without_fonts)}": scripts_without_fonts,
    }
    if missing_names := [name for name, is_missing in missing_by_name.items() if is_missing]:
        raise TrainingError(
            f"Training from scratch needs {'; '.join(missing_names)}. On Debian: "
            f"sudo apt-get install chromium libfribidi0 $(cat {FONT_PACKAGES_PATH})"
        )


def train_from_scratch(
    examples: Sequence[Example],
    data_directory: Path,
    model_directory: Path,
    work_directory: Path,
    config: RunConfig,
) -> None:
    if set(config.methods) - {STROKES}:
        train_papers(examples, model_directory, config.seed)
    if STROKES in config.methods:
        initial_weights = (
            model_io.load_state_dict(STROKES, config.start_directory)
            if config.start_directory
            else None
        )
        train_detector(
            list(examples),
            model_directory,
            work_directory,
            config.seed,
            config.step_multiplier,
            initial_weights,
        )
    if config.recognizer_groups:
        train_recognizers(examples, data_directory, model_directory, work_directory, config)

"""The options of one training run."""

from dataclasses import dataclass
from pathlib import Path

from glyphspot.core.options import METHODS
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, get_model_path
from glyphspot.recognition.model_loader import MULTILINGUAL_MODEL, RECOGNIZER_NAMES, has_recognizer
from glyphspot.recognition.scripts import LATIN, SCRIPTS

PAPERS, STROKES, READERS = COMPONENTS = ("papers", "strokes", "readers")


@dataclass(frozen=True)
class RunConfig:
    """`only` is one of COMPONENTS or a recognizer. `start_directory` holds the initial weights."""

    from_scratch: bool = False
    only: str | None = None
    start_directory: Path | None = None
    seed: int = 0
    step_multiplier: float = 1
    job_count: int = 1
    device: str = "cpu"

    @property
    def methods(self) -> list[str]:
        paper_methods = ["fastext", "fastroke"] * (
            self.from_scratch and self.only in (None, PAPERS)
        )
        return paper_methods + [STROKES] * (self.only in (None, STROKES))

    @property
    def scripts(self) -> list[str]:
        """The scripts with a bundled recognizer, or the one that `only` names."""
        if self.only in (None, READERS):
            return [name for name in SCRIPTS if has_recognizer(DEFAULT_MODEL_DIRECTORY, name)]
        return [name for name in SCRIPTS if name == self.only]

    @property
    def trains_all_recognizers(self) -> bool:
        return self.from_scratch and self.only in (None, READERS)

    @property
    def recognizer_groups(self) -> list[list[str]]:
        """The recognizers to train from scratch. Those of a group share their lines."""
        if self.only == MULTILINGUAL_MODEL:
            return [[LATIN.name, MULTILINGUAL_MODEL]]
        return [[name] for name in self.scripts]

    def get_start_path(self, name: str) -> Path:
        """Return the model file that fine-tuning starts from, falling back to the bundled one."""
        path = get_model_path(name, self.start_directory or DEFAULT_MODEL_DIRECTORY)
        return path if path.exists() else get_model_path(name, DEFAULT_MODEL_DIRECTORY)

    def list_start_paths(self) -> list[Path]:
        paths = map(self.get_start_path, (*METHODS, *RECOGNIZER_NAMES))
        return [path for path in paths if path.exists()]

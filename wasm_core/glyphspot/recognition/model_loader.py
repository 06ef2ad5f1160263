"""Loads recognizers from a model directory or else the bundled one, and the bundled lexicons."""

from functools import cache, partial
from pathlib import Path

from ..model_io import DEFAULT_MODEL_DIRECTORY, get_model_path, load_model
from ..on_demand import file_exists
from .lexicon import Lexicon
from .model import Recognizer
from .routing import RoutingModel
from .scripts import LATIN, SCRIPTS

MULTILINGUAL_MODEL = "multilingual"  # optional: one large recognizer for all scripts
RECOGNIZER_NAMES = (*SCRIPTS, MULTILINGUAL_MODEL)
ROUTING_MODEL = "routing"
LANGUAGE_INDEX = "index"  # a lexicon of each language's most frequent words, keyed "code:word"


@cache
def load_recognizer(
    model_directory: Path = DEFAULT_MODEL_DIRECTORY, name: str = LATIN.name
) -> Recognizer:
    has_file = file_exists(get_model_path(name, model_directory))
    directory = model_directory if has_file else DEFAULT_MODEL_DIRECTORY
    return load_model(partial(Recognizer, name), name, directory)


def has_recognizer(model_directory: Path, name: str) -> bool:
    directories = model_directory, DEFAULT_MODEL_DIRECTORY
    return any(file_exists(get_model_path(name, directory)) for directory in directories)


@cache
def load_routing_model() -> RoutingModel:
    return load_model(RoutingModel, ROUTING_MODEL, DEFAULT_MODEL_DIRECTORY)


@cache
def load_lexicon(language: str) -> Lexicon:
    return load_model(Lexicon, get_lexicon_name(language), DEFAULT_MODEL_DIRECTORY)


def get_lexicon_name(language: str) -> str:
    return f"lexicon-{language}"

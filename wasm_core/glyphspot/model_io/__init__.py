"""Model files: one .npz of plain arrays (a state dict) for each detector and recognizer."""

import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..errors import ModelError
from ..on_demand import require_files
from .migrations import migrate_state_dict

FORMAT_VERSION = 3
DEFAULT_MODEL_DIRECTORY = Path(__file__).parent.with_name("models")

StateDict = Mapping[str, NDArray[Any]]


def get_model_path(name: str, directory: Path) -> Path:
    return directory / f"{name}.npz"


def save_state_dict(name: str, directory: Path, state_dict: StateDict) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    header = {"format_version": np.array(FORMAT_VERSION), "method": np.array(name)}
    np.savez_compressed(get_model_path(name, directory), allow_pickle=False, **header, **state_dict)


def load_state_dict(name: str, directory: Path) -> StateDict:
    """Load a model file's arrays without its header, migrated to `FORMAT_VERSION`."""
    path = get_model_path(name, directory)
    require_files(path)
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            state_dict = dict(archive)
        version, stored_name = int(state_dict.pop("format_version")), str(state_dict.pop("method"))
    except FileNotFoundError:
        message = f"{path} is missing. Train it, or copy it from {DEFAULT_MODEL_DIRECTORY}."
        raise ModelError(message) from None
    except (OSError, EOFError, BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged ({error}). Replace it or train it again.") from error
    if version > FORMAT_VERSION:
        raise ModelError(f"{path} has format_version {version}, which needs a newer glyphspot.")
    if stored_name != name:
        raise ModelError(f"{path} contains a {stored_name} model, expected {name}.")
    return migrate_state_dict(state_dict, name, version)


def load_model[Model](factory: Callable[[StateDict], Model], name: str, directory: Path) -> Model:
    """Construct a model from its file. `factory` validates the arrays with `require_array`."""
    state_dict = load_state_dict(name, directory)
    try:
        return factory(state_dict)
    except ModelError as error:
        path = get_model_path(name, directory)
        raise ModelError(f"{path} is not a valid {name} model: {error}.") from error


def require_array(state_dict: StateDict, key: str, *shape: int | None) -> NDArray[Any]:
    """Return `state_dict[key]`, which must be finite and of `shape`, where None is any size."""
    if key not in state_dict:
        raise ModelError(f"array {key!r} is missing")
    array = state_dict[key]
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(expected not in (None, size) for expected, size in sizes):
        raise ModelError(f"array {key!r} has shape {array.shape}, expected {shape}")
    if array.dtype.kind not in "biuf":
        raise ModelError(f"array {key!r} must contain finite numbers, got dtype {array.dtype}")
    if not np.isfinite(array).all():
        raise ModelError(f"array {key!r} must contain finite numbers, got NaN or infinity")
    return array

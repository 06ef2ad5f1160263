"""The pipeline's options, defined once for Python, JavaScript and the command line."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from ..errors import OptionError
from .languages import AUTO, LANGUAGE_TO_SCRIPT

METHODS = ("strokes", "fastext", "fastroke")
ALL, PRIVATE = "all", "private"
PRIVATE_KINDS = (
    "email",
    "phone",
    "card",
    "iban",
    "ip",
    "key",
    "name",
    "address",
    "birth-date",
    "id",
)
# In redaction a false negative costs far more than a false positive, which the user can deselect.
REDACTION_SENSITIVITY = 0.96


def _define_option(default: Any, value_type: type, help_text: str, **constraints: Any) -> Any:
    """Create a field with the metadata `type`, `help`, and `range`, `choices` or `tokens`."""
    return field(default=default, metadata={"type": value_type, "help": help_text, **constraints})


@dataclass(frozen=True)
class Options:
    method: str = _define_option(METHODS[0], str, "The text detector.", choices=METHODS)
    sensitivity: float = _define_option(
        0.5, float, "Keep lines that score at least 1 minus this.", range=(0, 1)
    )
    rectangle: Sequence[float] | None = _define_option(
        None, tuple, "Detect only in this region: x, y, width and height, in pixels."
    )
    max_side: int | None = _define_option(
        None,
        int,
        "Downscale to at most this many pixels a side: faster, but small text is lost.",
        range=(32, 1_000_000),
    )
    read: str | None = _define_option(
        None,
        str,
        "Also recognize the text: in any script, or only in these languages, such as eng+uig.",
        tokens=(AUTO, *LANGUAGE_TO_SCRIPT),
        separator="+",
    )
    lexicon: bool = _define_option(True, bool, "Use word lists to resolve low-confidence words.")
    hide: str | None = _define_option(
        None,
        str,
        "What the format hidden redacts: all text (the default), all private data, or these kinds "
        f"of it: {', '.join(PRIVATE_KINDS)}.",
        tokens=(ALL, PRIVATE, *PRIVATE_KINDS),
        separator=",",
    )
    hide_text: Sequence[str] = _define_option(
        (), list, "Also redact this name or phrase. Without hide, redact only these."
    )
    keep_text: Sequence[str] = _define_option(
        (), list, "Never redact this text as private data, such as a contract number."
    )
    mask: bool = _define_option(False, bool, "Also return the mask of the text's strokes.")
    stages: bool = _define_option(False, bool, "Also return each stage's intermediate output.")
    margin: int | None = _define_option(
        None,
        int,
        "The papers' minimum keypoint contrast: lower detects fainter text, more slowly.",
        range=(1, 255),
    )
    scale_factor: float = _define_option(
        1.6,
        float,
        "FASText's ratio between pyramid levels: lower misses less text, more slowly.",
        range=(1.1, 4),
    )
    max_keypoints: int | None = _define_option(
        None,
        int,
        "The papers' keypoint limit, which bounds their time. Unset: 4000, but none on a page.",
        range=(1, 100_000),
    )
    circle_size: int = _define_option(
        12, int, "The pixel count of FASText's circle.", choices=(12, 16)
    )
    variant: str = _define_option(
        "tuned",
        str,
        "The papers' stages as tuned here, or as published (printed), which has lower recall.",
        choices=("tuned", "printed"),
    )
    page: int = _define_option(
        1, int, "The page of a document, or frame of an animation.", range=(1, 1_000_000)
    )

    @staticmethod
    def parse(raw_options: Mapping[str, Any]) -> Options:
        """Validate a caller's options by name. None selects the default."""
        if unknown_names := sorted(raw_options.keys() - _FIELDS.keys()):
            raise OptionError(f"Unknown option {unknown_names[0]!r}. Use {', '.join(_FIELDS)}.")
        values = {name: value for name, value in raw_options.items() if value is not None}
        if values.get("hide") or values.get("hide_text"):
            values.setdefault("sensitivity", REDACTION_SENSITIVITY)
        return Options(**values)

    @property
    def is_redaction(self) -> bool:
        """Whether the result gets `covers`."""
        return bool(self.hide or self.hide_text)

    @property
    def is_selective_redaction(self) -> bool:
        """Whether the redacted boxes depend on the recognized text."""
        return ALL not in self.hide.split(",") if self.hide else bool(self.hide_text)

    def __post_init__(self) -> None:
        for name, option in _FIELDS.items():
            value = getattr(self, name)
            if value is option.default:
                continue
            if constraint := _find_violated_constraint(value, option.metadata):
                raise OptionError(f"{name} must be {constraint}, not {value!r}.")


_FIELDS = {option.name: option for option in fields(Options)}


def compute_min_score(sensitivity: float) -> float:
    """Return the lowest line score that `sensitivity` keeps, without floating-point noise."""
    return round(1 - sensitivity, 6)


def _find_violated_constraint(value: Any, metadata: Mapping[str, Any]) -> str | None:
    """Describe the constraint that `value` violates, or return None if it is valid."""
    if "choices" in metadata:
        choices = metadata["choices"]
        is_valid = value in choices and isinstance(value, metadata["type"] | Integral)
        return None if is_valid else "one of " + ", ".join(map(str, choices))
    if "tokens" in metadata:
        tokens, separator = metadata["tokens"], metadata["separator"]
        is_valid = isinstance(value, str) and set(value.split(separator)) <= set(tokens)
        return None if is_valid else f"one of {', '.join(tokens)}, or several with {separator!r}"
    if "range" in metadata:
        minimum, maximum = metadata["range"]
        is_integer = metadata["type"] is int
        number_type, type_name = (Integral, "an integer") if is_integer else (Real, "a number")
        is_valid = isinstance(value, number_type) and minimum <= value <= maximum
        return None if is_valid else f"{type_name} from {minimum} to {maximum}"
    if metadata["type"] is list:
        is_valid = isinstance(value, list | tuple) and all(
            isinstance(item, str) and item.strip() for item in value
        )
        return None if is_valid else "a list of non-blank strings"
    if metadata["type"] is bool:
        return None if isinstance(value, bool) else "true or false"
    is_valid = (
        isinstance(value, Sequence)
        and len(value) == 4
        and all(isinstance(item, Real) and math.isfinite(item) for item in value)
        and min(value[2:]) > 0
    )
    return None if is_valid else "x, y, and a width and height above 0"

"""One labeled line image, real or synthetic."""

from dataclasses import dataclass
from enum import IntEnum

from glyphspot.arrays import UInt8Array
from glyphspot.geometry.shapes import TextBoxes

# The label of a CJK column, which is recognized only after it is cut up and laid in a row.
COLUMN_LABEL = "\ue0ff"


class Medium(IntEnum):
    SCREEN = 0
    PRINT = 1
    HANDWRITING = 2
    SIGN = 3
    REAL = 4


@dataclass(frozen=True)
class LineSample:
    """`shape` is the line in the RGBA `pixels`, and `label` its symbols from left to right.

    With `ignores_case`, A to Z match either case. With `ignores_spaces`, spaces are not scored.
    """

    pixels: UInt8Array
    shape: TextBoxes
    label: str
    medium: Medium
    ignores_case: bool = False
    ignores_spaces: bool = False

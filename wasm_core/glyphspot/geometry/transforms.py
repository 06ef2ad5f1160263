"""Image coordinates: y points down, angles are clockwise, and pixel (0, 0) spans 0 to 1."""

from typing import NamedTuple

import numpy as np

from ..arrays import FloatArray


class Rectangle(NamedTuple):
    """An axis-aligned rectangle in integer pixels."""

    x: int
    y: int
    width: int
    height: int

    def contains(self, other: Rectangle) -> bool:
        x, y = other.x - self.x, other.y - self.y
        return 0 <= x <= self.width - other.width and 0 <= y <= self.height - other.height


def rotate_points(
    x: FloatArray, y: FloatArray, angle: FloatArray | float
) -> tuple[FloatArray, FloatArray]:
    """Rotate points clockwise about the origin by `angle` radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def normalize_text_angle(angle: FloatArray) -> FloatArray:
    """Wrap radians modulo pi to [-80, 100) degrees: rightwards, or downwards if near vertical."""
    min_angle = np.radians(-80.0)
    wrapped: FloatArray = (angle - min_angle) % np.pi + min_angle
    return wrapped

"""Draws an image's true positives, false negatives and false positives."""

from itertools import compress

import numpy as np

from glyphspot.image.drawing import draw_outlines
from glyphspot.image.row_chunks import ChunkedImage
from glyphspot.image.source import PixelSource

from ..annotations import ImageAnnotation
from .scoring import DetectedLines, EvaluationProtocol, get_detection_outlines, match_image

# From Okabe and Ito's colorblind-safe palette.
TRUE_POSITIVE_COLOR = (0, 158, 115)  # green
FALSE_NEGATIVE_COLOR = (240, 228, 66)  # yellow
FALSE_POSITIVE_COLOR = (213, 94, 0)  # red
IGNORED_COLOR = (170, 170, 170)  # gray


def draw_matching(
    source: PixelSource,
    annotation: ImageAnnotation,
    lines: DetectedLines,
    protocol: EvaluationProtocol,
) -> ChunkedImage:
    """Outline every detection, and every missed or ignored label, in the color of its outcome."""
    matching = match_image(annotation, lines, protocol)[protocol.matcher]
    labels, detections = annotation.outlines, get_detection_outlines(lines, protocol.level)
    layers = [
        (IGNORED_COLOR, labels, annotation.ignored),
        (IGNORED_COLOR, detections, np.isnan(matching.detection_credit)),
        (TRUE_POSITIVE_COLOR, detections, matching.detection_credit > 0),
        (FALSE_NEGATIVE_COLOR, labels, matching.label_credit == 0),
        (FALSE_POSITIVE_COLOR, detections, matching.detection_credit == 0),
    ]
    outlines = [outline for _, candidates, mask in layers for outline in compress(candidates, mask)]
    colors = [color for color, _, mask in layers for _ in range(mask.sum())]
    return draw_outlines(source, outlines, np.array(colors, np.uint8))

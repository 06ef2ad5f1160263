"""The layers of the proposal and refinement networks."""

from glyphspot.detection.cnn.output_spec import (
    CELL_CHANNELS,
    COLUMN_CHANNELS,
    COLUMN_WIDTH,
    REFINEMENT_STRIDE,
)
from glyphspot.kernels.layers import Layer

_POINTWISE, _STRIDE_2, _HORIZONTAL = (1, 1), (2, 2), (1, 3)

# Layer names are keys in the model file. The proposal network's end in the layer's stride.
PROPOSAL_LAYERS = (
    Layer("edges4", 24, (4, 4), (4, 4)),
    Layer("down8", 32, stride=_STRIDE_2),
    Layer("strokes8", 32, residual="down8"),
    Layer("down16", 48, stride=_STRIDE_2),
    Layer("inner16", 48),
    Layer("glyphs16", 48, residual="down16"),
    Layer("down32", 80, stride=_STRIDE_2),
    Layer("inner32", 80),
    Layer("words32", 80, residual="down32"),
    Layer("wider32", 80),
    Layer("blocks32", 80, residual="words32"),
    Layer("up32", 48, _POINTWISE, relu=False),
    Layer("joined16", 48, _POINTWISE, source="glyphs16", residual="up32", upsample_residual=True),
    Layer("lines16", 48, residual="joined16"),
    Layer("rows16", 48, residual="lines16"),
    Layer("up16", 32, _POINTWISE, relu=False),
    Layer("joined8", 32, _POINTWISE, source="strokes8", residual="up16", upsample_residual=True),
    Layer("lines8", 32, residual="joined8"),
    Layer("cells", 4 * CELL_CHANNELS, _POINTWISE, relu=False),
)

REFINEMENT_LAYERS = (
    Layer("edges", 16, stride=_STRIDE_2),
    Layer("down", 32, stride=_STRIDE_2),
    Layer("strokes", 32, residual="down"),
    Layer("flatter", 48, stride=(2, 1)),
    Layer("glyphs", 48, residual="flatter"),
    Layer("columns", 96, (4, 1)),
    Layer("reach1", 96, _HORIZONTAL, residual="columns"),
    Layer("reach8", 96, _HORIZONTAL, dilation=8, residual="reach1"),
    Layer("reach4", 96, _HORIZONTAL, dilation=4, residual="reach8"),
    Layer("reach2", 96, _HORIZONTAL, dilation=2, residual="reach4"),
    Layer("reach6", 96, _HORIZONTAL, dilation=6, residual="reach2"),
    Layer("settled", 96, _HORIZONTAL, residual="reach6"),
    Layer("slices", REFINEMENT_STRIDE // COLUMN_WIDTH * COLUMN_CHANNELS, _POINTWISE, relu=False),
)

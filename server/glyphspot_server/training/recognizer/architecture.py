"""The layers, alphabet and training mixture of each recognizer."""

from dataclasses import dataclass

from glyphspot.kernels.layers import Layer, deserialize_layers
from glyphspot.model_io import StateDict
from glyphspot.recognition.alphabet import CJK_PLACEHOLDER, SpecialToken
from glyphspot.recognition.model_loader import MULTILINGUAL_MODEL
from glyphspot.recognition.preprocess import COLUMN_STRIDE, FRAME_WIDTH

from .cjk_characters import CJK_CHARACTERS
from .scripts import LATIN_SYMBOLS, SCRIPT_CONFIGS

NETWORK_PREFIX = "reader"  # of the stored keys
EMBEDDING_SIZE = 128  # of a CJK character, for the classifier head
FRAMES_PER_POSITION = COLUMN_STRIDE // FRAME_WIDTH

_POINTWISE, _HORIZONTAL = (1, 1), (1, 3)
_SMALL_BACKBONE = (
    Layer("stem", 24),
    Layer("stage1_down", 48, stride=(2, 2)),
    Layer("stage1_a", 48, residual="stage1_down"),
    Layer("stage2_down", 64, stride=(2, 1)),
    Layer("stage2_a", 64, residual="stage2_down"),
    Layer("collapse", 160, (4, 1)),
    Layer("local_a", 160, _HORIZONTAL, residual="collapse"),
    Layer("local_b", 160, _HORIZONTAL, dilation=2, residual="local_a"),
    # At half the resolution, for the context that tells O from 0 and c from C.
    Layer("context_down", 192, _HORIZONTAL, (1, 2)),
    Layer("context_a", 192, _HORIZONTAL, dilation=2, residual="context_down"),
    Layer("context_b", 192, _HORIZONTAL, dilation=4, residual="context_a"),
    Layer("context_up", 160, _POINTWISE, relu=False),
    Layer(
        "merge", 160, _HORIZONTAL, source="local_b", residual="context_up", upsample_residual=True
    ),
    Layer("refine", 160, _HORIZONTAL, residual="merge"),
)
_LARGE_BACKBONE = (
    Layer("stem", 32),
    Layer("stage1_down", 64, stride=(2, 2)),
    Layer("stage1_a", 64, residual="stage1_down"),
    Layer("stage1_b", 64, residual="stage1_a"),
    Layer("stage2_down", 112, stride=(2, 1)),
    Layer("stage2_a", 112, residual="stage2_down"),
    Layer("stage2_b", 112, residual="stage2_a"),
    Layer("stage2_c", 112, residual="stage2_b"),
    Layer("collapse", 320, (4, 1)),
    Layer("local_a", 320, _HORIZONTAL, residual="collapse"),
    Layer("local_b", 320, _HORIZONTAL, dilation=2, residual="local_a"),
    Layer("context_down", 320, _HORIZONTAL, (1, 2)),
    Layer("context_a", 320, _HORIZONTAL, dilation=2, residual="context_down"),
    Layer("context_b", 320, _HORIZONTAL, dilation=4, residual="context_a"),
    Layer("context_c", 320, _HORIZONTAL, residual="context_b"),
    Layer("context_d", 320, _HORIZONTAL, dilation=2, residual="context_c"),
    Layer("context_up", 320, _POINTWISE, relu=False),
    Layer(
        "merge", 320, _HORIZONTAL, source="local_b", residual="context_up", upsample_residual=True
    ),
    Layer("refine", 320, _HORIZONTAL, residual="merge"),
)


@dataclass(frozen=True, eq=False)
class Architecture:
    """`alphabet` lists the CTC classes from the blank on. Each of `cjk_characters` is emitted as
    the placeholder token with an embedding, which a linear classifier then identifies."""

    layers: tuple[Layer, ...]
    alphabet: str
    cjk_characters: str
    width_scale: float

    @staticmethod
    def from_state_dict(state_dict: StateDict) -> Architecture:
        characters = state_dict.get("characters.codes", ())
        return Architecture(
            tuple(deserialize_layers(state_dict, NETWORK_PREFIX)),
            "".join(map(chr, state_dict["alphabet"])),
            "".join(map(chr, characters)).rstrip("\0"),
            float(state_dict["width_scale"]),
        )


@dataclass(frozen=True, eq=False)
class RecognizerConfig:
    """Most training lines are in `script_name`, or in any script if that is None. A full run has
    `step_count` CPU batches of about 55 lines. A GPU batch has `gpu_row_count` rows of lines."""

    name: str
    architecture: Architecture
    script_name: str | None
    step_count: int = 10_000
    gpu_row_count: int = 96


def _build_architecture(
    backbone: tuple[Layer, ...], symbols: str, width_scale: float = 1
) -> Architecture:
    cjk_characters = CJK_CHARACTERS if CJK_CHARACTERS in symbols else ""
    tokens = "".join(SpecialToken)
    tokens += CJK_PLACEHOLDER * bool(cjk_characters)
    excluded = set(cjk_characters)
    alphabet = "\0" + "".join(c for c in dict.fromkeys(symbols) if c not in excluded) + tokens
    alphabet += "\0" * (-len(alphabet) % 4)  # the kernel needs a multiple of 8 output channels
    channels = FRAMES_PER_POSITION * len(alphabet) + EMBEDDING_SIZE * bool(cjk_characters)
    head = Layer("frames", channels, _POINTWISE, relu=False)
    return Architecture((*backbone, head), alphabet, cjk_characters, width_scale)


_WIDTH_SCALES = dict.fromkeys(("latin", "cyrillic", "greek", "hebrew"), 0.88) | dict.fromkeys(
    ("arabic", "devanagari", "bengali", "tamil", "thai"), 1.15
)
_STEP_COUNTS = {"latin": 120_000, "han": 60_000}
_ALL_SYMBOLS = LATIN_SYMBOLS + "".join(script.symbols for script in SCRIPT_CONFIGS.values())
RECOGNIZER_CONFIGS = {
    name: RecognizerConfig(
        name,
        _build_architecture(
            _SMALL_BACKBONE, LATIN_SYMBOLS + script.symbols, _WIDTH_SCALES.get(name, 1)
        ),
        name,
        _STEP_COUNTS.get(name, 10_000),
    )
    for name, script in SCRIPT_CONFIGS.items()
} | {
    MULTILINGUAL_MODEL: RecognizerConfig(
        MULTILINGUAL_MODEL, _build_architecture(_LARGE_BACKBONE, _ALL_SYMBOLS), None, 320_000, 160
    )
}

"""Post-processing thresholds. They are tuned for one pair of networks, and stored in its file."""

from dataclasses import asdict, dataclass

import numpy as np

from ...model_io import StateDict, require_array

# Each field's key in the model file. The keys are the file format, and must never change.
_STORED_KEYS = {
    "min_relative_sagitta": "settings.least_bulge",
    "max_rms_residual": "settings.most_straying",
    "max_angle_snap": "settings.levelling",
    "max_sparse_edge_density": "settings.sparse_edges",
    "end_margin": "settings.end_margin",
    "side_margin": "settings.side_margin",
    "min_margin": "settings.least_margin",
    "dense_min_margin": "settings.least_margin_in_print",
    "word_probability_ratio": "settings.word_share",
    "dense_word_probability_ratio": "settings.word_share_in_print",
    "dense_line_end_margin": "settings.line_end_margin_in_print",
    "dense_line_side_margin": "settings.line_side_margin_in_print",
}


@dataclass(frozen=True)
class PostprocessConfig:
    """The defaults are the values that training saves."""

    # The sagitta, in line heights, above which a line is curved. A lower value follows gentler
    # curves, and curves some straight lines.
    min_relative_sagitta: float = 0.3
    # The RMS residual of a group's centerline fit, in line heights, above which it is regrouped. A
    # lower value separates closer lines, and fragments more decorative text.
    max_rms_residual: float = 0.25
    # Radians within which a short candidate snaps to the dominant text angle. A higher value aligns
    # more single characters, and misaligns short words that really are rotated.
    max_angle_snap: float = 0.5
    # Edges per pixel below which an image is sparse, and gets a more sensitive pass at its edges. A
    # higher value detects a tiny isolated character on a more cluttered background, at a time cost.
    max_sparse_edge_density: float = 0.003
    # The padding that an annotator would leave around a word, in line heights. A higher value
    # includes more of a blurred edge, and fits less tightly.
    end_margin: float = 0.06
    side_margin: float = 0.04

    # The rest differ between scene text and a dense page, which has sharp edges, narrow spaces and
    # loosely annotated lines. They are interpolated by the amount of text in the tile.
    # The minimum padding in pixels.
    min_margin: float = 1.6
    dense_min_margin: float = 0.6
    # The ratio of word probability to line probability below which a column is a space. A higher
    # value detects narrower spaces, and splits more words.
    word_probability_ratio: float = 0.5
    dense_word_probability_ratio: float = 0.75
    # A line's padding beyond its words, in line heights.
    dense_line_end_margin: float = 0.14
    dense_line_side_margin: float = 0.08

    @staticmethod
    def from_state_dict(state_dict: StateDict) -> PostprocessConfig:
        values = {name: float(require_array(state_dict, key)) for name, key in _STORED_KEYS.items()}
        return PostprocessConfig(**values)

    def to_state_dict(self) -> StateDict:
        return {_STORED_KEYS[name]: np.array(value) for name, value in asdict(self).items()}

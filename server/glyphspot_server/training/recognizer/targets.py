"""Converts a batch's labels to the index arrays that the loss takes, for one alphabet."""

import string
from dataclasses import dataclass

import numpy as np

from glyphspot.arrays import IndexArray
from glyphspot.recognition.alphabet import BLANK, CJK_PLACEHOLDER, SPACE, SpecialToken
from glyphspot.recognition.preprocess import FRAME_WIDTH
from glyphspot.recognition.scripts import NON_LATIN_SCRIPTS

from .architecture import Architecture
from .line_pool import LineBatch
from .line_sample import COLUMN_LABEL
from .scripts import SCRIPT_CONFIGS

_CODE_COUNT = 1 << 16
NO_CLASS = -1


@dataclass(frozen=True)
class Targets:
    """For n lines with at most l symbols and k CJK characters in all.

    `classes` (n, l + 1) is the blank and then each label, padded with blanks. `alternatives` is
    the class that also matches each, or NO_CLASS. `label_lengths` and `frame_counts` are (n,).
    `cjk_lines` and `cjk_classes` (k,) are each character's line and its row in the classifier.
    """

    classes: IndexArray
    alternatives: IndexArray
    label_lengths: IndexArray
    frame_counts: IndexArray
    cjk_lines: IndexArray
    cjk_classes: IndexArray


class LabelEncoder:
    """A run of symbols that the alphabet lacks becomes one token for its script."""

    def __init__(self, architecture: Architecture) -> None:
        alphabet = architecture.alphabet
        self._token_classes = [alphabet.find(token) for token in SpecialToken]
        self._classes = np.full(_CODE_COUNT, alphabet.index(SpecialToken.OTHER_SCRIPT))
        for script in NON_LATIN_SCRIPTS:
            if script.special_token and script.special_token in alphabet:
                codes = [*map(ord, SCRIPT_CONFIGS[script.name].symbols)]
                self._classes[codes] = alphabet.index(script.special_token)
        # A recognizer that could read the column's characters sees it as wrongly oriented.
        reads_columns = any(
            s.supports_vertical and s.symbol_pattern.search(alphabet) for s in NON_LATIN_SCRIPTS
        )
        column_token = SpecialToken.UPSIDE_DOWN if reads_columns else SpecialToken.HAN_OR_KANA
        self._classes[ord(COLUMN_LABEL)] = alphabet.index(column_token)
        self._classes[[*map(ord, alphabet)]] = np.arange(len(alphabet))
        self._cjk_classes = np.full(_CODE_COUNT, NO_CLASS)
        if cjk_codes := [*map(ord, architecture.cjk_characters)]:
            self._classes[cjk_codes] = alphabet.index(CJK_PLACEHOLDER)
            self._cjk_classes[cjk_codes] = np.arange(len(cjk_codes))
        self._classes[0], self._cjk_classes[0] = BLANK, NO_CLASS

        lower, upper = (
            [*map(alphabet.index, letters)]
            for letters in (string.ascii_lowercase, string.ascii_uppercase)
        )
        self._to_upper, self._to_lower = np.arange(len(alphabet)), np.full(len(alphabet), NO_CLASS)
        self._to_upper[lower], self._to_lower[upper] = upper, lower

    def encode_batch(self, batch: LineBatch) -> Targets:
        codes, ignores_case = batch.records["label"], batch.records["ignores_case"][:, None]
        codes = codes[:, : max(np.count_nonzero(codes.any(axis=0)), 1)]
        classes = np.pad(self._classes[codes], ((0, 0), (1, 0)))
        is_repeated_token = np.isin(classes[:, 1:], self._token_classes) & (np.diff(classes) == 0)
        classes[:, 1:][is_repeated_token] = BLANK
        order = np.argsort(classes[:, 1:] == BLANK, axis=1, kind="stable")
        classes[:, 1:] = np.take_along_axis(classes[:, 1:], order, axis=1)

        classes = np.where(ignores_case, self._to_upper[classes], classes)
        alternatives = np.where(ignores_case, self._to_lower[classes], NO_CLASS)
        alternatives[batch.records["ignores_spaces"], 0] = SPACE
        cjk_classes = self._cjk_classes[codes]
        is_cjk = cjk_classes != NO_CLASS
        return Targets(
            classes,
            alternatives,
            np.count_nonzero(classes, axis=1),
            batch.widths // FRAME_WIDTH,
            is_cjk.nonzero()[0],
            cjk_classes[is_cjk],
        )

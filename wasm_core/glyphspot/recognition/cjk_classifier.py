"""A linear classifier that identifies a CJK character from the embedding at its placeholder."""

from collections.abc import Collection

import numpy as np

from ..arrays import FloatArray, IndexArray
from ..errors import ModelError
from ..kernels.layers import Layer
from ..kernels.network import ACTIVATION_SCALE, Activations, Network
from ..model_io import StateDict, require_array
from .scripts.han import LANGUAGES

# In nats, for a character that the line's language uses: many variants differ by one stroke.
_LANGUAGE_PRIOR_BONUS = 5
_TOP_K = 3


class CjkClassifier:
    def __init__(self, state_dict: StateDict) -> None:
        self._code_points = code_points = require_array(state_dict, "characters.codes", None)
        if code_points.dtype.kind not in "iu":
            raise ModelError(
                f"array 'characters.codes' must hold integers, got dtype {code_points.dtype}"
            )
        if len(invalid := code_points[code_points >> 16 != 0]):
            raise ModelError(
                f"array 'characters.codes' must hold code points from 0 to 0xFFFF, got {invalid[0]}"
            )
        usage_bits = require_array(state_dict, "characters.usage", len(code_points)).astype(np.intp)
        # (classes, languages): 1 where the language uses the character.
        self._language_usage = (usage_bits[:, None] >> np.arange(len(LANGUAGES)) & 1).astype(float)
        self._class_indices = {chr(code): index for index, code in enumerate(code_points.tolist())}
        head_weights = require_array(state_dict, "characters.table.weights", None, 1, 1, None)
        self.embedding_size = head_weights.shape[3]
        layer = Layer("table", len(code_points), (1, 1), relu=False)
        self._head = Network([layer], state_dict, "characters", self.embedding_size)

    def __call__(
        self,
        embeddings: Activations,
        line_indices: IndexArray,
        requested_languages: Collection[str],
    ) -> tuple[IndexArray, FloatArray]:
        """The (k,) code points and (k,) error odds for (k, embedding_size) `embeddings`."""
        logits, indices = self._head(embeddings[None])[0], np.arange(len(embeddings))
        top_classes, top_logits = np.empty((2, len(embeddings), _TOP_K), np.intp)
        for rank in range(_TOP_K):
            top_classes[:, rank] = best_classes = logits.argmax(axis=1)
            top_logits[:, rank] = logits[indices, best_classes]
            logits[indices, best_classes] = np.iinfo(np.int16).min
        votes = np.zeros((line_indices[-1] + 1, len(LANGUAGES)))
        np.add.at(votes, line_indices, self._language_usage[top_classes[:, 0]])
        line_languages = _select_languages(votes + votes.mean(axis=0) / 2, requested_languages)
        in_language = self._language_usage[top_classes, line_languages[line_indices][:, None]]
        scores = top_logits / ACTIVATION_SCALE + _LANGUAGE_PRIOR_BONUS * in_language
        error_odds = np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1) - 1
        return self._code_points[top_classes[indices, scores.argmax(axis=1)]], error_odds

    def predict_script_codes(
        self, texts: list[str], requested_languages: Collection[str]
    ) -> list[str]:
        """Hans, Hant or Jpan for each of `texts`. The votes of all of them break ties."""
        classes_by_line = (
            [self._class_indices[char] for char in text if char in self._class_indices]
            for text in texts
        )
        votes = np.array([self._language_usage[classes].sum(axis=0) for classes in classes_by_line])
        script_codes = [*LANGUAGES.values()]
        languages = _select_languages(votes + votes.sum(0) / (votes.sum() + 1), requested_languages)
        return [script_codes[language_index] for language_index in languages]


def _select_languages(votes: FloatArray, requested_languages: Collection[str]) -> IndexArray:
    """The argmax of (n, languages) `votes`, restricted to `requested_languages` if any is CJK."""
    allowed_mask = np.array([language in requested_languages for language in LANGUAGES])
    indices: IndexArray = np.where(allowed_mask | ~allowed_mask.any(), votes, -1).argmax(axis=1)
    return indices

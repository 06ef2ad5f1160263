"""The text that a redacted page still shows."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ...core.result import Line, Result, Word
from ...redaction import remove_covered_text


def find_visible_lines(result: Result) -> list[Line]:
    """Each uncovered part of a word becomes a word. Without `covers`, all text is redacted."""
    if "covers" not in result:
        return []
    visible_lines = []
    for line, redacted_line in zip(
        result["lines"], remove_covered_text(result)["lines"], strict=True
    ):
        originals = {str(word["quad"]): word for word in line["words"]}
        parts = [
            part
            for word in redacted_line["words"]
            if word.get("text")
            for part in _split_at_covers(originals[str(word["quad"])], word)
        ]
        visible_lines.append(line | {"words": parts})
    return visible_lines


def _split_at_covers(word: Word, redacted_word: Word) -> Iterator[Word]:
    if redacted_word.get("text") == word.get("text"):
        yield word
        return
    visible_positions, margin = {*redacted_word["places"]}, 0.5 / len(word["text"])
    characters = zip(word["text"], word["places"], strict=True)
    top_left, top_right, bottom_right, bottom_left = np.array(word["quad"])
    for is_visible, group in groupby(characters, lambda pair: pair[1] in visible_positions):
        if is_visible:
            text, positions = zip(*group, strict=True)
            fractions = np.clip([[min(positions) - margin], [max(positions) + margin]], 0, 1)
            top = top_left + fractions * (top_right - top_left)
            bottom = bottom_left + fractions * (bottom_right - bottom_left)
            yield word | {"text": "".join(text), "quad": [*top.tolist(), *bottom[::-1].tolist()]}

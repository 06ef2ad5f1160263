"""FASText's last step (section 4.2): a word is kept only if its OCR confidence is high enough."""

from glyphspot.pipeline import recognize_text

# Both were chosen on icdar2013 `train`.
SENSITIVITY = 0.9  # above the default, because the line classifier is only a prefilter here
MIN_CONFIDENCE = 0.35


def filter_words_by_ocr(source, lines):
    """Return the lines with only their confident words, as the recognizer splits them."""
    filtered_lines = []
    for line in recognize_text(source, {"lines": lines})["lines"]:
        # OCR confidence is about the spelling, so a line with a high score needs less of it.
        threshold = MIN_CONFIDENCE * 2 * (1 - line["score"])
        if words := [word for word in line["words"] if word["confidence"] > threshold]:
            filtered_lines.append({**line, "words": words})
    return filtered_lines

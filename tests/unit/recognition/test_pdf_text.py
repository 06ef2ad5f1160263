"""A PDF's visible text corrects recognized words, and its hidden text never appears."""

import pytest

import glyphspot
from glyphspot.platforms.pillow import open_image
from glyphspot.recognition.pdf_text import correct_with_pdf_text
from tests.support.pdfs import make_page_pdf, show_text
from tests.support.recognized_lines import make_text_line, make_text_result

WHITE_PATCH = "1 g 0 50 300 30 re f 0 g "


def correct_word(content, recognized_text, confidence=0.99):
    """`recognized_text` is one word, in a box around all that `show_text` draws by default."""
    line = make_text_line(recognized_text)
    quad = [[50, 78], [400, 78], [400, 120], [50, 120]]
    line["words"][0] |= {"quad": quad, "confidence": confidence}
    characters = open_image(make_page_pdf(content)).pdf_page["characters"]
    [line] = correct_with_pdf_text(make_text_result((834, 278), line), characters)["lines"]
    [word] = line["words"]
    assert (word["text"], len(word["places"])) == (line["text"], len(line["text"]))
    return line["text"]


@pytest.mark.parametrize("rotation", [0, 90])
def test_confusable_letters_are_read_as_typed(rotation):
    text = "I am Ill, IlI1O0 and kIlO"
    result = glyphspot.detect(
        make_page_pdf(show_text(text), page=f"/Rotate {rotation}"), read="eng"
    )
    assert glyphspot.lay_out(result)["text"].strip() == text


@pytest.mark.parametrize(
    ("typed", "recognized", "confidence", "expected"),
    [
        ("modern", "modem", 0.99, "modern"),
        ("Illinois", "IIinois", 0.99, "Illinois"),
        ("Oslo", "0sIo", 0.99, "Oslo"),
        ("office", "officc", 0.5, "office"),
        ("office", "officc", 0.99, "officc"),  # the PDF's character map may be wrong
        ("Wrong", "Right", 0.1, "Right"),
        ("longer", "long", 0.1, "long"),
    ],
)
def test_only_a_close_match_replaces_a_word(typed, recognized, confidence, expected):
    assert correct_word(show_text(typed), recognized, confidence) == expected


@pytest.mark.parametrize(
    "content",
    [
        "3 Tr " + show_text("4711"),
        "1 g " + show_text("4711"),
        "0 0 1 1 re W n " + show_text("4711"),
        show_text("4711") + WHITE_PATCH,
        show_text("4711") + "0 50 300 30 re f",
        show_text("4711") + WHITE_PATCH + show_text("9"),
    ],
    ids=["invisible", "white", "clipped", "under a patch", "under a cover", "overprinted"],
)
def test_hidden_text_corrects_nothing(content):
    assert correct_word(show_text("4711"), "4712", 0.1) == "4711"
    assert correct_word(content, "4712", 0.1) == "4712"

"""The text matcher, as search and `hide_text` use it."""

import pytest

from glyphspot import Options
from glyphspot.redaction.pii import find_pii_matches
from glyphspot.redaction.search import search_text
from tests.support.text_results import make_text_result

STATEMENT = """\
Date      Amount      Due
01 Mar    1,154.80    03 Mar
02 Mar    45.20       04 Mar
05 Mar    -12.50      06 Mar"""


def search(text, query):
    return [match["text"] for match in search_text(make_text_result(text), query)]


def find_redacted(text, phrase, confidence=1.0):
    matches = find_pii_matches(make_text_result(text, confidence), Options(hide_text=[phrase]))
    return [match["text"] for match in matches if match["kind"] == "text"]


@pytest.mark.parametrize("find", [search, find_redacted])
@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("ask MAREN OAKHOLLOW now", "Maren Oakhollow", ["MAREN OAKHOLLOW"]),
        ("ask Maren Oakho1Iow now", "Maren Oakhollow", ["Maren Oakho1Iow"]),
        ("please go and ask Maren Oak-\nhollow now", "Oakhollow", ["Oak- hollow"]),
        ("ask Jose now", "José", ["Jose"]),
        ("Yıldız Łukasz Søren Đặng", "yildiz lukasz soren dang", ["Yıldız Łukasz Søren Đặng"]),
        ("علي كريمي", "علی کریمی", ["علي كريمي"]),
        ("请问王小明在吗", "王小明", ["王小明"]),
        ("काम कम", "कम", ["कम"]),
        ("काम कम", "काम", ["काम"]),
        ("한국", "하", []),
        ("card 4111 1111 1111 1111", "4111111111111111", ["4111 1111 1111 1111"]),
        ("all call hail", "hall", []),
        ("hello", "10", []),
        ("C and C++", "C++", ["C++"]),
        (STATEMENT, "8003", []),
        (STATEMENT, "-45.20", []),
        (STATEMENT, "4520", []),
        (STATEMENT, "-12.50", ["-12.50"]),
        (STATEMENT, "+12.50", []),
        (STATEMENT, "1154.80", ["1,154.80"]),
        ("paid 1,154.80 03 Mar", "8003", []),
    ],
)
def test_search_and_redaction_agree(find, text, phrase, expected):
    assert find(text, phrase) == expected


@pytest.mark.parametrize("query", ["80 03", "1,154.80 45.20", "Mar 02", " "])
def test_search_does_not_join_cells(query):
    assert search(STATEMENT, query) == []


def test_only_search_matches_short_phrase_inside_word():
    assert search("a planner and Joanna", "Ann") == ["ann", "ann"]
    assert find_redacted("a planner and Joanna", "Ann") == []


def test_search_match_has_lines_and_quads_across_wrap():
    result = make_text_result("the first line of a long paragraph\nthat wraps here")
    [match] = search_text(result, "paragraph that")
    assert (match["lines"], len(match["quads"])) == ([0, 1], 2)


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [("ask Marcn now", "Maren", "Marcn"), ("ask Srnith now", "Smith", "Srnith")],
)
def test_edit_is_allowed_only_at_low_confidence(text, phrase, expected):
    assert find_redacted(text, phrase, confidence=0.7) == [expected]
    assert find_redacted(text, phrase, confidence=0.99) == []


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("Signed: OAKHOLLOW, MAREN", "Maren Oakhollow", "OAKHOLLOW, MAREN"),
        ("Dear Maren, ask Ms Oakhollow", "Maren Oakhollow", "Maren Oakhollow"),
        ("see Maren J. Oakhollow", "Maren Oakhollow", "Maren J. Oakhollow"),
        ("Ms Hall will call all in the hall", "Ann Hall", "Hall"),
        ("Mark the date. Dear Mark,", "Mark Lee", "Mark"),
    ],
)
def test_full_name_covers_its_parts(text, phrase, expected):
    assert " ".join(find_redacted(text, phrase)).replace(",", "") == expected.replace(",", "")

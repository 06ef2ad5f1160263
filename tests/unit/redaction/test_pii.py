"""Selective redaction of PII and phrases."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import glyphspot
from glyphspot import Options
from glyphspot.platforms.pillow import open_image
from glyphspot.redaction.patterns import find_pii_spans
from glyphspot.redaction.pii import find_pii_matches
from glyphspot.redaction.word_gaps import mark_joined_words
from tests.support.synthetic_images import (
    BACKGROUND_COLOR,
    TEXT_COLOR,
    compute_union_polygon,
    make_line,
)
from tests.support.text_results import make_text_result


def find_pii(text, hide="private", **options):
    matches = find_pii_matches(make_text_result(text), Options(hide=hide, **options))
    return [(match["kind"], match["text"]) for match in matches]


@pytest.mark.parametrize(
    ("kind", "pii"),
    [
        *(
            ("email", text)
            for text in ("j.doe+42@example.org", "josé@example.es", "ana @example.com")
        ),
        *(
            ("email", text)
            for text in ("ana©example.com", "ana@example. com", "ana. lee@example.io")
        ),
        *(("phone", text) for text in ("+44 7700 900886", "(202) 555-0186", "020 7946 O958")),
        *(("phone", text) for text in ("06.12.34.56.78", "٠٥٠١٢٣٤٥٦٧", "13812345678")),
        *(("card", text) for text in ("4111 1111 1111 1112", "3782-822463-10005", "**** 1234")),
        *(("iban", text) for text in ("DE19 5171 2350 6601 1481 44", "GB00WEST12345698765432")),
        *(("ip", text) for text in ("203.0.113.7", "10.0,0.1:8080", "2001:db8::8a2e:370:7334")),
        *(("key", text) for text in ("GkIaXJIByIaNC0lm5gIUCgvM", "sk-live-abcdefghijkl")),
        *(("key", text) for text in ("nfF61ktvp5T5 SBWVrzySHXMg", "9f86d081884c7d659a2feaa0")),
        *(("key", text) for text in ("ZHGGFQTSHGITKFJELVHA", "abcdefghijklmno7pq")),
        ("key", "X7K9-QQ2M-HHTR-44PL"),
        *(
            ("email", text)
            for text in ("ana(@example.com", "иван@пример.example", "राम@example.in")
        ),
        *(("phone", text) for text in ("0171/234567", "089/12 34 56", "0470/12.34.56")),
        *(("card", text) for text in ("•••• 4242", "4929 17** **** 6152", "492917XXXXXX6152")),
        ("iban", "MT84 MALT 0110 0001 2345 MTLC AST0 01S"),
        *(("ip", text) for text in ("2001:db8:96c0:1234::/64", "2001:db8::", "fe80::0cfrom")),
        *(("id", text) for text in ("542-18-7731", "QQ 12 34 56 C")),
        *(("name", text) for text in ("Priyanka Raghunathan", "Ann Hall", "J. R. van der Berg")),
        ("address", "1482 Juniper Hollow Road, Apt 4B, Alder Falls, OR 97405-2211"),
        ("address", "Flat 2, 17 Mill Lane, Stoke on Trent ST4 2AB"),
        ("address", "Lindenstraße 12, 50674 Köln"),
        ("address", "8 rue de la Paix, 75002 Paris"),
    ],
)
def test_pii_span_is_exact_despite_ocr_errors(kind, pii):
    assert find_pii(f"Please use {pii} on Monday.") == [(kind, pii)]


def test_consecutive_numbers_are_matched_to_last_digit():
    text = "4111 1111 1111 1111 (142) 240-0348 020 7946 0958 and"
    assert find_pii(text)[-1][1].endswith("020 7946 0958")


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("user=ana password: hunter2 next", "key", "hunter2"),
        ("dbPassword: hunter2x", "key", "hunter2x"),
        ("PGPASSWORD=marigold psql", "key", "marigold"),
        ("mysql -u root -pMarigold77 shop", "key", "Marigold77"),
        ("postgres://admin:tulip@localhost/app", "key", "tulip"),
        ("password: correct horse battery", "key", "correct horse battery"),
        ('secret="open the door" next', "key", "open the door"),
        ("Passwort: Sommer24!", "key", "Sommer24!"),
        ("Пароль: zima2027", "key", "zima2027"),
        ("密码：tiger88", "key", "tiger88"),
        ("Visa ending in 4242", "card", "4242"),
        ("Amount 12.50 4716 3311 1947 1175 99.00", "card", "4716 3311 1947 1175"),
        ("1042,5105105105105100,09/27", "card", "5105105105105100"),
        ("NL91 ABNA 0417 1643 00 BIC ABNANL2A", "iban", "NL91 ABNA 0417 1643 00"),
        ("her date of birth is 04/17/1981, and", "birth-date", "04/17/1981"),
        ("born in Leeds on 3rd March 1975 and", "birth-date", "3rd March 1975"),
        ("Geburtsdatum\n01.02.1990", "birth-date", "01.02.1990"),
        ("her passport is X48291K7.", "id", "X48291K7"),
        ("Employee no.      E-20417", "id", "E-20417"),
        ("Dear Ms Zyxwort, thank you", "name", "Zyxwort"),
        ("Surname      Quennevault", "name", "Quennevault"),
        ("姓名：王小明", "name", "王小明"),
        ("Address: The Old Forge, Zennor", "address", "The Old Forge, Zennor"),
    ],
)
def test_context_identifies_item(text, kind, expected):
    assert find_pii(text, hide=kind) == [(kind, expected)]


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("Send it to anne-\nmarie@example.com today", "email", "anne- marie@example.com"),
        ("To elizabeth.montgome\nry@example.com", "email", "elizabeth.montgome ry@example.com"),
        ("Please send it to\nmarie@example.com", "email", "marie@example.com"),
        ("To marie@exam\nple.com today", "email", "marie@exam ple.com"),
        ("To marie@example.com\ntoday", "email", "marie@example.com"),
        ("12 May    4929 1711    Paid\n2026      8034 6153", "card", "4929 1711 8034 6153"),
        ("Call    (415) 555-    Paid\nus      0132          late", "phone", "(415) 555- 0132"),
        ("To GB29 NWBK 6016\n1331 9268 19 by May", "iban", "GB29 NWBK 6016 1331 9268 19"),
        ("The host is 203.0.\n113.7 now", "ip", "203.0. 113.7"),
        ("Signed            Witness: Tobias\nWrenfield", "name", "Tobias Wrenfield"),
    ],
)
def test_wrapped_item_is_matched_whole(text, kind, expected):
    assert find_pii(text, hide=kind) == [(kind, expected)]


def test_column_header_labels_every_cell_below():
    table = "Born          Joined\n01.02.1990    03.04.2020\n05.06.1985    07.08.2021"
    assert find_pii(table) == [("birth-date", "01.02.1990"), ("birth-date", "05.06.1985")]


def test_name_is_covered_wherever_it_recurs():
    matches = find_pii("Dr Zyxwort wrote. We thank Zyxwort for it, at /home/zyxwort too.")
    assert matches == [("name", "Zyxwort"), ("name", "Zyxwort"), ("name", "zyxwort")]


def test_item_has_every_kind_that_it_could_be():
    [match] = find_pii_matches(make_text_result("SSN 542-18-7731"), Options(hide="private"))
    assert match["kinds"] == ["id", "phone"]
    assert find_pii("SSN 542-18-7731", hide="phone") == [("phone", "542-18-7731")]


def test_keep_text_exempts_from_kinds_but_not_from_hide_text():
    text = "Contract 2026-004417 or 2026-004418"
    assert find_pii(text, keep_text=["2026-004417"]) == [("phone", "2026-004418")]
    assert find_pii(text, None, keep_text=["2026-004417"], hide_text=["2026-004417"]) == [
        ("text", "2026-004417")
    ]


def test_unread_line_is_covered_whole_however_short():
    line = make_line(100, 50, 30, 20) | {"text": "", "confidence": 0, "unread": "No network."}
    [match] = find_pii_matches({"lines": [line]}, Options(hide="email"))
    assert compute_union_polygon([{"quad": match["quads"][0]}]).contains(
        compute_union_polygon([line])
    )


def test_number_whose_middle_was_missed_is_covered_whole():
    result = make_text_result("card 400        65556 or 12")
    result["suspects"] = [make_line(140, 30, 80, 20)["quad"]]
    [match] = find_pii_matches(result, Options(hide="card"))
    assert (
        np.min(match["quads"], axis=(0, 1))[0],
        np.max(match["quads"], axis=(0, 1))[0],
    ) == pytest.approx((70, 230), abs=2)


def test_fragments_of_a_missed_line_are_covered_together():
    fragments = [make_line(x, 50, length, 20) for x, length in ((40, 20), (110, 100), (190, 40))]
    result = {
        "lines": [],
        "suspects": [line["quad"] for line in [*fragments, make_line(400, 50, 20, 20)]],
    }
    [match] = find_pii_matches(result, Options(hide="card"))
    assert len(match["quads"]) == len(fragments)


@pytest.mark.parametrize(
    ("rule_extent", "expected"),
    [
        pytest.param((0, 1), "team@x.example", id="none"),
        pytest.param((20, 240), "billing team@x.example", id="underline"),
        pytest.param((0, 400), "team@x.example", id="table border"),
    ],
)
def test_cover_grows_over_words_that_an_underline_joins(rule_extent, expected):
    result = make_text_result("billing team@x.example today")
    image = Image.new("RGB", (400, 60), "white")
    draw = ImageDraw.Draw(image)
    for word in result["lines"][0]["words"]:
        (left, top), _, (right, _), _ = word["quad"]
        draw.rectangle((left, top + 6, right, top + 12), "black")
    draw.line((rule_extent[0], 38, rule_extent[1], 38), "black")
    [match] = find_pii_matches(mark_joined_words(open_image(image), result), Options(hide="email"))
    assert match["text"] == expected


@pytest.mark.parametrize(("dot_count", "expected"), [(4, ["9903"]), (0, [])])
def test_digits_after_unrecognized_dots_are_a_card(dot_count, expected):
    result = make_text_result("      9903 expires soon")
    result["suspects"] = [make_line(70 - 10 * i, 30, 6, 6)["quad"] for i in range(dot_count)]
    assert [match["text"] for match in find_pii_matches(result, Options(hide="card"))] == expected


@pytest.mark.parametrize("unit", ["1 ", "a.", "A ", "Ab ", "*", "a@", "1\n", "Name\n", "aB3", "1:"])
@pytest.mark.timeout(60)
def test_repetitive_text_does_not_backtrack(unit):
    text = unit * 3000
    assert all(0 <= start < end <= len(text) for _, start, end in find_pii_spans(text))


@pytest.mark.parametrize(
    "text",
    [
        "On 12.03.2025 at 14:32:10, or 2025-03-12 14:32, in 2014-2025",
        "Total $1,250,000.00 and 3.40 6.20 5.95 of 1.2.3",
        "Internationalization of getElementById in /usr/share/applications",
        "Revenue 1 250 000 in 2024 2025 2026, or 1.234.567,89 EUR",
        "Meeting 10.30 - 11.45 in room 12, on version 2.14.0.1",
        "Key: Results improved. Mark the date, and May will do.",
        "1204\n3310\n4417\n2950\n5128\n6003",
        "Name      Phone      Address",
        "09:03\n09:04\n09:04\n09:07",
    ],
)
def test_non_pii_text_has_no_matches(text):
    assert find_pii(text) == []


LINES = ["Write to mail:ana@example.org or call Maren", "Oakhollow on 020 7946 0958 after lunch"]


@pytest.mark.parametrize(
    ("options", "redacted_texts"),
    [
        ({"hide": "private"}, ["ana@example.org", "Maren", "Oakhollow", "020 7946 0958"]),
        ({"hide": "phone,card"}, ["020 7946 0958"]),
        ({"hide_text": ["Maren Oakhollow"]}, ["Maren", "Oakhollow"]),
        ({"hide": "email", "hide_text": ["lunch"]}, ["ana@example.org", "lunch"]),
        ({"hide": "all", "hide_text": ["lunch"]}, LINES),
        ({}, LINES),
    ],
)
def test_only_selected_characters_are_redacted(options, redacted_texts):
    image, font = (
        Image.new("RGB", (640, 160), BACKGROUND_COLOR),
        ImageFont.truetype("DejaVuSans.ttf", 22),
    )
    target_mask, allowed_mask = np.zeros((2, 160, 640), bool)
    for line_index, line in enumerate(LINES):
        ImageDraw.Draw(image).text((40, 40 + 32 * line_index), line, TEXT_COLOR, font)
        for text in (text for text in redacted_texts if text in line):
            start = 40 + round(font.getlength(line[: line.index(text)]))
            end, rows = (
                start + round(font.getlength(text)),
                slice(40 + 32 * line_index, 70 + 32 * line_index),
            )
            target_mask[rows, start:end] = allowed_mask[rows, start - 12 : end + 12] = True
    text_mask = np.asarray(image)[..., 0] < 150

    [png_bytes] = glyphspot.export("hidden", image, glyphspot.detect(image, **options)).values()

    redacted_mask = ~np.asarray(Image.open(io.BytesIO(png_bytes))).any(axis=2)
    assert redacted_mask[text_mask & target_mask].all()
    assert not redacted_mask[text_mask & ~allowed_mask].any()


@pytest.mark.parametrize(
    ("pitch", "cells", "expected"),
    [
        (75, ["4111", "1111", "1111", "1111"], ["4111 1111 1111 1111"]),
        (110, ["4532", "0151", "1283", "0367"], ["4532 0151 1283 0367"]),
        (200, ["4111", "1111", "1111", "1111"], []),
        (200, ["Password", "hunter2"], ["hunter2"]),
    ],
)
def test_match_may_span_adjacent_cells(pitch, cells, expected):
    cell_fields = [{"text": text, "confidence": 1, "words": []} for text in cells]
    lines = [
        make_line(100 + pitch * index, 50, 50, 20) | fields
        for index, fields in enumerate(cell_fields)
    ]
    assert [
        match["text"] for match in find_pii_matches({"lines": lines}, Options(hide="private"))
    ] == expected


def test_low_confidence_text_is_redacted_unless_too_short_for_pii():
    def make_recognized_line(y, length, confidence):
        fields = {"text": "xyz" * bool(confidence), "confidence": confidence}
        line = make_line(200, y, length, 20)
        return line | fields | {"words": [line["words"][0] | fields]}

    lines = [
        make_recognized_line(20, 200, 0.2),
        make_recognized_line(60, 200, 0),
        make_recognized_line(100, 30, 0),
        make_recognized_line(140, 200, 0.9),
    ]
    fallback_quads = [make_line(200, 180, 200, 20)["quad"], make_line(200, 140, 220, 30)["quad"]]

    matches = find_pii_matches(
        {"lines": lines, "suspects": fallback_quads}, Options(hide="private")
    )

    assert [round(np.mean(match["quads"], axis=(0, 1))[1]) for match in matches] == [20, 60, 180]


@pytest.mark.parametrize("options", [{"hide": "names"}, {"hide_text": "Ann"}, {"hide_text": [" "]}])
def test_invalid_redaction_options_are_rejected(options):
    with pytest.raises(glyphspot.OptionError, match="hide"):
        glyphspot.detect(np.zeros((9, 9), np.uint8), **options)

"""The links of a laid-out result."""

import pytest

import glyphspot
from tests.support.text_results import make_text_result


def find_urls(text):
    return [link["url"] for link in glyphspot.lay_out(make_text_result(text))["links"]]


@pytest.mark.parametrize(
    "text",
    [
        "GST ID: 000849813504",
        "Tax No. 012 345 6789",
        "Receipt #: 001-1234567",
        "Invoice no 0201-2018-44",
        "(002043319-W)",
        "Order 112-4455667-1234567",
        "Terminal 00123456 on 03-04-2018 12:30",
        "Contact us with order no 0171 2345678",
        "Total 1 250 000",
    ],
)
def test_other_numbers_are_not_phone_links(text):
    assert find_urls(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TEL: 07-3507405", "tel:073507405"),
        ("Tel No: 3271 9872", "tel:32719872"),
        ("We are on +44 (0)20 7946 0958.", "tel:+442079460958"),
        ("London 020 7946 0958 daily", "tel:02079460958"),
        ("Paris 06.12.34.56.78", "tel:0612345678"),
        ("Office 202-555-0186", "tel:2025550186"),
        ("during the day we are on +44 20 7946\n0958 as usual", "tel:+442079460958"),
        ("during the day we are on 415-555-\n0132 as usual", "tel:4155550132"),
        ("please send it all to anna.berg-\nlind@example.com", "mailto:anna.berg-lind@example.com"),
        ("please write to anna@north-\nwind.example today", "mailto:anna@north-wind.example"),
        ("please write to priyanka.rao@\nexample.com today", "mailto:priyanka.rao@example.com"),
        ("please write to anna@example.com.\nThanks again", "mailto:anna@example.com"),
        ("see https://example.com/general-\nterms for more", "https://example.com/general-terms"),
        ("see https://example.com/legal/\nterms/2026 now", "https://example.com/legal/terms/2026"),
        ("you can see https://example.com/a\nfor more", "https://example.com/a"),
        ("you can also look at www.north-\nwind.example now", "https://www.north-wind.example"),
    ],
)
def test_link_is_whole(text, expected):
    assert find_urls(text) == [expected]


def test_address_that_wraps_ambiguously_gives_no_link():
    assert find_urls("Mail: elizabeth.montgome\nry@example.com") == []

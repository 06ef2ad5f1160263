"""The non-Latin recognizers on synthetic text, and the decoding of their symbols to text."""

import unicodedata

import pytest
from bidi.algorithm import get_display
from PIL import Image
from rapidfuzz.distance import Levenshtein

import glyphspot
from glyphspot.recognition.scripts import arabic, bidi, devanagari, han
from glyphspot.recognition.scripts.homoglyphs import CYRILLIC, GREEK
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, load_font

SANS_FONT, CJK_FONT = "DejaVu Sans", "Noto Sans CJK SC"
LINES = [
    ("Добро пожаловать", SANS_FONT, "Cyrl"),
    ("Вітаємо в місті", SANS_FONT, "Cyrl"),
    ("Καλώς ήρθατε", SANS_FONT, "Grek"),
    ("ברוכים הבאים", SANS_FONT, "Hebr"),
    ("مدينة القاهرة", "Noto Naskh Arabic", "Arab"),
    ("خیابان بزرگ", "Noto Naskh Arabic", "Arab"),
    ("ئۇيغۇر تىلى", "UKIJ Tuz", "Arab"),
    ("नमस्ते दुनिया", "Lohit Devanagari", "Deva"),
    ("欢迎光临北京饭店", CJK_FONT, "Hans"),
    ("歡迎來到台北", CJK_FONT, "Hant"),
    ("東京駅はこちらです", CJK_FONT, "Jpan"),
    ("서울에 오신 것을", CJK_FONT, "Kore"),
]


def draw_sign(*lines):
    image = Image.new("RGB", (900, 90 * len(lines) + 60), BACKGROUND_COLOR)
    for line_index, (text, family, *_) in enumerate(lines):
        draw_text(image, text, (450, 75 + 90 * line_index), font=load_font(family, 40))
    return image


def recognize_image(image, languages="auto"):
    return glyphspot.detect(image, read=languages)["lines"]


@pytest.mark.parametrize(("text", "family", "script"), LINES)
@pytest.mark.parametrize("rotation", [0, 180])
def test_script_is_identified_automatically(text, family, script, rotation):
    [line] = recognize_image(draw_sign((text, family)).rotate(rotation))
    assert (line["text"], line["script"]) == (text, script)
    assert line["direction"] == ("rtl" if script in ("Arab", "Hebr") else "ltr")
    assert [word["text"] for word in line["words"]] == text.split()
    assert [len(word["places"]) for word in line["words"]] == [*map(len, text.split())]


def test_one_image_may_contain_every_script():
    lines = recognize_image(draw_sign(("Harbour Road", SANS_FONT), ("250", SANS_FONT), *LINES))
    assert [line["script"] for line in lines] == [
        "Latn",
        "Zyyy",
        *(script for _, _, script in LINES),
    ]


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("Новый iPhone за 250 рублей", SANS_FONT),
        ("חדר 125 במלון Hilton החדש", SANS_FONT),
        ("السعر 1,250.50 دينار", SANS_FONT),
        ("请用Python 3打开文件", CJK_FONT),
        ("Привет всем שלום друзья", SANS_FONT),
    ],
)
def test_one_line_may_mix_scripts(text, family):
    [line] = recognize_image(draw_sign((text, family)))
    assert Levenshtein.distance(line["text"], text) <= 1


def test_first_word_of_rtl_line_has_rightmost_box():
    [line] = recognize_image(draw_sign(("ברוכים הבאים", SANS_FONT)))
    first, second = (word["quad"][0][0] for word in line["words"])
    assert first > second


def test_vertical_columns_are_ordered_right_to_left():
    columns = ["今日は天気がいい", "明日は雨が降る"]
    image = Image.new("RGB", (400, 500), BACKGROUND_COLOR)
    for x, column in zip((240, 170), columns, strict=True):
        for char_index, character in enumerate(column):
            draw_text(image, character, (x, 70 + 44 * char_index), font=load_font(CJK_FONT, 40))
    assert [line["text"] for line in recognize_image(image)] == columns


def test_all_homoglyph_word_takes_script_of_image():
    lines = recognize_image(draw_sign(("РЕСТОРАН", SANS_FONT), ("Добро пожаловать", SANS_FONT)))
    assert lines[0]["text"] == "РЕСТОРАН"


@pytest.mark.parametrize(
    ("line", "languages"), [(LINES[0], "eng+heb"), (("ยินดีต้อนรับ", "Garuda"), "auto")]
)
def test_excluded_or_unsupported_script_gives_minimal_text_and_confidence(line, languages):
    [recognized] = recognize_image(draw_sign(line), languages)
    assert len(recognized["text"]) <= 1
    assert (recognized["confidence"] < 0.2, round(recognized["angle"] / 10)) == (True, 0)


@pytest.mark.parametrize(
    ("logical", "visual", "right_to_left"),
    [
        ("אב 12.50 גד", "דג 12.50 בא", True),
        ("אב (גד) New York הו", "וה New York (דג) בא", True),
        ("אב 20% גד.", ".דג 20% בא", True),
        ("See אב גד now", "See דג בא now", False),
    ],
)
def test_visual_and_logical_order_round_trip(logical, visual, right_to_left):
    assert bidi.reorder_line(visual, right_to_left=right_to_left)[0] == logical
    assert get_display(logical, base_dir="R" if right_to_left else "L") == visual
    assert bidi.is_right_to_left(visual) == right_to_left


@pytest.mark.parametrize("word", ["تاريخ", "תאריך"])
@pytest.mark.parametrize(
    "digits",
    [
        "2024-01-15",
        "15/01/2024",
        "10:30",
        "1,250.50",
        "4929 1712 3456 6152",
        "12-34",
        "7 8 9",
        "٢٠٢٤-٠١-١٥",
        "۱۴۰۲-۱۱-۲۵",
        "+966 12 345 6789",
    ],
)
@pytest.mark.parametrize(
    "template", ["{word} {digits}", "{digits} {word}", "{word} {digits} {word}"]
)
def test_digit_groups_invert_the_unicode_algorithm(word, digits, template):
    logical = template.format(word=word, digits=digits)
    assert bidi.reorder_line(get_display(logical, base_dir="R"), right_to_left=True)[0] == logical


@pytest.mark.parametrize("number", ["+966 12 345 6789", "+1-202-555-0147", "050 123 4567"])
def test_phone_number_set_left_to_right_keeps_its_order(number):
    assert bidi.reorder_line(f"{number} فتاه", right_to_left=True)[0] == f"هاتف {number}"


@pytest.mark.parametrize("text", ["किताब", "स्थिति", "कीर्ति", "राष्ट्रीय", "पूर्वी", "ज़िंदगी", "सर्वश्रेष्ठ"])
def test_devanagari_round_trips_through_symbols(text):
    symbols = devanagari.encode_text(text := unicodedata.normalize("NFD", text))
    assert set(symbols) <= set(devanagari.LETTERS)
    assert devanagari.decode_lines([symbols], ()) == [text]


@pytest.mark.parametrize(
    "text",
    ["هذه مكتبة في القاهرة ١٢", "کتاب‌های خانه‌ها می‌روند ۱۲۴", "ھەممە كىشى ئۈچۈن", "یہ بھی کہتے ہیں"],
)
def test_arabic_script_round_trips_to_language_code_points(text):
    symbols = arabic.encode_text(text)
    assert set(symbols) <= {*arabic.LETTERS, " "}
    assert arabic.decode_lines([symbols], ()) == [text]


def test_requested_language_resolves_homoglyphs():
    assert [arabic.decode_lines(["ايران"], languages) for languages in ([], ["fas"])] == [
        ["ايران"],
        ["ایران"],
    ]


@pytest.mark.parametrize(
    ("alphabet", "symbols", "text"),
    [
        (CYRILLIC, "Mocквa и COPT Hello A4", "Москва и СОРТ Hello A4"),
        (CYRILLIC, "пpuвeт", "привет"),
        (CYRILLIC, "дoлЖHЫ KинoПoиcк MBД", "должны КиноПоиск МВД"),
        (CYRILLIC, "ИHДOHEЗИиCKИи", "ИНДОНЕЗИИСКИИ"),
        (GREEK, "KAI EΛΛAΔA Sun", "ΚΑΙ ΕΛΛΑΔΑ Sun"),
    ],
)
def test_no_word_mixes_two_alphabets(alphabet, symbols, text):
    assert alphabet.decode_lines([symbols], ()) == [text]


def test_kana_and_punctuation_are_resolved_from_context():
    assert han.decode_lines(["コ一ヒーと努カで(すベて),3.5"], ()) == [
        "コーヒーと努力で（すべて），3.5"
    ]

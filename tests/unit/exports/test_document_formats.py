"""Plain text, Markdown, CSV, hOCR and the clipboard's HTML, checked with independent parsers."""

import csv
import io
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import glyphspot
from glyphspot import exports
from tests.support.text_lines import make_grid, make_text_line

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARAGRAPH = [
    "The ferry leaves the north quay every morn-",
    "ing and comes back at dusk with bicycles on",
    "the deck.",
]
TABLE = [["Route", "Fare"], ["North | South", "4.50"], ["=1+1", "-2.00"], ['"Express', "1,250.00"]]
STEPS = ["1. Buy a ticket", "2. Board the ferry"]


def make_page(lines, **fields):
    return {"width": 600, "height": 600, "method": "strokes", "lines": lines, **fields}


FIRST_PAGE = make_page(
    make_grid(zip(PARAGRAPH), [20], top=30, pitch=24)
    + make_grid(TABLE, (20, 300), top=160)
    + make_grid(zip(STEPS), [20], top=330, pitch=24),
    page=1,
    pages=2,
)
SECOND_PAGE = make_page(make_grid([["Bus", "2", "3.00"]], (20, 200, 300)), page=2, pages=2)


def export_text(format, *pages, name="scan.pdf"):
    return exports.export_document(format, pages, name).content


def parse_markdown(*pages):
    return ElementTree.fromstring(
        f"<body>{MARKDOWN.render(export_text('markdown', *pages))}</body>"
    )


def get_table_rows(root):
    return [[cell.text or "" for cell in row] for row in root.iter("tr")]


@pytest.mark.parametrize(
    ("format", "suffix"),
    [("text", ".text.txt"), ("markdown", ".md"), ("csv", ".csv"), ("hocr", ".hocr")],
)
def test_all_pages_are_one_file(format, suffix):
    file = exports.export_document(format, [FIRST_PAGE, SECOND_PAGE], "scan.pdf")
    assert file.name == "scan" + suffix
    assert file.content.index("Route") < file.content.index("Bus")


def test_markdown_has_unwrapped_paragraph_table_and_list():
    paragraph, table, steps = parse_markdown(FIRST_PAGE)
    assert paragraph.text == " ".join(PARAGRAPH).replace("- ", "")
    assert get_table_rows(table) == TABLE
    assert (steps.tag, [item.text for item in steps]) == ("ol", [step[3:] for step in STEPS])


def test_markdown_fence_is_longer_than_backticks_in_code():
    code = ["fence = '```';", "print(fence);"]
    [listing] = parse_markdown(make_page(make_grid(zip(code), [20], pitch=24)))
    assert listing.findtext("code").splitlines() == code


@given(
    st.lists(st.text("\\`*_[]()<>!#&;|~=+-:.1a", min_size=1, max_size=6), min_size=1, max_size=3)
)
@example(["<b>a</b>", "[a](b)", "&amp;"])
@example(["---"])
@example(["#", "a"])
@example(["1."])
def test_recognized_text_never_becomes_markdown(words):
    text = " ".join(words)
    page = make_page([make_text_line(20, 30, text)])
    [structure] = glyphspot.lay_out(page)["structure"]
    [block] = parse_markdown(page)
    if structure["kind"] == "list":  # it does start with a list marker
        assert [len(item) for item in block] == [0]
    else:
        assert (block.tag, len(block), block.text) == ("p", 0, text)


def test_csv_has_guarded_table_rows_of_equal_length():
    assert [*csv.reader(io.StringIO(export_text("csv", FIRST_PAGE, SECOND_PAGE)))] == [
        ["Route", "Fare", ""],
        ["North | South", "4.50", ""],
        ["'=1+1", "-2.00", ""],
        ['"Express', "1,250.00", ""],
        ["Bus", "2", "3.00"],
    ]


def test_batch_csv_has_guarded_file_name_and_page():
    file = exports.export_collection(
        "csv", [("a.png", make_page([])), ("=b.pdf", SECOND_PAGE)], "all"
    )
    assert file.name == "all.csv"
    assert file.content == "file,page,column_1,column_2,column_3\r\n'=b.pdf,2,Bus,2,3.00\r\n"


def test_leading_quote_does_not_swallow_tab_separated_rows():
    rows = [['"Express', "4.50"], ['12" pipe', "2.00"], ["Bus", "3.00"]]
    text = glyphspot.lay_out(make_page(make_grid(rows, (20, 300))))["text"]
    assert [*csv.reader(io.StringIO(text), "excel-tab")] == rows


@pytest.mark.parametrize("text", ["+44 20 7946 0958", "@name see this", "--amend", "=1+1"])
def test_text_outside_tables_is_not_guarded(text):
    assert glyphspot.lay_out(make_page([make_text_line(20, 30, text)]))["text"] == text + "\n"


def test_html_has_guarded_table_and_escaped_text():
    lines = [*FIRST_PAGE["lines"], make_text_line(20, 450, "<img src=x> & more")]
    html = glyphspot.lay_out(make_page(lines))["html"]
    _, table, steps, last = ElementTree.fromstring(f"<body>{html}</body>")
    assert get_table_rows(table)[2] == ["'=1+1", "-2.00"]
    assert [item.get("value") for item in steps] == ["1", "2"]
    assert (last.text, len(last)) == ("<img src=x> & more", 0)


def test_hocr_is_accepted_by_hocr_tools(tmp_path):
    path = tmp_path / "scan.hocr"
    path.write_text(export_text("hocr", FIRST_PAGE, SECOND_PAGE, name='a"; <b>.pdf'), "utf-8")

    def run_tool(name):
        command = [Path(sys.executable).with_name(name), path]
        return subprocess.run(command, capture_output=True, text=True, check=True)

    report = run_tool("hocr-check").stderr
    assert "ok 1" in report
    assert "not ok" not in report
    assert run_tool("hocr-lines").stdout.splitlines()[:4] == [*PARAGRAPH, "Route"]
    pages = ElementTree.parse(path).findall(".//*[@class='ocr_page']")
    assert [page.get("title").split("; ")[1:] for page in pages] == [
        ["bbox 0 0 600 600", f"ppageno {index}"] for index in (0, 1)
    ]
    assert (
        pages[1].find(".//*[@class='ocrx_word']").get("title") == "bbox 20 90 47 110; x_wconf 100"
    )

"""Recognized text in the page: copy, selection, search and speech synthesis."""

import json

from playwright.sync_api import expect

from tests.e2e.app import compute_iou
from tests.e2e.page_fixtures import (
    POSTER_BOUNDS,
    POSTER_FILE,
    POSTER_TEXTS,
    create_image_upload,
    render_paragraphs,
    render_poster,
)
from tests.support.synthetic_images import draw_table, make_line

# Headless Chromium has no voices. This stub's default voice would send the text to a server.
SPEECH_STUB_SCRIPT = """
  window.utterances = [];
  window.voices = [{name: "remote", lang: "en-US", localService: false, default: true}];
  window.SpeechSynthesisUtterance = class extends EventTarget {
    constructor(text) { super(); this.text = text; }
  };
  speechSynthesis.getVoices = () => voices;
  speechSynthesis.speak = ({text, voice}) => utterances.push([text, voice.name]);
"""


def recognize_poster(app):
    app.open_poster()
    app.expect_text(POSTER_TEXTS)


def test_tap_on_box_copies_its_text(app):
    recognize_poster(app)

    app.tap_image(700, 360)

    expect(app.page.locator("#toast")).to_have_text(f"Copied {POSTER_TEXTS[1]}")
    app.expect_clipboard(POSTER_TEXTS[1])
    app.tap_image(400, 570)
    app.expect_clipboard(POSTER_TEXTS[2])


def test_table_is_rendered_and_copied_as_tsv(app):
    rows = [["Tea", "2", "3.40"], ["Bread", "1", "-6.20"], ["Sum", "=B1+B2", "9.60"]]
    app.upload_files(create_image_upload(draw_table(rows, 22)[0]))
    expect(app.page.get_by_role("row")).to_have_count(3)
    assert app.find_accessibility_violations() == []

    app.click_button("Copy all")

    app.wait_until(
        lambda: app.read_clipboard() == "Tea\t2\t3.40\nBread\t1\t-6.20\nSum\t'=B1+B2\t9.60"
    )
    assert "<td>Bread</td><td>1</td><td>-6.20</td>" in app.read_clipboard_html()


def test_paragraphs_are_unwrapped_and_copied_without_formula_guard(desktop):
    wrapped_lines = [
        "The harbour shops are open each morning",
        "from seven until the boats are in.",
    ]
    phone_number = "+44 20 7946 0958"
    desktop.upload_files(create_image_upload(render_paragraphs([wrapped_lines, [phone_number]])))
    expect(desktop.page.locator("#transcript p")).to_have_text(
        [" ".join(wrapped_lines), phone_number]
    )

    desktop.click_button("Copy all")

    expect(desktop.toast).to_have_text("Copied all the text")
    desktop.expect_clipboard("\n".join([*wrapped_lines, "", phone_number]))
    assert desktop.read_clipboard_html() is None


def test_headings_lists_and_code_are_rendered_as_such(desktop):
    def make_item(text, line_index, marker=""):
        return {"text": text, "marker": marker, "lines": [line_index], "rows": [0]}

    structure = [
        {"kind": "heading", "level": 3, "items": [make_item("Market", 0)]},
        {"kind": "list", "level": 0, "items": [make_item("Open", 1, "1.")]},
        {"kind": "code", "level": 0, "items": [make_item("if x:", 2), make_item("    y()", 2)]},
    ]
    desktop.evaluate_with_detector(
        """(detector, structure) => {
             const {layOut} = detector;
             window.restoreDetector = () => { detector.layOut = layOut; };
             const blocks = structure.map(({items}) => [items]);
             detector.layOut = async result => ({...await layOut(result), structure, blocks});
           }""",
        structure,
    )
    desktop.open_poster()

    transcript = desktop.page.locator("#transcript")
    expect(transcript.get_by_role("heading")).to_have_text("Market")
    expect(transcript.get_by_role("listitem")).to_have_text("1.Open")
    assert desktop.find_accessibility_violations() == []
    transcript.locator("pre").get_by_role("button").click()
    desktop.expect_clipboard("if x:\n    y()")


def test_unread_lines_are_explained_covered_and_retried(create_app, site_url):
    app = create_app()
    app.page.context.route("**/*cyrillic.npz", lambda route: route.abort())
    app.page.goto(site_url)
    texts = [POSTER_TEXTS[0], "Добро пожаловать"]
    app.upload_files(create_image_upload(render_poster(texts)[0]))
    explanation = "1 line could not be read. A model could not be downloaded"

    app.expect_text(texts[:1])
    expect(app.page.locator("#text-hint")).to_contain_text(explanation)
    expect(app.page.locator(".box.unread")).to_have_count(1)
    app.tap_image(700, 360)
    expect(app.toast).to_contain_text("could not be downloaded")
    app.open_tool("Save")
    assert app.download_file("Text file")[1].decode().strip() == texts[0]
    expect(app.dialog).to_contain_text(explanation)
    app.click_dialog_button("OK")
    app.open_tool("Hide")
    app.page.get_by_role("radio", name="Private").check()
    expect(app.page.get_by_role("checkbox", name="Unclear 1")).to_be_checked()
    expect(app.page.locator("#redact-unread")).to_contain_text(explanation)

    app.page.context.unroute_all()
    app.click_button("Try again")
    expect(app.page.get_by_text("No private details found")).to_be_visible()
    app.open_tool("Text")
    app.click_button("Try again")
    app.expect_text(texts)
    expect(app.page.locator("#text-hint")).to_be_empty()


def test_link_shows_target_before_opening(app):
    lines = ["See www.example.org/menu", "ana@example.org", "+44 20 7946 0958"]
    app.upload_files(create_image_upload(render_poster(lines, ["Noto Sans"] * 3)[0]))
    links = app.page.get_by_role("group", name="Links").get_by_role("button")
    expect(links).to_have_count(3)

    targets = ["https://www.example.org/menu", "mailto:ana@example.org", "tel:+442079460958"]
    for link, target in zip(links.all(), targets, strict=True):
        link.click()
        expect(app.dialog).to_contain_text(target.removeprefix("mailto:").removeprefix("tel:"))
        expect(app.dialog.get_by_role("link", name="Open")).to_have_attribute("href", target)
        assert app.find_accessibility_violations() == []
        app.click_dialog_button("Close")


def test_text_panel_expands_to_full_screen_on_phone(phone):
    recognize_poster(phone)

    phone.click_button("Fill the screen")

    assert phone.page.get_by_role("tabpanel").bounding_box()["height"] > 0.75 * 740
    expect(phone.viewer).to_be_hidden()
    phone.open_tool("Hide")
    expect(phone.viewer).to_be_visible()


def test_text_is_selectable_on_image(desktop):
    recognize_poster(desktop)
    for text, box in zip(
        desktop.get_screen_bounds("#text-layer div"), desktop.get_screen_bounds(), strict=True
    ):
        assert compute_iou(text, box) > 0.9

    # The bounds include the first letter's side bearing, which its box need not.
    desktop.drag_on_image((POSTER_BOUNDS[0][0] + 12, 150), (POSTER_BOUNDS[1][2] - 2, 360))

    assert desktop.page.evaluate("String(getSelection())").split("\n") == POSTER_TEXTS[:2]


def test_unsupported_script_is_marked_low_confidence(desktop):
    desktop.upload_files(
        create_image_upload(
            render_poster([POSTER_TEXTS[0], "ยินดีต้อนรับสู่ตลาด"], ["Noto Sans", "Garuda"])[0]
        )
    )

    expect(desktop.page.get_by_text("1 line could not be read well")).to_be_visible()


def test_recognized_text_is_escaped(desktop):
    markup = '<img class="injected">'
    line = make_line(400, 200, 400, 60) | {"stub_text": markup, "words": []}
    desktop.stub_detector([line])
    desktop.upload_files(POSTER_FILE)
    desktop.expect_text([markup])

    desktop.tap_image(400, 200)

    expect(desktop.page.locator("#toast")).to_contain_text(markup)
    expect(desktop.page.locator(".injected")).to_have_count(0)


def test_speech_uses_only_local_voices_matching_language(desktop):
    desktop.page.evaluate(SPEECH_STUB_SCRIPT + ";0")
    lines = [POSTER_TEXTS[1], "Добро пожаловать"]
    desktop.upload_files(create_image_upload(render_poster(lines)[0]))
    desktop.expect_text(lines)
    expect(desktop.get_button("Speak")).to_be_hidden()

    desktop.page.evaluate(
        """voices.push({name: "English", lang: "en-GB", localService: true});
           voices.push({name: "Russian", lang: "ru_RU", localService: true});
           speechSynthesis.dispatchEvent(new Event("voiceschanged"));"""
    )
    desktop.click_button("Speak")

    assert desktop.page.evaluate("utterances") == [[lines[0], "English"], [lines[1], "Russian"]]


def test_boxes_appear_before_recognizer_loads_and_download_can_be_retried(create_app, site_url):
    app = create_app("phone")
    pending_routes = []
    app.page.context.route("**/*latin.npz", lambda route: pending_routes.append(route))
    app.page.goto(site_url)
    expect(app.status).to_have_text("Ready")
    assert pending_routes == []

    app.upload_files(
        POSTER_FILE, create_image_upload(render_poster(POSTER_TEXTS[:2])[0], "second.png")
    )
    expect(app.page.get_by_role("progressbar", name="Loading the reader")).to_be_visible()
    expect(app.get_button("second.png: 2 lines")).to_be_visible()
    app.page.context.route("**/*latin.npz", lambda route: route.abort())
    pending_routes[0].abort()
    expect(app.page.get_by_text("The text could not be read")).to_be_visible()

    app.page.context.unroute_all()
    app.click_button("Try again")
    app.expect_text(POSTER_TEXTS)


def test_tap_before_recognition_leaves_clipboard_unchanged(desktop):
    desktop.page.evaluate("navigator.clipboard.writeText('earlier')")
    desktop.pause_calls("read")
    desktop.open_poster()

    desktop.tap_image(700, 360)

    expect(desktop.toast).to_have_text("Nothing was copied: the text is still being read.")
    desktop.resume_calls("read")
    desktop.expect_text(POSTER_TEXTS)
    assert desktop.read_clipboard() == "earlier"


def test_spreadsheet_cells_pasted_into_search_box_open_no_image(desktop):
    recognize_poster(desktop)
    desktop.page.evaluate(
        """async bytes => navigator.clipboard.write([new ClipboardItem({
             "text/plain": "bread",
             "image/png": new Blob([new Uint8Array(bytes)], {type: "image/png"}),
           })])""",
        list(POSTER_FILE["buffer"]),
    )

    desktop.page.get_by_role("searchbox").press("ControlOrMeta+V")

    expect(desktop.page.get_by_role("searchbox")).to_have_value("bread")
    expect(desktop.page.get_by_role("heading", level=1)).to_have_text("poster.png")
    desktop.viewer.press("ControlOrMeta+V")
    expect(desktop.thumbnails).to_have_count(2)


def export_line_texts(app):
    app.open_tool("Labels")
    return [line.get("text") for line in json.loads(app.download_file("JSON")[1])["lines"]]


def test_raising_sensitivity_recognizes_additional_lines(desktop):
    low_score_line = make_line(400, 200, 400, 60, score=0.2) | {
        "stub_text": "low score",
        "words": [],
    }
    high_score_line = make_line(400, 400, 400, 60, score=0.9) | {
        "stub_text": "high score",
        "words": [],
    }
    desktop.stub_detector([low_score_line, high_score_line])
    desktop.upload_files(POSTER_FILE)
    desktop.expect_text(["high score"])

    desktop.open_tool("Lines")
    desktop.page.get_by_role("slider").fill("0.9")

    assert sorted(export_line_texts(desktop)) == ["high score", "low score"]
    desktop.open_tool("Text")
    desktop.expect_text(["low score", "high score"])


def test_text_updates_when_region_changes(desktop):
    recognize_poster(desktop)

    desktop.open_tool("Lines")
    desktop.click_button("Search an area")
    desktop.drag_on_image((300, 260), (1240, 460))
    desktop.expect_line_count(1)
    assert export_line_texts(desktop) == [POSTER_TEXTS[1]]

    desktop.open_tool("Lines")
    desktop.click_button("Whole photo")
    assert export_line_texts(desktop) == POSTER_TEXTS


def test_clipboard_write_starts_within_user_gesture(create_app, site_url):
    app = create_app("phone")
    app.page.add_init_script(
        """for (const name of ["write", "writeText"]) {
             const write = navigator.clipboard[name].bind(navigator.clipboard);
             navigator.clipboard[name] = data =>
               window.event?.type === "click" ? write(data) : Promise.reject();
           }"""
    )
    app.page.goto(site_url)
    recognize_poster(app)

    app.tap_image(700, 360)

    expect(app.toast).to_have_text(f"Copied {POSTER_TEXTS[1]}")
    app.expect_clipboard(POSTER_TEXTS[1])

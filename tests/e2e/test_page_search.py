"""Search in the page: what matches, and stepping through the matches of a batch."""

from PIL import Image
from playwright.sync_api import expect

from tests.e2e.app import compute_iou
from tests.e2e.page_fixtures import create_image_upload, render_paragraphs, render_poster
from tests.support.synthetic_images import draw_table

WRAPPED_LINES = [
    "The harbour shops are open each morning",
    "fresh from the boats until late noon.",
]


def test_match_spans_line_wrap_and_other_images_are_listed(app):
    app.upload_files(
        create_image_upload(render_paragraphs([WRAPPED_LINES])),
        create_image_upload(render_poster(["Morning fresh fish"])[0], "fish.png"),
    )
    app.expect_text([" ".join(WRAPPED_LINES)])

    app.page.get_by_role("searchbox").fill("MORNING fresh")

    expect(app.page.locator("#transcript mark")).to_have_text(["morning fresh"])
    assert len(app.get_screen_bounds(".box.match")) == 2
    assert app.find_accessibility_violations() == []
    app.click_button("1 in fish.png")
    expect(app.page.locator("#transcript mark")).to_have_text(["Morning fresh"])


def test_match_never_joins_cells_or_drops_sign(desktop):
    rows = [
        ["Rent", "1,154.80", "03 Mar"],
        ["Refund", "45.20", "04 Mar"],
        ["Fee", "-45.20", "05 Mar"],
    ]
    desktop.upload_files(create_image_upload(draw_table(rows, 22)[0]))
    expect(desktop.page.get_by_role("row")).to_have_count(3)
    status = desktop.page.locator("#search-status")

    for query, expected_status in [
        ("45.20", "Match 1 of 2 here"),
        ("8003", "No match here"),
        ("-45.20", "Match 1 of 1 here"),
    ]:
        desktop.page.get_by_role("searchbox").fill(query)
        expect(status).to_have_text(expected_status)

    expect(desktop.page.get_by_role("row").last.locator("mark")).to_have_text("-45.20")


def test_stepping_visits_every_match_and_thumbnails_follow(phone):
    first_image, first_bounds = render_poster(["Bread", "Open daily", "Bread"])
    blank_file = create_image_upload(Image.new("RGB", (64, 64), "white"))
    phone.upload_files(
        create_image_upload(first_image, "first.png"),
        *(blank_file | {"name": f"{index}.png"} for index in range(6)),
        create_image_upload(render_poster(["Bread and more bread"])[0], "last.png"),
    )
    status, searchbox = phone.page.locator("#search-status"), phone.page.get_by_role("searchbox")
    searchbox.fill("bread")
    expect(phone.get_button("2 in last.png")).to_be_visible()
    expect(status).to_have_text("Match 1 of 2 here")

    searchbox.press("Enter")
    expect(status).to_have_text("Match 2 of 2 here")
    left, top, right, bottom = first_bounds[2]
    word_bounds = [*phone.image_to_screen(left, top), *phone.image_to_screen(right, bottom)]
    assert compute_iou(*phone.get_screen_bounds(".focus-outline"), word_bounds) > 0.3

    phone.click_button("Next match")
    expect(phone.page.locator("mark.current")).to_have_text("Bread")
    expect(phone.thumbnails.last).to_have_attribute("aria-current", "true")
    expect(phone.thumbnails.last).to_be_in_viewport(ratio=1)
    expect(status).to_have_text("Match 1 of 2 here")

    searchbox.press("Shift+Enter")
    expect(phone.thumbnails.first).to_be_in_viewport(ratio=1)
    expect(status).to_have_text("Match 2 of 2 here")

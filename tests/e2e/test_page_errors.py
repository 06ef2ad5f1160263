"""Invalid files and runtime failures show an error message, and a retry button if transient."""

import pytest
from playwright.sync_api import expect

from tests.e2e.page_fixtures import POSTER_FILE, POSTER_TEXTS, create_upload

INVALID_FILES = {
    "empty": b"",
    "cut short": POSTER_FILE["buffer"][:60],
    "not a picture": b"Dear diary,\n" * 20,
    "PDF": b"%PDF-1.7\n" + b" " * 200,
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_invalid_file_shows_cause_instead_of_no_text(desktop, cause):
    desktop.upload_files(create_upload("bad.png", INVALID_FILES[cause]))

    expect(desktop.notice).to_contain_text("bad.png")
    expect(desktop.notice).to_contain_text(cause)
    expect(desktop.status).to_have_text("Could not be searched")
    expect(desktop.page.get_by_text("No text found")).to_be_hidden()
    expect(desktop.get_button("Try again")).to_be_hidden()


def test_another_file_can_be_chosen_after_error(app):
    app.upload_files(create_upload("bad.png", b""))

    with app.page.expect_file_chooser() as chooser:
        app.click_button("Choose another")
    chooser.value.set_files(POSTER_FILE)

    app.expect_line_count(3)
    expect(app.notice).to_be_hidden()
    expect(app.get_button("bad.png: could not be searched")).to_be_visible()


def test_invalid_file_does_not_stop_batch(app):
    app.upload_files(create_upload("bad.png", b""), POSTER_FILE)

    expect(app.get_button("bad.png: could not be searched")).to_be_visible()
    app.click_button("poster.png: 3 lines")
    app.expect_line_count(3)
    expect(app.notice).to_be_hidden()


def test_file_names_are_escaped(desktop):
    name = '<img src=x class="injected"> سۈرەت.png'

    desktop.upload_files(create_upload(f"{name}!", b""), POSTER_FILE | {"name": name})

    expect(desktop.notice).to_contain_text(name)
    desktop.click_button(f"{name}: 3 lines")
    expect(desktop.page.get_by_role("heading", level=1)).to_have_text(name)
    desktop.open_tool("Labels")
    desktop.page.get_by_role("checkbox", name="All 2 photos").check()
    desktop.download_file("JSON")
    expect(desktop.dialog).to_contain_text(name)
    expect(desktop.page.locator(".injected")).to_have_count(0)


def test_failed_download_and_worker_crash_can_be_retried(create_app, site_url):
    app = create_app("phone")
    app.page.context.route("**/*numpy.zip", lambda route: route.abort())
    app.page.goto(site_url)
    expect(app.notice).to_contain_text("download")

    app.upload_files(POSTER_FILE)
    expect(app.notice).to_contain_text("poster.png")
    app.page.context.unroute("**/*numpy.zip")
    app.click_button("Try again")
    app.expect_text(POSTER_TEXTS)

    # Make the worker crash on its next task.
    app.workers[-1].evaluate(
        "() => { self.postMessage = () => setTimeout(() => { throw new Error('dead'); }); }"
    )
    app.upload_files(POSTER_FILE)
    expect(app.status).to_have_text("Could not be searched")
    app.click_button("Try again")
    app.expect_line_count(3)
    app.errors[:] = [error for error in app.errors if "dead" not in error]


def test_missing_simd_support_is_reported(create_app, site_url):
    app = create_app()
    app.page.add_init_script("WebAssembly.validate = () => false; delete AbortSignal.any")

    app.page.goto(site_url)

    expect(app.notice).to_contain_text("SIMD")
    expect(app.get_button("Try again")).to_be_hidden()

"""Open images persist until closed, and discarding unsaved edits requires confirmation."""

from playwright.sync_api import expect

from tests.e2e.page_fixtures import POSTER_FILE, POSTER_TEXTS, create_image_upload, render_poster


def uncheck_redaction_box(app):
    app.open_tool("Hide")
    box = app.page.get_by_role("checkbox", name="Hide box 2")
    box.uncheck()
    return box


def test_back_navigation_preserves_images_and_edits(app):
    app.open_poster()
    box = uncheck_redaction_box(app)

    app.click_button("Back")
    expect(app.get_button("Return to 1 photo")).to_be_in_viewport()
    assert app.find_accessibility_violations() == []
    app.click_button("Return to 1 photo")
    expect(box).not_to_be_checked()

    app.page.go_back()
    app.page.go_forward()
    expect(box).not_to_be_checked()


def test_closing_images_requires_confirmation_and_forward_does_not_restore_them(app):
    app.open_poster()
    app.click_button("Back")

    app.click_button("Close 1 photo")
    assert app.find_accessibility_violations() == []
    app.page.keyboard.press("Escape")
    app.click_button("Close 1 photo")
    app.click_dialog_button("Close")

    expect(app.page.get_by_role("list", name="Still open")).to_be_hidden()
    app.page.go_forward()
    app.wait_until(lambda: app.page.evaluate("history.state") == 0)
    expect(app.status).to_have_text("Ready")


def test_removing_image_requires_confirmation_only_if_edited(app):
    app.upload_files(
        create_image_upload(render_poster(POSTER_TEXTS[:1])[0], "one.png"), POSTER_FILE
    )
    app.expect_line_count(1)

    app.click_button("Remove this photo")
    app.expect_line_count(3)
    box = uncheck_redaction_box(app)
    app.click_button("Remove this photo")
    app.click_dialog_button("Keep")
    expect(box).not_to_be_checked()

    app.download_file("Save copy")
    app.click_button("Remove this photo")
    expect(app.status).to_have_text("Ready")
    expect(app.page.get_by_role("list", name="Still open")).to_be_hidden()


def test_double_click_removes_one_image_and_undo_restores_it(app):
    app.upload_files(*(POSTER_FILE | {"name": f"{name}.png"} for name in "abc"))
    app.click_button("b.png: 3 lines")

    app.get_button("Remove this photo").dblclick()

    expect(app.toast).to_contain_text("Removed b.png")
    expect(app.thumbnails).to_have_count(2)
    assert app.find_accessibility_violations() == []
    app.toast.get_by_role("button", name="Undo").click()
    expect(app.thumbnails.nth(1)).to_have_attribute("title", "b.png")
    expect(app.thumbnails.nth(1)).to_have_attribute("aria-current", "true")
    expect(app.toast).to_be_empty()
    app.expect_text(POSTER_TEXTS)


def test_undo_restores_last_image_with_its_edits(desktop):
    desktop.open_poster()
    box = uncheck_redaction_box(desktop)
    desktop.click_button("Remove this photo")
    desktop.click_dialog_button("Remove")
    expect(desktop.status).to_have_text("Ready")

    desktop.toast.get_by_role("button", name="Undo").click()

    desktop.open_tool("Hide")
    expect(box).not_to_be_checked()


def test_restored_image_is_renamed_if_its_name_was_taken(desktop):
    desktop.upload_files(POSTER_FILE, POSTER_FILE | {"name": "other.png"})
    desktop.click_button("Remove this photo")
    desktop.upload_files(POSTER_FILE)
    expect(desktop.thumbnails).to_have_count(2)

    desktop.page.keyboard.press("ControlOrMeta+Z")

    expect(desktop.thumbnails.first).to_have_attribute("title", "poster (2).png")


def test_reload_requires_confirmation_with_unsaved_edits(create_app, site_url):
    app = create_app()
    dialog_types = []
    app.page.on("dialog", lambda dialog: (dialog_types.append(dialog.type), dialog.dismiss()))
    app.page.goto(site_url)
    app.open_poster()
    box = uncheck_redaction_box(app)

    app.page.evaluate("setTimeout(() => location.reload())")

    app.wait_until(lambda: dialog_types)
    expect(box).not_to_be_checked()
    app.download_file("Save copy")
    app.page.reload()
    expect(app.status).to_have_text("Ready")
    assert dialog_types == ["beforeunload"]

"""PWA installation, offline use and release updates."""

import io
import json
import re
import subprocess
from difflib import SequenceMatcher

from PIL import Image
from pillow_heif import register_heif_opener
from playwright.sync_api import expect

from glyphspot_server.serving.site_manifest import load_site
from tests.e2e.app import App
from tests.e2e.page_fixtures import (
    POSTER,
    POSTER_TEXTS,
    compute_ink_mask,
    create_image_upload,
    render_poster,
)
from tests.support.servers import (
    ENVIRONMENT,
    GLYPHSPOT_COMMAND,
    QuietHandler,
    run_glyphspot_server,
    run_static_server,
)

register_heif_opener()
HEIC_FILE = create_image_upload(POSTER, "poster.heic", format="HEIF")
ENGLISH, UYGHUR = "Welcome to the library", "مەركىزى كۇتۇپخانا"

COUNT_SKIP_WAITING_SCRIPT = """
  window.skipWaitingCount = 0;
  const {postMessage} = ServiceWorker.prototype;
  ServiceWorker.prototype.postMessage = function (message) {
    skipWaitingCount += message === "take over";
    postMessage.call(this, message);
  };
"""
DEFER_REGISTRATION_SCRIPT = """
  const register = navigator.serviceWorker.register.bind(navigator.serviceWorker);
  const gate = new Promise(resolve => window.resumeRegistration = resolve);
  navigator.serviceWorker.register = script => gate.then(() => register(script));
"""
CACHED_HEIC_URLS_SCRIPT = """async () => {
  const requests = await (await caches.open((await caches.keys())[0])).keys();
  return requests.map(({url}) => url).filter(url => /hei[cf]/.test(url));
}"""


def compute_similarity(actual, expected):
    return SequenceMatcher(None, actual, expected).ratio()


def wait_until_cached(app):
    expect(app.page.locator("#offline")).to_have_text("Ready for use offline")


def export_site(directory):
    subprocess.run([*GLYPHSPOT_COMMAND, "export", directory], env=ENVIRONMENT, check=True)


def clear_http_cache(app):
    app.page.context.new_cdp_session(app.page).send("Network.clearBrowserCache")


def publish_second_release(site, *changed_asset_names):
    """Give the named assets new digests, and return their new URL paths."""
    changed_paths = set()
    for name in changed_asset_names:
        [path] = site.glob(f"*/*-{name}")
        new_path = path.rename(path.with_name(f"{'0' * 12}-{name}"))
        for manifest_name in ("assets.json", "release.js"):
            replace_in_file(site / manifest_name, path.name, new_path.name)
        changed_paths.add(f"/{new_path.relative_to(site)}")
    replace_in_file(site / "index.html", "any picture", "release two")
    replace_in_file(site / "release.js", r'"id": "\w+"', '"id": "two"')
    return changed_paths


def get_hero_title(app):
    return app.page.locator("#hero-title")


def test_english_and_uyghur_recognition_works_offline_without_first_use(create_app, assembled_site):
    app = create_app("phone", service_workers="allow")
    upload = create_image_upload(render_poster([ENGLISH, UYGHUR], ["Noto Sans", "UKIJ Tuz"])[0])
    lines = app.cells
    with run_glyphspot_server() as (url, _):
        app.page.goto(url)
        wait_until_cached(app)
    clear_http_cache(app)

    app.page.reload()
    app.upload_files(upload)
    expect(lines).to_have_count(2)
    lines.last.click()

    expect(app.page.locator("#toast")).to_contain_text("Copied")
    app.wait_until(lambda: compute_similarity(app.read_clipboard(), UYGHUR) > 0.85)
    expect(lines.first).to_have_css("direction", "ltr")
    expect(lines.last).to_have_css("direction", "rtl")
    expect(lines.last).to_have_attribute("lang", "ug")
    app.click_button("Copy all")
    expect(app.page.locator("#toast")).to_have_text("Copied all the text")
    app.wait_until(lambda: compute_similarity(app.read_clipboard(), f"{ENGLISH}\n{UYGHUR}") > 0.9)


def test_private_details_are_hidden_offline_without_first_use(create_app, assembled_site):
    app = create_app(service_workers="allow")
    with run_glyphspot_server() as (url, _):
        app.page.goto(url)
        wait_until_cached(app)
    clear_http_cache(app)
    image, line_bounds = render_poster([ENGLISH, "ana@example.org"])

    app.page.reload()
    wait_until_cached(app)
    app.upload_files(create_image_upload(image))
    app.open_tool("Hide")
    app.page.get_by_role("radio", name="Private").check()
    expect(app.page.get_by_role("checkbox", name="E-mail 1")).to_be_checked()

    redacted = Image.open(io.BytesIO(app.download_file("Save copy")[1]))
    assert [compute_ink_mask(redacted.crop(bounds)).any() for bounds in line_bounds] == [
        True,
        False,
    ]


def test_status_is_not_ready_while_a_model_is_missing(create_app, assembled_site, tmp_path):
    export_site(tmp_path)
    [model_path] = tmp_path.glob("models/*-latin.npz")
    moved_path = model_path.rename(tmp_path / "moved")
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path) as url:
        app.page.goto(url)
        expect(app.page.locator("#offline")).to_have_text("Not saved for use offline")

        moved_path.rename(model_path)
        app.page.evaluate("dispatchEvent(new Event('online'))")

        wait_until_cached(app)


def test_static_host_is_isolated_from_second_load_without_a_reload(
    create_app, assembled_site, tmp_path
):
    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path) as url:
        app.page.goto(url)
        app.open_poster()
        wait_until_cached(app)
        app.expect_line_count(3)
        assert app.page.evaluate("crossOriginIsolated") is False

        app.close_all_documents()
        app.page.reload()
        app.open_poster()

        assert app.page.evaluate("crossOriginIsolated") is True
        app.wait_until(lambda: len(app.page.workers) > len(app.workers))  # a compute thread


def test_update_downloads_only_changed_files_including_those_in_use(
    create_app, assembled_site, tmp_path
):
    requested_paths = []

    class RecordingHandler(QuietHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            super().do_GET()

    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path, RecordingHandler) as url:
        app.page.goto(url)
        wait_until_cached(app)
        app.upload_files(HEIC_FILE)
        app.expect_text(POSTER_TEXTS)
        app.close_all_documents()
        clear_http_cache(app)
        requested_paths.clear()

        changed_paths = publish_second_release(tmp_path, "latin.npz", "heic-worker.js")
        app.page.reload()
        app.click_button("Update")
        expect(get_hero_title(app)).to_contain_text("release two")
    clear_http_cache(app)

    assert {
        path for path in requested_paths if re.match("/(assets|models)/", path)
    } == changed_paths
    app.page.reload()
    app.upload_files(HEIC_FILE)
    app.expect_text(POSTER_TEXTS)


def test_file_of_replaced_release_is_reported_with_advice_that_works(
    create_app, assembled_site, tmp_path
):
    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path) as url:
        app.page.goto(url)
        wait_until_cached(app)
        publish_second_release(tmp_path, "heic-worker.js")

        app.upload_files(HEIC_FILE)
        expect(app.notice).to_contain_text(re.compile("has been updated.*Reload the page"))
        expect(app.get_button("Update")).to_be_visible()
        expect(get_hero_title(app)).to_contain_text("any picture")

        app.page.reload()
        expect(get_hero_title(app)).to_contain_text("release two")
        app.upload_files(HEIC_FILE)
        app.expect_line_count(3)


def test_export_under_subpath_installs_updates_atomically_and_works_offline(
    create_app, assembled_site, tmp_path
):
    site = tmp_path / "tools" / "glyphspot"
    export_site(site)
    app = create_app(service_workers="allow")
    hero_title = get_hero_title(app)

    with run_static_server(tmp_path) as base_url:
        app.page.goto(f"{base_url}tools/glyphspot/")
        wait_until_cached(app)
        devtools = app.page.context.new_cdp_session(app.page)
        errors = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {error["errorId"] for error in errors} <= {"in-incognito"}
        app.page.evaluate("caches.open('another site')")

        publish_second_release(site)
        app.page.reload()
        expect(app.get_button("Update")).to_be_visible()
        expect(hero_title).to_contain_text("any picture")
        app.click_button("Update")
        expect(hero_title).to_contain_text("release two")
        cache_names = app.page.evaluate("caches.keys()")
        assert [name.split()[-1] for name in cache_names] == ["site", "two"]
    devtools.send("Network.clearBrowserCache")

    app.page.goto(f"{base_url}tools/glyphspot/index.html?from=a-link")
    expect(hero_title).to_contain_text("release two")
    app.open_poster()


def test_update_is_blocked_by_open_documents(create_app, assembled_site, tmp_path):
    export_site(tmp_path)
    first_tab = create_app(service_workers="allow")
    is_waiting_script = (
        "navigator.serviceWorker.ready.then(registration => Boolean(registration.waiting))"
    )
    with run_static_server(tmp_path) as url:
        first_tab.page.goto(url)
        wait_until_cached(first_tab)
        publish_second_release(tmp_path)
        second_tab = App(first_tab.page.context.new_page())
        second_tab.page.goto(url)
        expect(second_tab.get_button("Update")).to_be_visible()
        second_tab.page.add_init_script(COUNT_SKIP_WAITING_SCRIPT)
        second_tab.page.reload()
        second_tab.open_poster()
        assert second_tab.page.evaluate("skipWaitingCount") == 0

        first_tab.click_button("Update")
        expect(first_tab.notice).to_contain_text("Another tab")
        second_tab.click_button("Update")
        second_tab.click_dialog_button("Keep")
        second_tab.expect_line_count(3)
        assert second_tab.page.evaluate(is_waiting_script)

        second_tab.click_button("Update")
        second_tab.click_dialog_button("Update")
        for tab in (first_tab, second_tab):
            expect(get_hero_title(tab)).to_contain_text("release two")


def test_update_works_in_first_visit_tab(create_app, assembled_site, tmp_path):
    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path) as url:
        app.page.goto(url)
        wait_until_cached(app)
        publish_second_release(tmp_path)
        app.page.context.new_page().goto(url)

        app.click_button("Update")

        expect(get_hero_title(app)).to_contain_text("release two")


def test_decoder_loaded_before_registration_is_cached(create_app, assembled_site):
    app = create_app(service_workers="allow")
    app.page.add_init_script(DEFER_REGISTRATION_SCRIPT)
    with run_glyphspot_server() as (url, _):
        app.page.goto(url)
        app.upload_files(HEIC_FILE)
        app.expect_line_count(3)
        expect(app.page.locator("#offline")).to_have_text("Saving for use offline…")
        app.page.evaluate("resumeRegistration()")
        wait_until_cached(app)
        app.wait_until(lambda: len(app.page.evaluate(CACHED_HEIC_URLS_SCRIPT)) == 2)
    clear_http_cache(app)

    app.page.reload()
    app.upload_files(HEIC_FILE)

    app.expect_line_count(3)


def test_decoders_are_not_precached(assembled_site):
    release = json.loads(load_site()["release.js"].content.partition(b"=")[2].rstrip(b";\n"))

    assert [url for url in release["core"] if re.search("hei[cf]|magick|pdf", url)] == []


def test_server_that_strips_html_extension_works_offline(create_app, assembled_site, tmp_path):
    class CleanUrlHandler(QuietHandler):
        def do_GET(self):
            if self.path == "/example.html":
                self.send_response(308)
                self.send_header("Location", "/example")
                return self.end_headers()
            self.path = "/example.html" if self.path == "/example" else self.path
            return super().do_GET()

    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path, CleanUrlHandler) as url:
        app.page.goto(url)
        wait_until_cached(app)
        app.page.goto(f"{url}example.html")
        expect(app.page.get_by_label("Picture")).to_be_visible()

    for path in ["example.html", "example"]:
        app.page.goto(url + path)
        expect(app.page.get_by_label("Picture")).to_be_visible()


def test_service_worker_unregisters_when_site_is_removed(create_app, assembled_site, tmp_path):
    export_site(tmp_path)
    app = create_app(service_workers="allow")
    with run_static_server(tmp_path) as url:
        app.page.goto(url)
        wait_until_cached(app)
        (tmp_path / "release.js").unlink()
        (tmp_path / "index.html").write_text("<h1>Another project</h1>")

        app.page.reload()
        app.wait_until(lambda: not app.page.evaluate("navigator.serviceWorker.getRegistration()"))
        app.page.reload()

        expect(app.page.get_by_role("heading")).to_have_text("Another project")


def replace_in_file(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count == 1
    path.write_text(text)


def test_install_button_shows_browser_prompt(desktop):
    desktop.page.evaluate(
        """dispatchEvent(Object.assign(new Event("beforeinstallprompt"), {
             prompt() { window.prompted = true; }}))"""
    )

    desktop.click_button("Install")

    assert desktop.page.evaluate("window.prompted")
    expect(desktop.get_button("Install")).to_be_hidden()

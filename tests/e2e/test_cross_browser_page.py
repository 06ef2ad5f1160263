"""Copying and saving on the page in Firefox and WebKit, with real clicks and key presses."""

import base64
import io

import pytest
from PIL import Image
from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.e2e import webdriver
from tests.e2e.app import TIMEOUT_S
from tests.e2e.page_fixtures import POSTER, POSTER_TEXTS, compute_ink_mask, write_video

# WebKitGTK's browser asks for a download's destination in a native dialog, which WebDriver cannot
# answer. There the file is taken from the link that the page clicks.
INTERCEPT_DOWNLOADS_SCRIPT = """
  const [blobs, {createObjectURL}] = [{}, URL];
  window.downloads = {};
  URL.createObjectURL = blob => {
    const url = createObjectURL(blob);
    blobs[url] = blob;
    return url;
  };
  HTMLAnchorElement.prototype.click = function () {
    const reader = new FileReader();
    reader.onload = () => (downloads[this.download] = reader.result.split(",")[1]);
    reader.readAsDataURL(blobs[this.href]);
  };
"""
CREATE_TEXT_AREA_SCRIPT = """
  const textArea = document.body.appendChild(document.createElement("textarea"));
  Object.assign(textArea.style, {position: "fixed", top: 0, zIndex: 99});
  return textArea;
"""
TRANSIENT_ERRORS = [
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
]


class WebDriverApp:
    """A page object. With no `download_directory`, downloads are intercepted in the page."""

    def __init__(self, driver, url, download_directory):
        self._driver, self._download_directory = driver, download_directory
        self._wait_until = WebDriverWait(driver, TIMEOUT_S, 0.1, TRANSIENT_ERRORS).until
        driver.set_window_size(1200, 800)
        driver.get(url)
        if not download_directory:
            driver.execute_script(INTERCEPT_DOWNLOADS_SCRIPT)

    def upload_file(self, path):
        self._driver.find_element("css selector", "input[type=file]").send_keys(str(path))

    def click_text(self, text, role_filter="self::button or @role='button'"):
        xpath = f"//*[({role_filter}) and normalize-space()='{text}' and not(@disabled)]"
        self._wait_until(lambda driver: driver.find_element("xpath", xpath).click() is None)

    def expect_text(self, element_id, text):
        self._wait_until(lambda driver: text in driver.find_element("id", element_id).text)

    def paste_clipboard(self):
        text_area = self._driver.execute_script(CREATE_TEXT_AREA_SCRIPT)
        text_area.send_keys(Keys.CONTROL, "v")
        text = self._wait_until(lambda _: text_area.get_property("value"))
        self._driver.execute_script("arguments[0].remove()", text_area)
        return text

    def download_file(self, button_text, file_name):
        self.click_text(button_text)
        if self._download_directory:
            path = self._download_directory / file_name  # empty until the download is complete
            return self._wait_until(lambda _: path.exists() and path.read_bytes())
        script = "return downloads[arguments[0]]"
        return base64.b64decode(
            self._wait_until(lambda driver: driver.execute_script(script, file_name))
        )


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def app(request, site_url, tmp_path_factory):
    directory = tmp_path_factory.mktemp("downloads") if request.param == "firefox" else None
    with webdriver.launch_firefox(directory) if directory else webdriver.launch_webkit() as driver:
        yield WebDriverApp(driver, site_url, directory)


def test_photo_is_copied_and_saved(app, tmp_path):
    POSTER.save(tmp_path / "poster.png")
    app.upload_file(tmp_path / "poster.png")

    app.click_text(POSTER_TEXTS[1])
    app.expect_text("toast", f"Copied {POSTER_TEXTS[1]}")
    assert app.paste_clipboard() == POSTER_TEXTS[1]

    app.click_text("Copy all")
    app.expect_text("toast", "Copied all the text")
    assert app.paste_clipboard().split() == " ".join(POSTER_TEXTS).split()

    app.click_text("Hide", role_filter="@role='tab'")
    redacted = Image.open(io.BytesIO(app.download_file("Save copy", "poster.hidden.png")))
    assert redacted.size == POSTER.size
    assert not compute_ink_mask(redacted).any()


def test_whole_video_is_saved_as_subtitles(app, tmp_path):
    write_video(tmp_path / "poster.webm", [POSTER.reduce(2)] * 5, frame_rate=5)
    app.upload_file(tmp_path / "poster.webm")

    app.click_text("Read the whole video")

    subtitles = app.download_file("Save subtitles", "poster.srt").decode()
    assert subtitles.splitlines() == ["1", "00:00:00,000 --> 00:00:01,000", *POSTER_TEXTS, ""]

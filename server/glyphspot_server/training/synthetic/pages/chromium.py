"""Headless Chromium, which shapes every script and reports each word's bounding box."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image
from playwright.sync_api import Browser, Locator, Page, sync_playwright


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def capture_screenshot(target: Page | Locator) -> Image.Image:
    return Image.open(io.BytesIO(target.screenshot(omit_background=True, animations="disabled")))

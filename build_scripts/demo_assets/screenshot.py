"""Takes the README's screenshot of a running `glyphspot serve`.

python -m build_scripts.demo_assets.screenshot http://127.0.0.1:8000/
"""

import sys

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Page, expect

from glyphspot_server.training.synthetic.pages.chromium import capture_screenshot, launch_chromium

from ..paths import ROOT

HEIGHT, DESKTOP_WIDTH, PHONE_WIDTH = 640, 1080, 340
GAP, CORNER_RADIUS = 24, 18
DEVICE_SCALE_FACTOR = 1.5


def open_sample(browser: Browser, url: str, sample: str, *, phone: bool) -> Page:
    page = browser.new_page(
        viewport={"width": PHONE_WIDTH if phone else DESKTOP_WIDTH, "height": HEIGHT},
        device_scale_factor=DEVICE_SCALE_FACTOR,
        color_scheme="dark" if phone else "light",
        is_mobile=phone,
        has_touch=phone,
    )
    page.goto(url)
    page.get_by_role("button", name=sample).click()
    expect(page.get_by_role("button", name="Copy all")).to_be_enabled()
    page.mouse.move(0, 0)
    return page


def capture_recognition(browser: Browser, url: str) -> Image.Image:
    return capture_screenshot(open_sample(browser, url, "Signs", phone=False))


def capture_redaction(browser: Browser, url: str) -> Image.Image:
    page = open_sample(browser, url, "Ticket", phone=True)
    page.get_by_role("tab", name="Hide").click()
    page.get_by_role("radio", name="Private").check()
    expect(page.get_by_role("button", name="Save copy")).to_be_enabled()
    return capture_screenshot(page)


def concatenate_screenshots(screenshots: list[Image.Image]) -> Image.Image:
    gap, radius = round(GAP * DEVICE_SCALE_FACTOR), CORNER_RADIUS * DEVICE_SCALE_FACTOR
    width = sum(screenshot.width + gap for screenshot in screenshots) - gap
    composite = Image.new("RGBA", (width, screenshots[0].height))
    left = 0
    for screenshot in screenshots:
        bounds = (0, 0, screenshot.width - 1, screenshot.height - 1)
        corner_mask = Image.new("L", screenshot.size)
        ImageDraw.Draw(corner_mask).rounded_rectangle(bounds, radius, fill=255)
        ImageDraw.Draw(screenshot).rounded_rectangle(bounds, radius, outline="#8c897f", width=2)
        composite.paste(screenshot, (left, 0), corner_mask)
        left += screenshot.width + gap
    return composite


def main(url: str) -> None:
    expect.set_options(timeout=60_000)
    with launch_chromium() as browser:
        composite = concatenate_screenshots(
            [capture_recognition(browser, url), capture_redaction(browser, url)]
        )
    composite.save(ROOT / "docs" / "screenshot.webp", quality=80, method=6)


if __name__ == "__main__":
    main(*sys.argv[1:])

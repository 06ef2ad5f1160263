"""Renders the page's samples and icons: `python -m build_scripts.demo_assets.samples`.

The backgrounds are scikit-image's rocket (SpaceX, public domain), coffee (Rachel Michetti, CC0)
and grass (CC0).
"""

from pathlib import Path

import skimage.data
from playwright.sync_api import Page

from glyphspot_server.training.synthetic.pages.chromium import capture_screenshot, launch_chromium

from ..paths import WEB

APP_DIRECTORY = WEB / "app"
BACKGROUND_DIRECTORY = Path(skimage.data.data_dir)
ICON_SIZES = (192, 512)


def render_samples(page: Page) -> None:
    page.route(
        "**/*.{jpg,png}",
        lambda route: route.fulfill(path=BACKGROUND_DIRECTORY / Path(route.request.url).name),
    )
    page.goto(Path(__file__).with_name("samples.html").as_uri())
    for figure in page.locator("figure").all():
        sample_path = APP_DIRECTORY / "samples" / f"{figure.get_attribute('id')}.webp"
        capture_screenshot(figure).convert("RGB").save(sample_path, quality=78, method=6)


def render_icons(page: Page) -> None:
    """Render without rounded corners, since each operating system applies its own icon mask."""
    page.goto((APP_DIRECTORY / "icons" / "icon.svg").as_uri())
    page.locator("rect").evaluate("background => background.removeAttribute('rx')")
    for size in ICON_SIZES:
        page.set_viewport_size({"width": size, "height": size})
        icon = capture_screenshot(page).convert("RGB").quantize(32)
        icon.save(APP_DIRECTORY / "icons" / f"icon-{size}.png", optimize=True)


if __name__ == "__main__":
    with launch_chromium() as browser:
        render_samples(browser.new_page())
        render_icons(browser.new_page())

import contextlib
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from build_scripts.assemble import assemble_site
from tests.support.servers import run_glyphspot_server, start_chromium

TIMEOUT_MS = 90_000

# A shell's background job ignores SIGINT, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def assembled_site():
    """Build the site from the current sources, with the trimmed runtime that users get."""
    assemble_site()


@pytest.fixture(scope="session")
def site_url(assembled_site):
    with run_glyphspot_server() as (url, _):
        yield url


@pytest.fixture
def start_server(assembled_site):
    """A function that runs `glyphspot serve` with given arguments for one test; returns its URL."""
    with contextlib.ExitStack() as servers:
        yield lambda *arguments: servers.enter_context(run_glyphspot_server(*arguments))[0]


@pytest.fixture(scope="session")
def launch_chromium():
    """A function that starts Chromium with given arguments, until it is closed or the run ends."""
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield lambda *arguments: start_chromium(playwright, *arguments)


@pytest.fixture(scope="session")
def browser(launch_chromium):
    return launch_chromium()


@pytest.fixture
def page(browser):
    """A blank page with no cache, storage or service worker."""
    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_MS)
        yield context.new_page()

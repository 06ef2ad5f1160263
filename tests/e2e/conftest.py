import contextlib
import subprocess

import pytest
from playwright.sync_api import expect

from build_scripts.paths import ROOT
from tests.e2e import webdriver
from tests.e2e.app import DEVICE_PROFILES, TIMEOUT_S, App
from tests.support.npm_apps import install_tarball


@contextlib.contextmanager
def open_app(browser, device, **options):
    defaults = {
        "permissions": ["camera", "clipboard-read", "clipboard-write"],
        "reduced_motion": "reduce",
        "service_workers": "block",
    }
    with browser.new_context(**DEVICE_PROFILES[device], **defaults | options) as context:
        context.set_default_timeout(1000 * TIMEOUT_S)
        app = App(context.new_page())
        yield app
        assert app.errors == []


@pytest.fixture
def create_app(browser):
    """A factory of tabs in fresh browser contexts, which a test can set up before navigating."""
    with contextlib.ExitStack() as apps:
        yield lambda device="desktop", browser=browser, **options: apps.enter_context(
            open_app(browser, device, **options)
        )


@pytest.fixture(scope="session")
def get_shared_app(browser, site_url):
    """Most tests share one tab per device profile, since loading the detector is slow."""
    with contextlib.ExitStack() as stack:
        apps = {}

        def get_app(device):
            if device not in apps:
                apps[device] = stack.enter_context(open_app(browser, device))
                apps[device].page.goto(site_url)
                expect(apps[device].status).to_have_text("Ready")
            return apps[device]

        yield get_app


@contextlib.contextmanager
def reuse_app(app):
    yield app
    app.close_all_documents()
    app.page.evaluate("window.restoreDetector?.(); window.restoreDetector = undefined")
    app.page.evaluate("document.forms.settings.reset()")
    errors, app.errors[:] = app.errors[:], []
    assert errors == []


@pytest.fixture(params=DEVICE_PROFILES)
def app(request, get_shared_app):
    """The home screen with the detector loaded, for each device profile."""
    with reuse_app(get_shared_app(request.param)) as app:
        yield app


@pytest.fixture
def desktop(get_shared_app):
    with reuse_app(get_shared_app("desktop")) as app:
        yield app


@pytest.fixture
def phone(get_shared_app):
    with reuse_app(get_shared_app("phone")) as app:
        yield app


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def cross_browser_page(request):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_context() as context:
            yield context.new_page()
    else:
        with webdriver.LAUNCHERS[request.param]() as driver:
            yield webdriver.WebDriverPage(driver)


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tarball")
    command = ["npm", "pack", "--silent", "--pack-destination", directory]
    return directory / subprocess.check_output(command, cwd=ROOT, text=True).strip()


@pytest.fixture(scope="session")
def minimal_project(tarball, tmp_path_factory):
    """A project whose only dependency is the package."""
    directory = tmp_path_factory.mktemp("alone")
    (directory / "package.json").write_text('{"type": "module"}')
    install_tarball(directory, tarball)
    return directory

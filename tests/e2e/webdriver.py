"""WebDriver sessions for Firefox and WebKitGTK, whose Debian builds Playwright cannot control."""

import contextlib
import os
import shutil
import subprocess

import pytest
from selenium import webdriver


def require_program(program):
    """Return its path. If it is missing, the test skips, or in CI fails."""
    path = shutil.which(program)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing")
    return path


@contextlib.contextmanager
def launch_firefox(download_directory=None):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or require_program("firefox")
    options.add_argument("-headless")
    if download_directory:
        options.set_preference("browser.download.folderList", 2)  # a custom directory
        options.set_preference("browser.download.dir", str(download_directory))
        options.set_preference("browser.download.alwaysOpenPanel", False)
    service = webdriver.FirefoxService(require_program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextlib.contextmanager
def launch_webkit():
    driver_path = require_program("WebKitWebDriver")
    xvfb_command = [require_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(xvfb_command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            environment = os.environ | {"DISPLAY": f":{xvfb.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(driver_path, env=environment)
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver
        finally:
            xvfb.terminate()


LAUNCHERS = {"firefox": launch_firefox, "webkit": launch_webkit}


class WebDriverPage:
    """Adapts a WebDriver session to the subset of Playwright's `Page` that the tests use."""

    def __init__(self, driver):
        driver.set_script_timeout(120)
        self._driver = driver
        self.goto = driver.get

    def evaluate(self, function, argument=None):
        return self._driver.execute_script(f"return ({function})(arguments[0])", argument)

    def set_input_files(self, selector, path):
        self._driver.find_element("css selector", selector).send_keys(str(path))

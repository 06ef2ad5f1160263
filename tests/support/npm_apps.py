"""Fresh apps that install the npm package. tests/apps pins each one's bundler."""

import contextlib
import os
import re
import shutil
import subprocess

from build_scripts.archives import write_directory
from build_scripts.paths import ROOT

PAGE_TEMPLATE = (
    '<!doctype html><link rel="icon" href="data:,">{}<script type="module" src="{}"></script>'
)
_ENVIRONMENT = os.environ | {"NO_COLOR": "1"}


def run_command(directory, *command):
    """Assert that `command` succeeds, and return its stdout and stderr."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.run(command, cwd=directory, env=_ENVIRONMENT, **streams)
    assert process.returncode == 0, process.stdout
    return process.stdout


def install_tarball(directory, tarball):
    run_command(directory, "npm", "install", "--no-audit", "--prefer-offline", tarball)


def create_app(directory, bundler, tarball):
    shutil.copytree(ROOT / "tests" / "apps" / bundler, directory, dirs_exist_ok=True)
    run_command(directory, "npm", "ci", "--no-audit", "--prefer-offline", "--ignore-scripts")
    install_tarball(directory, tarball)
    return directory


def write_source(app_directory, script, body=""):
    """Write the page and its script to the default entry points of Vite and webpack."""
    files = {"index.html": PAGE_TEMPLATE.format(body, "/src/index.js"), "src/index.js": script}
    write_directory(app_directory, {name: text.encode() for name, text in files.items()})


def get_tool_path(name):
    return f"node_modules/.bin/{name}"


@contextlib.contextmanager
def run_vite_dev_server(app_directory, *arguments):
    """Yields the server's URL."""
    command = [get_tool_path("vite"), "--host=127.0.0.1", "--port=0", *arguments]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=app_directory, env=_ENVIRONMENT, **streams) as server:
        try:
            url_matches = (re.search(r"http://\S+", line) for line in server.stdout)
            yield next(filter(None, url_matches))[0]
        finally:
            server.terminate()

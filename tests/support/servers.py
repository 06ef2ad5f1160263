"""Servers on loopback and browsers, for the tests and the benchmarks."""

import contextlib
import functools
import http.server
import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from build_scripts.paths import ROOT

GLYPHSPOT_COMMAND = [sys.executable, "-m", "glyphspot_server"]
ENVIRONMENT = os.environ | {
    "PYTHONPATH": os.pathsep.join([str(ROOT / "wasm_core"), str(ROOT / "server")])
}


@contextlib.contextmanager
def run_glyphspot_server(*arguments, command=GLYPHSPOT_COMMAND, **popen_options):
    """Run `glyphspot serve` on a free port. Yields its URL and its startup output."""
    popen_options = {"env": ENVIRONMENT, "stdout": subprocess.PIPE, "text": True} | popen_options
    with subprocess.Popen(
        [*command, "serve", "--port=0", *map(str, arguments)], **popen_options
    ) as server:
        try:
            output = ""
            while "Ctrl+C" not in output:
                line = server.stdout.readline()
                assert line, f"the server did not start: {output}"
                output += line
            yield re.search(r"https?://\S+", output)[0], output
        finally:
            server.terminate()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def run_static_server(directory, handler=QuietHandler):
    """Run a generic static file server for `directory`. Yields its URL."""
    handler_factory = functools.partial(handler, directory=directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler_factory) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def fetch_body(url, context=None, timeout=120):
    """Return a response's raw body, compressed as for a browser."""
    request = urllib.request.Request(url, headers={"Accept-Encoding": "br"})
    with urllib.request.urlopen(request, timeout=timeout, context=context) as response:
        return response.read()


def run_in_thread(function, *arguments):
    """For code that starts Playwright, which allows only one synchronous instance per thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def start_chromium(playwright, *arguments):
    """Launch the Chromium that $CHROMIUM names, or else the one on the PATH."""
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "Chromium was not found. Install it, or set CHROMIUM to its path."
    return playwright.chromium.launch(executable_path=path, args=["--disable-quic", *arguments])

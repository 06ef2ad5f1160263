"""`glyphspot serve` and `glyphspot export` as real servers, on loopback."""

import json
import re
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import brotli
import pytest
import trustme
from click.testing import CliRunner
from playwright.sync_api import expect

import glyphspot
from glyphspot_server.cli import main
from tests.e2e.api_fixtures import (
    START_SCRIPT,
    STATIC_PAGE,
    draw_sign,
    encode_base64,
    encode_image,
    start_detector,
)
from tests.support.servers import ENVIRONMENT, fetch_body, run_glyphspot_server, run_static_server

LAN_ARGUMENTS = ["--lan", "--address=127.0.0.1"]


def test_first_result_stays_within_download_budget_and_uploads_nothing(page, site_url):
    requests = []
    page.goto(site_url + STATIC_PAGE)
    page.context.on("request", lambda request: requests.append(request))
    assert page.evaluate(START_SCRIPT) is None
    assert page.evaluate(
        "(file) => detector.detect(base64ToFile(file))", encode_base64(encode_image(draw_sign()))
    )["lines"]

    assert all(request.url.startswith(site_url) for request in requests)
    assert {(request.method, request.post_data) for request in requests} == {("GET", None)}
    urls = [request.url for request in requests if "favicon" not in request.url]
    assert sum(url.endswith(".npz") for url in urls) == 1
    assert 3e6 < sum(len(fetch_body(url)) for url in urls) <= 6.5e6


def test_hundred_concurrent_cold_loads_succeed(site_url):
    assets = json.loads(fetch_body(site_url + "assets.json")).values()
    urls = ["", "glyphspot.js", *(asset["url"] for asset in assets if asset["startup"])]

    def fetch_site(_):
        return [len(fetch_body(site_url + url)) for url in urls]

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(fetch_site, range(100))) == [fetch_site(None)] * 100


def test_server_binds_to_loopback_without_lan(site_url):
    assert site_url.startswith("http://127.0.0.1:")
    # On Linux, a port that is bound to all interfaces could not also be bound to this address.
    with socket.create_server(("127.0.0.2", urlsplit(site_url).port)) as other_socket:
        assert other_socket.getsockname()[0] == "127.0.0.2"


def test_lan_persists_private_certificate_and_prints_instructions(
    assembled_site, tmp_path, browser
):
    environment = ENVIRONMENT | {"XDG_DATA_HOME": str(tmp_path)}
    with run_glyphspot_server(*LAN_ARGUMENTS, env=environment) as (url, output):
        assert url.startswith("https://127.0.0.1:")
        assert "█" in output
        assert all(name in output for name in ("Safari", "Chrome", "Firefox"))
        certificate = ssl.get_server_certificate(("127.0.0.1", urlsplit(url).port))
        with browser.new_context(ignore_https_errors=True) as context:
            page = context.new_page()
            start_detector(page, url)
    with run_glyphspot_server(*LAN_ARGUMENTS, env=environment) as (url, _):
        assert ssl.get_server_certificate(("127.0.0.1", urlsplit(url).port)) == certificate
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("glyphspot/*")] == [0o600]


def test_custom_certificate_works_despite_idle_and_plain_http_clients(start_server, tmp_path):
    authority, ssl_context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(ssl_context)
    server_certificate = authority.issue_cert("127.0.0.1")
    server_certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    server_certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    url = start_server(
        *LAN_ARGUMENTS, "--cert", tmp_path / "cert.pem", "--key", tmp_path / "key.pem"
    )

    with pytest.raises(OSError, match=r"reset|closed"):
        fetch_body(url.replace("https", "http"))
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)):
        assert b"createDetector" in brotli.decompress(
            fetch_body(url + "glyphspot.js", ssl_context, 30)
        )


def test_port_in_use_error_names_address(site_url):
    port = urlsplit(site_url).port
    result = CliRunner().invoke(main, ["serve", f"--port={port}"])
    assert result.exit_code == 1
    assert f"127.0.0.1:{port}" in result.output


def test_export_works_under_subpath_and_enforces_csp(assembled_site, page, tmp_path):
    assert CliRunner().invoke(main, ["export", str(tmp_path / "some where")]).exit_code == 0
    draw_sign().save(tmp_path / "sign.png")
    with run_static_server(tmp_path) as url, run_static_server(tmp_path) as other_origin:
        page.goto(url + "some where/example.html")
        page.set_input_files("input", tmp_path / "sign.png")
        expect(page.get_by_role("status")).to_have_text(re.compile(r"^\[\["))
        output_lines = page.get_by_role("status").text_content().splitlines()
        assert len(output_lines) == len(glyphspot.detect(draw_sign())["lines"])

        can_fetch_script = "(url) => fetch(url, { mode: 'no-cors' }).then(() => true, () => false)"
        for name in ("example.html", ""):
            page.goto(f"{url}some where/{name}")
            assert page.evaluate(can_fetch_script, url)
            assert not page.evaluate(can_fetch_script, other_origin)

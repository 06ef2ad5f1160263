import http.client
import json
import re
import resource
import shutil
import signal
import socket
import ssl
import struct
import subprocess
from contextlib import ExitStack, closing
from urllib.parse import urljoin, urlsplit

import brotli
import pytest
from click.testing import CliRunner

from glyphspot import Options, model_io
from glyphspot_server.cli import main
from glyphspot_server.serving.app import create_app
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND, fetch_body, run_glyphspot_server

pytestmark = pytest.mark.usefixtures("assembled_site")
DEFAULT_METHOD = Options().method


@pytest.fixture
def client():
    return create_app().test_client()


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(model_io.DEFAULT_MODEL_DIRECTORY, tmp_path / "models")


def fetch_release(client):
    return json.loads(client.get("/release.js").text.removeprefix("self.RELEASE =").rstrip(";\n"))


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("pyodide.asm.wasm", "application/wasm"), ("pyodide.asm.js", "text/javascript")],
)
def test_hashed_asset_has_media_type_brotli_and_immutable_caching(client, name, media_type):
    asset = client.get("/assets.json").json[name]
    identity_response = client.get(asset["url"])
    brotli_response = client.get(asset["url"], headers={"Accept-Encoding": "gzip, br"})
    assert len(identity_response.data) == asset["size"]
    assert brotli.decompress(brotli_response.data) == identity_response.data
    assert (identity_response.content_encoding, brotli_response.content_encoding) == (None, "br")
    assert brotli_response.mimetype == media_type
    assert brotli_response.cache_control.immutable
    assert "Accept-Encoding" in brotli_response.vary


@pytest.mark.parametrize("url", ["/", "/glyphspot.js", "/assets.json", "/release.js"])
def test_unhashed_file_is_revalidated(client, url):
    response = client.get(url)
    assert response.cache_control.no_cache
    assert client.get(url, headers={"If-None-Match": response.headers["ETag"]}).status_code == 304


@pytest.mark.parametrize("url", ["/", "/missing"])
def test_content_security_policy_allows_no_other_origin(client, url):
    policy = client.get(url).headers["Content-Security-Policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert "default-src 'self'" in policy
    assert sources <= {"'self'", "'none'", "'wasm-unsafe-eval'", "blob:", "data:"}


@pytest.mark.parametrize(
    "url", ["/../app.py", "/%2e%2e/app.py", "/assets/", "/models/../../cli.py", "/glyphspot.js.br"]
)
def test_paths_outside_site_return_404(client, url):
    assert client.get(url).status_code == 404


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH"])
def test_upload_methods_return_405(client, method):
    assert client.open("/", method=method, data=b"pixels").status_code == 405


def test_release_lists_existing_files_and_defers_large_assets(client):
    release = fetch_release(client)
    for url in release["core"] + release["lazy"]:
        assert client.head(urljoin("/", url)).status_code == 200
    assert {"./", "glyphspot.js", "assets.json"} <= set(release["core"])
    assert not [url for url in release["core"] if "pdf" in url or "heif" in url]


def test_notices_cover_redistributed_libraries(client):
    notices = client.get("/NOTICES.txt").text
    for name in ("pyodide", "numpy", "python", "libheif-js", "@hyzyla/pdfium", "fflate"):
        assert f"=\n{name}" in notices
    assert "Mozilla Public License" in notices


def test_custom_model_changes_release_id(client, model_directory):
    model_io.save_state_dict(
        DEFAULT_METHOD,
        model_directory,
        {**model_io.load_state_dict(DEFAULT_METHOD, model_directory), "note": 1},
    )
    custom_client = create_app(model_directory).test_client()
    url = custom_client.get("/assets.json").json[f"models/{DEFAULT_METHOD}.npz"]["url"]
    assert (
        custom_client.get(url).data
        == model_io.get_model_path(DEFAULT_METHOD, model_directory).read_bytes()
    )
    assert client.get(url).status_code == 404
    assert fetch_release(custom_client)["id"] != fetch_release(client)["id"]


@pytest.mark.parametrize("command", [["serve", "--port=0"], ["export", "site"]])
def test_damaged_model_is_rejected_at_startup(model_directory, monkeypatch, command):
    monkeypatch.chdir(model_directory)
    path = model_io.get_model_path("fastroke", model_directory)
    path.write_bytes(path.read_bytes()[:-100])
    result = CliRunner().invoke(main, [*command, "--models", str(model_directory)])
    assert result.exit_code == 1
    assert "fastroke.npz is damaged" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--address=127.0.0.1"], "requires --lan"),
        (["--cert", __file__], "require each other"),
        (["--cert", __file__, "--key", __file__], "not a PEM certificate"),
    ],
)
def test_serve_reports_invalid_options(arguments, message):
    assert message in CliRunner().invoke(main, ["serve", "--port=0", *arguments]).output


def test_export_replaces_user_file_only_with_overwrite(tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    assert "would be overwritten" in CliRunner().invoke(main, ["export", str(tmp_path)]).output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my home page"]
    assert CliRunner().invoke(main, ["export", str(tmp_path), "--overwrite"]).exit_code == 0
    assert "Content-Security-Policy" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    "sent_bytes", [b"", b"GET / HTTP/1.1\r\nHo"], ids=["silent", "partial-request"]
)
def test_idle_connections_do_not_block_requests(sent_bytes):
    def lower_open_file_limit():
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, hard_limit))

    with (
        run_glyphspot_server(preexec_fn=lower_open_file_limit) as (url, _),
        ExitStack() as idle_connections,
    ):
        for _ in range(200):
            address = ("127.0.0.1", urlsplit(url).port)
            idle_connections.enter_context(socket.create_connection(address)).sendall(sent_bytes)
        assert json.loads(fetch_body(url + "assets.json", timeout=30))


@pytest.fixture(params=[[], ["--lan", "--address=127.0.0.1"]], ids=["http", "https"])
def server(request, tmp_path):
    """Yield a `glyphspot serve` process on loopback, with stderr captured, and its split URL."""
    command = [*GLYPHSPOT_COMMAND, "serve", "--port=0", *request.param]
    environment = ENVIRONMENT | {"XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            yield process, urlsplit(re.search(r"https?://\S+", process.stdout.readline())[0])
        finally:
            process.kill()


def open_connection(url):
    if url.scheme == "http":
        return http.client.HTTPConnection(url.netloc, timeout=30)
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return http.client.HTTPSConnection(url.netloc, timeout=30, context=context)


def send_request(connection, path, method="GET", **headers):
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    return response, response.read()


def test_connection_is_kept_alive(server):
    with closing(open_connection(server[1])) as connection:
        first_response, _ = send_request(connection, "/")
        first_socket, etag = connection.sock, first_response.headers["ETag"]
        responses = [
            send_request(connection, "/", **{"If-None-Match": etag}),
            send_request(connection, "/", "HEAD"),
            send_request(connection, "/missing"),
            send_request(connection, "/"),
        ]
        assert [response.status for response, _ in responses] == [304, 200, 404, 200]
        assert connection.sock is first_socket is not None


def test_stalled_and_disconnecting_clients_block_nothing_and_log_nothing(server):
    process, url = server
    with ExitStack() as stack:
        connection = stack.enter_context(closing(open_connection(url)))
        manifest = json.loads(send_request(connection, "/assets.json")[1])
        large_asset = manifest["pyodide.asm.wasm"]

        stack.enter_context(socket.create_connection((url.hostname, url.port)))  # no handshake
        downloads = [stack.enter_context(closing(open_connection(url))) for _ in range(3)]
        for download in downloads:
            download.request("GET", "/" + large_asset["url"])
            assert download.sock.recv(1)
        reset_download, closed_download, _stalled_download = downloads
        reset_download.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        reset_download.close()
        closed_download.close()
        if url.scheme == "https":  # like a browser that has not yet accepted the certificate
            with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
                fetch_body(url.geturl())

        assert send_request(connection, "/missing")[0].status == 404
        assert len(send_request(connection, "/" + large_asset["url"])[1]) == large_asset["size"]
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)

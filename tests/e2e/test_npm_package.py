"""The tarball of `npm pack`, installed into fresh apps outside the checkout."""

import contextlib
import functools
import json
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect

import glyphspot
from build_scripts.archives import read_directory
from build_scripts.paths import NODE_MODULES, ROOT, WEB
from glyphspot_server.serving.assets import HASHED_URL_PREFIXES
from glyphspot_server.serving.site_manifest import CONTENT_SECURITY_POLICY, load_site
from tests.e2e.api_fixtures import (
    HELPERS_SCRIPT,
    assert_same_lines,
    draw_sign,
    encode_base64,
    encode_image,
)
from tests.e2e.page_fixtures import POSTER_TEXTS, render_poster, write_fake_camera_video
from tests.support.files import decode_image, encode_multipage, encode_with_orientation
from tests.support.npm_apps import (
    PAGE_TEMPLATE,
    create_app,
    get_tool_path,
    run_command,
    run_vite_dev_server,
    write_source,
)
from tests.support.pdfs import make_pdf
from tests.support.servers import QuietHandler, run_static_server

PHOTO_PATH = WEB / "app" / "samples" / "menu.webp"
MANUAL = (ROOT / "docs" / "using" / "javascript.md").read_text()
APP_SCRIPT = f"""
import {{ countPages, createDetector, decodePicture }} from "glyphspot";
self.glyphspot = {{ countPages, createDetector, decodePicture }};
{HELPERS_SCRIPT}"""
START_SCRIPT = """async (options) => {
  self.detector = await catchError(glyphspot.createDetector(options ?? {}));
  return detector.code && detector;
}"""
RECOGNIZE_SCRIPT = "(file) => catchError(detector.detect(base64ToFile(file), { read: 'auto' }))"
# For each decoder, a file that triggers its download.
DECODER_TRIGGER_FILES = {
    "magick": encode_image(draw_sign(), "TIFF"),
    "libheif": encode_image(draw_sign(), "HEIF"),
    "pdf": make_pdf([["Harbour Road"]]),
    "exif": encode_with_orientation(6, "WEBP"),
}
ANIMATED_PNG = encode_multipage([draw_sign(), draw_sign(text_color=(0, 0, 0))], "PNG")


class CspHandler(QuietHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        super().end_headers()


class SinglePageHandler(QuietHandler):
    def send_error(self, *_):
        self.path = "/index.html"
        self.do_GET()


@pytest.fixture(scope="module")
def prepare_app(tarball, tmp_path_factory):
    get_app_directory = functools.cache(
        lambda name: create_app(tmp_path_factory.mktemp(name), name, tarball)
    )

    def write_app(bundler, script=APP_SCRIPT, body=""):
        write_source(get_app_directory(bundler), script, body)
        return get_app_directory(bundler)

    return write_app


def build_with_vite(app, directory, *arguments):
    output = run_command(
        app, get_tool_path("vite"), "build", "--outDir", directory, "--emptyOutDir", *arguments
    )
    assert not re.search(r"(?i)warn|\(!\)|externalized|resolve", output), output
    return directory


def build_with_webpack(app, directory, *arguments):
    output = run_command(app, get_tool_path("webpack"), "--output-path", directory, *arguments)
    assert not re.search(r"WARNING in \.|Critical dependency", output), output
    (directory / "index.html").write_text(PAGE_TEMPLATE.format("", "main.js"))
    return directory


@contextlib.contextmanager
def serve_app(bundler, arguments, app, directory):
    """Serve the app under a subpath, and yield the URL of its page."""
    if arguments[0] == "dev":
        with run_vite_dev_server(app, *arguments[1:]) as url:
            yield url
        return
    build = build_with_webpack if bundler == "webpack" else build_with_vite
    output_directory = build(app, directory / "my" / "app", *arguments)
    contents = read_directory(output_directory).values()
    assert any(b"[ ImageMagick" in content for content in contents), "notices are missing"
    assert not any(bytes(app) in content for content in contents), "a build path leaked"
    with run_static_server(directory, CspHandler) as url:
        yield f"{url}my/app/"


def get_texts(result):
    assert "lines" in result, result
    return [line["text"] for line in result["lines"]]


def record_requests(page):
    """Return a set that collects the network URLs that the page and its workers request."""
    requested_urls = set()
    page.context.on(
        "request",
        lambda request: request.url.startswith("blob:") or requested_urls.add(request.url),
    )
    return requested_urls


def assert_recognition_and_lazy_decoders(page, requested_urls):
    photo = encode_image(Image.open(PHOTO_PATH), "JPEG", quality=90)
    result = page.evaluate(RECOGNIZE_SCRIPT, encode_base64(photo))
    expected = glyphspot.detect(decode_image(photo), read="auto")
    assert "Espresso" in get_texts(result)
    assert get_texts(result) == get_texts(expected)
    assert_same_lines(result, expected)

    for decoder, file in DECODER_TRIGGER_FILES.items():
        previous_urls = set(requested_urls)
        assert "Harbour Road" in get_texts(page.evaluate(RECOGNIZE_SCRIPT, encode_base64(file))), (
            decoder
        )
        assert requested_urls > previous_urls, decoder

    page.evaluate("() => { delete self.ImageDecoder }")  # as in Safari: ImageMagick decodes it
    assert "Harbour Road" in get_texts(page.evaluate(RECOGNIZE_SCRIPT, encode_base64(ANIMATED_PNG)))


@pytest.mark.parametrize(
    ("bundler", "arguments"),
    [
        ("vite", "--base=/my/app/"),
        ("vite", "--base=./"),
        ("vite", "dev --base=/my/app/"),
        ("vite-7", "dev"),
        ("webpack", "--mode=production"),
        # As in Next.js, where a URL's `href` is only a path.
        ("webpack", "--mode=none --module-parser-javascript-url=relative --output-public-path=./"),
    ],
)
def test_bundled_app_recognizes_text_and_loads_only_required_assets(
    prepare_app, page, tmp_path, bundler, arguments
):
    app = prepare_app(bundler)
    lib = app / "node_modules" / "glyphspot" / "lib"
    manifest = json.loads((lib / "assets.json").read_bytes())
    # webpack names files only by hash, so they are identified by size.
    size_to_name = {(lib / asset["url"]).stat().st_size: name for name, asset in manifest.items()}
    requested_urls, loaded_assets = record_requests(page), set()

    def record_asset(response):
        if response.url.endswith((".bin", ".npz")):
            loaded_assets.add(size_to_name[int(response.headers["content-length"])])

    page.context.on("response", record_asset)
    with serve_app(bundler, arguments.split(), app, tmp_path) as url:
        page.goto(url)
        page.wait_for_function("() => self.glyphspot")
        assert loaded_assets == set()
        assert page.evaluate(START_SCRIPT) is None
        assert loaded_assets == {name for name, asset in manifest.items() if asset["startup"]}
        assert_recognition_and_lazy_decoders(page, requested_urls)

    assert {name for name in loaded_assets if ".npz" in name} == {
        "models/strokes.npz",
        "models/latin.npz",
        "models/lexicon-index.npz",
        "models/lexicon-eng.npz",
    }
    assert [request_url for request_url in requested_urls if not request_url.startswith(url)] == []


def test_package_matches_site_export_and_has_no_dependencies(minimal_project, assembled_site):
    package_names = [path.name for path in minimal_project.glob("node_modules/[!.]*")]
    assert package_names == ["glyphspot"]
    files = read_directory(minimal_project / "node_modules" / "glyphspot" / "lib")
    site = {url: file.content for url, file in load_site(gzip_assets=True).items()}
    shared_urls = [
        url for url in site if url.startswith((*HASHED_URL_PREFIXES, "NOTICES", "glyphspot.d"))
    ]
    assert files.keys() - {*shared_urls} == {
        *("assets.json", "glyphspot.js", "bundled-assets.js"),
        *("glyphspot.node.js", "glyphspot.node.d.ts", "worker-scope.node.js"),
    }
    assert [url for url in shared_urls if files[url] != site[url]] == []
    assert json.loads(files["assets.json"]) == json.loads(site["assets.json"])


SERVER_SIDE_SCRIPT = """
const before = Object.getOwnPropertyNames(globalThis).length;
const { createDetector } = await import("glyphspot");
const addedGlobalCount = Object.getOwnPropertyNames(globalThis).length - before;
const detector = await createDetector();
const { width } = await detector.detect({ width: 64, height: 32, data: new Uint8Array(8192) });
console.log(addedGlobalCount, width);
"""


@pytest.mark.parametrize("bundler", ["node", "vite", "webpack"])
def test_server_side_import_adds_no_globals_and_detects(
    prepare_app, minimal_project, tmp_path, bundler
):
    if bundler == "node":
        write_source(minimal_project, SERVER_SIDE_SCRIPT)
        app, script = minimal_project, "src/index.js"
    elif bundler == "vite":
        app, script = prepare_app(bundler, SERVER_SIDE_SCRIPT), "ssr/index.js"
        build_with_vite(app, "ssr", "--ssr=src/index.js")
    else:
        app, script = prepare_app(bundler, SERVER_SIDE_SCRIPT), tmp_path / "main.js"
        build_with_webpack(app, tmp_path, "--mode=development", "--target=node")

    assert run_command(app, "node", script) == "0 64\n"


@pytest.mark.parametrize("module", ["preserve", "nodenext"])
def test_typescript_resolves_types(minimal_project, module):
    (minimal_project / "typed.ts").write_text("""
      import { createDetector, type Line } from "glyphspot";
      const detector = await createDetector({ assets: "/glyphspot/" });
      export const lines: Line[] = (await detector.detect(new Blob(), { read: "auto" })).lines;
      // @ts-expect-error There is no such method.
      detector.detect(new Blob(), { method: "magic" });
    """)
    options = ["--strict", "--noEmit", "--target", "es2022", "--module", module]
    run_command(minimal_project, NODE_MODULES / ".bin" / "tsc", *options, "typed.ts")


@pytest.fixture
def esbuild_site(minimal_project, tmp_path):
    """A site built with esbuild, which copies no assets, plus a copy of the package's `lib`."""
    write_source(minimal_project, APP_SCRIPT)
    options = ["--bundle", f"--outfile={tmp_path}/main.js"]
    run_command(minimal_project, NODE_MODULES / ".bin" / "esbuild", "src/index.js", *options)
    (tmp_path / "index.html").write_text(PAGE_TEMPLATE.format("", "main.js"))
    shutil.copytree(minimal_project / "node_modules" / "glyphspot" / "lib", tmp_path / "copied")
    return tmp_path


def test_assets_option_sets_asset_directory(esbuild_site, page):
    decode_script = """async ([file, assets]) => {
      const count = await glyphspot.countPages(base64ToFile(file), { assets });
      const options = { page: 2, assets: new URL(assets, origin) };
      return [count, (await glyphspot.decodePicture(base64ToFile(file), options)).width];
    }"""
    requested_urls = record_requests(page)
    with run_static_server(esbuild_site, CspHandler) as url:
        page.goto(url)
        assert re.search(r"where its files are.*`assets`", page.evaluate(START_SCRIPT)["message"])
        assert page.evaluate(START_SCRIPT, {"assets": "copied"}) is None
        assert_recognition_and_lazy_decoders(page, requested_urls)
        pages = encode_base64(encode_multipage([draw_sign(), draw_sign(size=(500, 300))], "TIFF"))
        assert page.evaluate(decode_script, [pages, "/copied/"]) == [2, 500]


def test_package_works_without_bundler(esbuild_site, page):
    with run_static_server(esbuild_site, CspHandler) as url:
        page.goto(url)
        page.evaluate("async () => { self.glyphspot = await import('/copied/glyphspot.js') }")
        assert page.evaluate(START_SCRIPT) is None
        assert "Harbour Road" in get_texts(
            page.evaluate(RECOGNIZE_SCRIPT, encode_base64(encode_image(draw_sign())))
        )


def test_cross_origin_assets_are_rejected_without_request(prepare_app, page, tmp_path):
    requested_urls = record_requests(page)
    with run_static_server(tmp_path) as url, run_static_server(tmp_path) as cdn:
        build_with_webpack(
            prepare_app("webpack"), tmp_path, "--mode=none", f"--output-public-path={cdn}"
        )
        page.goto(url)
        for options in (None, {"assets": cdn}):
            error = page.evaluate(START_SCRIPT, options)
            assert error["code"] == "bad-option"
            assert cdn in error["message"]
    assert all(request_url.startswith(url) for request_url in requested_urls)


@pytest.mark.parametrize("handler", [QuietHandler, SinglePageHandler])
def test_missing_asset_error_names_url(esbuild_site, page, handler):
    @contextlib.contextmanager
    def remove_asset(name):
        (path,) = (esbuild_site / "copied").rglob(name)
        backup_path = path.rename(esbuild_site / "backup")
        yield rf"is missing: {url}{path.relative_to(esbuild_site)} "
        backup_path.rename(path)

    page.route("**/*", lambda route: route.continue_())  # Routing disables the HTTP cache.
    with run_static_server(esbuild_site, handler) as url:
        page.goto(url)
        for name in [
            "assets.json",
            "????????????-worker.js",
            "*-pyodide.asm.js",
            "*-numpy.zip.bin",
        ]:
            with remove_asset(name) as error_pattern:
                assert re.search(
                    error_pattern, page.evaluate(START_SCRIPT, {"assets": "copied"})["message"]
                )
        assert page.evaluate(START_SCRIPT, {"assets": "copied"}) is None
        for name, file in {
            "*-latin.npz": encode_image(draw_sign()),
            "*-pdf-worker.js": DECODER_TRIGGER_FILES["pdf"],
            "*-heic-worker.js": DECODER_TRIGGER_FILES["libheif"],
        }.items():
            with remove_asset(name) as error_pattern:
                assert re.search(
                    error_pattern, page.evaluate(RECOGNIZE_SCRIPT, encode_base64(file))["message"]
                )


def extract_example(heading):
    """Return the JavaScript and HTML code blocks under `heading` in the manual."""
    section = MANUAL.partition(f"{heading}\n")[2]
    return [re.search(rf"```{language}\n(.*?)```", section, re.S)[1] for language in ("js", "html")]


def test_manual_first_example_recognizes_photo(prepare_app, page, tmp_path):
    with run_static_server(
        build_with_vite(prepare_app("vite", *extract_example("# JavaScript")), tmp_path)
    ) as url:
        page.goto(url)
        page.set_input_files("input", PHOTO_PATH)
        expect(page.locator("pre")).to_contain_text("Espresso")


def test_manual_camera_example_recognizes_video(prepare_app, launch_chromium, tmp_path):
    output_directory = build_with_vite(
        prepare_app("vite", *extract_example("## A live camera")), tmp_path / "built"
    )
    camera_arguments = write_fake_camera_video(tmp_path / "camera.y4m", [render_poster()[0]])
    with run_static_server(output_directory) as url, launch_chromium(*camera_arguments) as browser:
        page = browser.new_page(permissions=["camera"])
        page.goto(url)
        for line in POSTER_TEXTS:
            expect(page.locator("pre")).to_contain_text(line)

"""Emulates in Chromium the APIs that the oldest supported Safari lacks, and iOS 18's crash."""

import json
import re

import pytest
from playwright.sync_api import expect

from build_scripts.paths import NODE_MODULES, ROOT, SITE
from tests.e2e.api_fixtures import START_SCRIPT, STATIC_PAGE, get_python_worker
from tests.e2e.page_fixtures import POSTER, POSTER_TEXTS, create_image_upload, create_tiff_upload

REMOVE_APIS_SCRIPT = """for (const path of %s) {
  const parent = path.slice(0, -1).reduce((parent, name) => parent?.[name], self);
  if (parent) Reflect.deleteProperty(parent, path.at(-1));
}
"""
# Of the small modules that Pyodide compiles as it starts, these two use wasm-gc.
RECORD_WASM_GC_SCRIPT = """
  self.wasmGcExports = [];
  const record = module => wasmGcExports.push(...WebAssembly.Module.exports(module)
    .map(({name}) => name).filter(name => /^(trampoline_call|JsvError_Check)$/.test(name)));
  const {compile} = WebAssembly;
  WebAssembly.compile = async bytes => {
    const module = await compile(bytes);
    record(module);
    return module;
  };
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, values) {
      const module = new Module(...values);
      record(module);
      return module;
    },
  });
"""


def list_unsupported_apis():
    """Yield the property path of each unsupported global and member, from MDN's compat data."""
    browsers = json.loads((ROOT / "package.json").read_bytes())["browserslist"]
    [min_version] = [float(query.split()[-1]) for query in browsers if query.startswith("ios_saf")]
    compat_data = json.loads(
        (NODE_MODULES / "@mdn" / "browser-compat-data" / "data.json").read_bytes()
    )

    def is_unsupported(feature):
        support = feature["__compat"]["support"].get("safari_ios", {})
        versions = [
            entry.get("version_added")
            for entry in (support if isinstance(support, list) else [support])
        ]
        return not any(
            version and version != "preview" and float(version.lstrip("≤")) <= min_version
            for version in versions
        )

    for name, feature in (compat_data["api"] | compat_data["javascript"]["builtins"]).items():
        if is_unsupported(feature):
            yield [name]
            continue
        for member in feature.keys() - {"__compat", name}:
            if "__compat" in feature[member] and is_unsupported(feature[member]):
                yield [name, "prototype", member]
                # The compat data marks static members only for Web APIs, not for built-ins.
                if member.endswith("_static") or name not in compat_data["api"]:
                    yield [name, member.removesuffix("_static")]


def add_worker_init_script(context, script):
    def prepend_script(route):
        response = route.fetch(headers={"Accept-Encoding": "identity"})
        route.fulfill(response=response, body=f"{{{script}}}".encode() + response.body())

    context.route(re.compile(r"worker(\.min)?\.js$"), prepend_script)


def test_every_tool_works_without_apis_missing_in_oldest_safari(create_app, site_url):
    app = create_app("phone")
    removal_script = REMOVE_APIS_SCRIPT % json.dumps([*list_unsupported_apis()])
    app.page.add_init_script(removal_script)
    add_worker_init_script(app.page.context, removal_script)
    app.page.goto(site_url)
    missing_apis_script = (
        "[AbortSignal.any, Map.groupBy, document.body.showPopover, self.ImageDecoder]"
    )
    assert app.page.evaluate(missing_apis_script) == [None] * 4

    save_options = {"save_all": True, "append_images": [POSTER.rotate(180)]}
    app.upload_files(
        create_tiff_upload([POSTER], "scan.tif"),
        create_image_upload(POSTER, "moving.png", **save_options),
    )
    app.expect_text(POSTER_TEXTS)
    app.tap_image(700, 360)
    expect(app.toast).to_have_text(f"Copied {POSTER_TEXTS[1]}")
    app.open_tool("Hide")
    app.download_file("Save copy")
    app.open_tool("Labels")
    app.page.get_by_role("checkbox", name="All 3 photos").check()
    app.download_file("Crops")
    expect(app.dialog).to_be_hidden()
    app.select_method("FASText")
    app.open_tool("Stages")
    expect(app.page.locator(".stage-item").first).to_be_attached()


def test_styles_are_transpiled_for_oldest_safari(assembled_site):
    styles = "".join(path.read_text() for path in (SITE / "app" / "styles").glob("*.css"))

    assert "--background" in styles
    assert re.findall(r"light-dark\(|&|:popover-open|:user-invalid", styles) == []


@pytest.mark.parametrize(
    ("device", "platform", "touch_points", "module_count"),
    [
        ("iPhone", "iPhone", 5, 0),
        ("Macintosh", "MacIntel", 5, 0),  # an iPad
        ("Macintosh", "MacIntel", 0, 2),
    ],
)
def test_wasm_gc_is_not_used_on_ios(
    browser, site_url, device, platform, touch_points, module_count
):
    override_script = "Object.defineProperty(navigator, '%s', {value: %s});"
    with browser.new_context(user_agent=f"Mozilla/5.0 ({device}) Version/18.3") as context:
        context.add_init_script(override_script % ("maxTouchPoints", touch_points))
        add_worker_init_script(
            context, override_script % ("platform", repr(platform)) + RECORD_WASM_GC_SCRIPT
        )
        page = context.new_page()
        page.goto(site_url + STATIC_PAGE)

        assert page.evaluate(START_SCRIPT) is None

        assert page.evaluate("() => detector.detect(new ImageData(64, 64))")["lines"] == []
        assert len(get_python_worker(page).evaluate("wasmGcExports")) == module_count

"""The npm package under Node, installed from its tarball into a fresh directory."""

import json
import subprocess

import numpy as np
import pytest

import glyphspot
from build_scripts.archives import write_directory
from build_scripts.paths import NODE_MODULES
from glyphspot.geometry.transforms import Rectangle
from glyphspot.platforms.pillow import open_image
from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.support.files import make_invalid_files, make_valid_files
from tests.support.npm_apps import run_command
from tests.support.pdfs import make_pdf, render_pdf_pages

PDF = make_pdf([["Dear Maren"], ["Write to ana@example.org"]])
# Python scales these by the range of their values, and ImageMagick by that of their type.
RESCALED_FILES = ("twelve-in-sixteen.tif", "float.tif")
VISIBLE_WORDS = ["Dear", "Maren", "Write", "to"]
# Node's permission model denies the network, add-ons and child processes, unless they are allowed.
NODE_COMMAND = [
    *("node", "--permission", "--allow-worker", "--allow-fs-read=*", "--allow-fs-write=."),
    *("--no-warnings", "--input-type=module"),
]
SCRIPT_TEMPLATE = """
import { openAsBlob, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { countPages, createDetector, decodePicture } from "glyphspot";

const catchError = (promise) => promise.catch(({ code, message }) => ({ code, message }));
const detector = await createDetector();
console.log(JSON.stringify(await (async () => { %s })()));
"""


@pytest.fixture
def run_script(minimal_project, tmp_path):
    """A function that runs a function body in a directory of `files`, and returns its value."""
    (tmp_path / "node_modules").symlink_to(minimal_project / "node_modules")

    def run(body, files):
        write_directory(tmp_path, files)
        process = subprocess.run(
            NODE_COMMAND,
            input=SCRIPT_TEMPLATE % body,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (process.returncode, process.stderr) == (0, ""), process.stderr
        return json.loads(process.stdout)

    return run


def remove_timings(result):
    return result | {"timings_ms": {}}


def test_every_source_gives_python_result(run_script):
    results = run_script(
        """const bytes = readFileSync("sign.png"), pixels = await decodePicture(bytes);
        const sources = ["sign.png", pathToFileURL("sign.png"), await openAsBlob("sign.png")];
        const calls = [...sources, new Uint8Array(bytes).buffer, bytes, pixels].map(
          (source) => detector.detect(source, { read: "auto" }));
        bytes.fill(0);
        pixels.data.fill(0);
        return Promise.all(calls).finally(() => detector.close());""",
        {"sign.png": encode_image(draw_sign())},
    )

    expected = remove_timings(glyphspot.detect(draw_sign(), read="auto"))
    assert [*map(remove_timings, results)] == [expected] * 6


def test_every_file_format_decodes_to_python_pixels(run_script, tmp_path):
    files = {
        name: content for name, content in make_valid_files().items() if name not in RESCALED_FILES
    }

    run_script(
        f"""for (const name of {json.dumps([*files])})
          writeFileSync(`${{name}}.rgba`, (await decodePicture(name)).data);
        return null;""",
        files,
    )

    for name in files:
        page = open_image(tmp_path / name)
        expected = page.crop(Rectangle(0, 0, page.width, page.height))
        pixels = np.fromfile(tmp_path / f"{name}.rgba", np.uint8).reshape(expected.shape)
        # These formats' decoders upsample chroma differently.
        max_mean_error = 0.25 if name.lower().endswith((".avif", ".heic", ".heif")) else 0
        assert np.abs(pixels - expected.astype(int)).mean() <= max_mean_error, name


def test_high_bit_depth_files_are_read(run_script):
    files = {name: make_valid_files()[name] for name in RESCALED_FILES}

    texts = run_script(
        f"return Promise.all({json.dumps([*files])}.map((name) => detector.readText(name)));", files
    )

    assert [text.split() for text in texts] == [["Harbour", "Road", "Museum", "250"]] * len(files)


def test_pdf_is_read_searched_and_exported(run_script, tmp_path):
    text, page_count, matches, names = run_script(
        """const results = await Array.fromAsync(detector.detectPages("a.pdf", { read: "auto" }));
        const redacted = await Array.fromAsync(detector.detectPages("a.pdf", { hide: "email" }));
        const files = [
          ...(await detector.export("markdown", "a.pdf", results)),
          ...(await detector.export("pdf", "a.pdf", results)),
          ...(await detector.export("hidden", "a.pdf", redacted)),
          ...(await detector.export("redaction-log", "a.pdf", redacted)),
        ];
        for (const file of files) writeFileSync(file.name, await file.bytes());
        return [
          await detector.readText("a.pdf"),
          await countPages("a.pdf"),
          await detector.search(results, "EXAMPLE.org"),
          files.map(({ name }) => name),
        ];""",
        {"a.pdf": PDF},
    )

    assert (text.split(), page_count) == ([*VISIBLE_WORDS, "ana@example.org"], 2)
    assert [[match["lines"] for match in page] for page in matches] == [[], [[0]]]
    assert names == ["a.md", "a.ocr.pdf", "a.hidden.pdf", "a.redactions.csv"]
    assert "Dear Maren" in (tmp_path / "a.md").read_text()
    assert render_pdf_pages((tmp_path / "a.ocr.pdf").read_bytes()) == render_pdf_pages(PDF)
    redacted_pages = render_pdf_pages((tmp_path / "a.hidden.pdf").read_bytes())
    lines = [
        line for page in redacted_pages for line in glyphspot.detect(page, read="eng")["lines"]
    ]
    assert " ".join(line["text"] for line in lines).split() == VISIBLE_WORDS
    assert (tmp_path / "a.redactions.csv").read_text().splitlines()[1].startswith("2,email,")


def test_invalid_input_is_rejected_and_detector_survives(run_script):
    files = {name: content for name, (content, _) in make_invalid_files().items()}
    sources = [*files, "missing.png", ".", 7, None, {"width": 2, "height": 2}]

    *errors, short_pixels, result = run_script(
        f"""const sources = [
          ...{json.dumps(sources)}, {{ width: 2, height: 2, data: new Uint8Array(4) }}, "sign.png"];
        return Promise.all(sources.map((source) => catchError(detector.detect(source))));""",
        files | {"sign.png": encode_image(draw_sign())},
    )

    codes = {"empty", "not-a-picture", "unsupported-format", "damaged", "locked", "too-large"}
    for source, error in zip(sources, errors, strict=True):
        assert error.get("code") in codes, (source, error)
    assert "missing.png cannot be read (ENOENT)" in errors[len(files)]["message"]
    assert "2 × 2 RGBA pixels, got 4 bytes" in short_pixels["message"]
    assert result["lines"]


def test_work_runs_off_main_thread_and_close_rejects_pending_call(run_script):
    main_thread_fraction, error = run_script(
        """const [mainBefore, allBefore] = [process.threadCpuUsage(), process.cpuUsage()];
        await detector.readText("a.pdf");
        await detector.readText("sign.png");
        const fraction = process.threadCpuUsage(mainBefore).user / process.cpuUsage(allBefore).user;
        const pending = catchError(detector.detect("a.pdf"));
        detector.close();
        return [fraction, await pending];""",
        {"a.pdf": PDF, "sign.png": encode_image(draw_sign())},
    )

    assert main_thread_fraction < 0.2
    assert error["code"] == "closed"


def test_assets_option_takes_directory(run_script):
    width, missing, remote = run_script(
        """const other = await createDetector({ assets: "node_modules/glyphspot/lib" });
        return [
          (await other.detect({ width: 8, height: 8, data: new Uint8Array(256) })).width,
          await catchError(createDetector({ assets: "missing" })),
          await catchError(createDetector({ assets: "http://127.0.0.1/" })),
        ];""",
        {},
    )

    assert width == 8
    assert "missing/assets.json" in missing["message"]
    assert remote["code"] == "bad-option"


def test_typescript_accepts_paths_without_dom_library(minimal_project):
    (minimal_project / "node.ts").write_text("""
      import { createDetector, decodePicture, type Result } from "glyphspot";
      const detector = await createDetector();
      export const result: Result = await detector.detect("scan.pdf");
      export const text: string = await detector.readText(await decodePicture(new Uint8Array()));
    """)
    options = ["--strict", "--noEmit", "--lib", "es2023", "--module", "nodenext"]
    run_command(minimal_project, NODE_MODULES / ".bin" / "tsc", *options, "node.ts")

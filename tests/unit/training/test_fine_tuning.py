"""Fine-tuning with `glyphspot train` on a user's images."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import glyphspot
from glyphspot import model_io
from glyphspot_server.cli import main
from glyphspot_server.training.checkpoints import compute_run_id, open_run_directory, publish_models
from glyphspot_server.training.config import RunConfig
from glyphspot_server.training.datasets import load_examples, split_holdout
from glyphspot_server.training.detector import proposal_task, refinement_task
from glyphspot_server.training.finetune import detector, recognizer
from glyphspot_server.training.finetune.metrics import (
    DETECTION_METRIC,
    RECOGNITION_METRIC,
    format_comparison,
)
from glyphspot_server.training.recognizer.architecture import RECOGNIZER_CONFIGS
from glyphspot_server.training.recognizer.loss import RecognitionLoss
from tests.benchmarks.dot_codes import write_codes
from tests.support.command import in_empty_directory, list_files  # noqa: F401
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, load_font

pytestmark = pytest.mark.usefixtures("in_empty_directory")

LATIN = RECOGNIZER_CONFIGS["latin"].architecture
TRAIN_ARGUMENTS = ["train", "data", "--out", "out"]


def draw_sign(text, size=(320, 120), height=32):
    image, center = Image.new("RGB", size, BACKGROUND_COLOR), (size[0] // 2, size[1] // 2)
    return image, draw_text(image, text, center, height, font=load_font("DejaVu Sans", height))[
        "quad"
    ]


def write_labeled_signs(texts, **sign_options):
    Path("data").mkdir(exist_ok=True)
    for index, text in enumerate(texts):
        image, quad = draw_sign(text, **sign_options)
        image.save(f"data/{index}.png")
        corners = ",".join(str(round(value)) for value in np.ravel(quad))
        Path(f"data/gt_{index}.txt").write_text(f'{corners},"{text}"', "utf-8")
    return load_examples(Path("data"))


def recognize_sign(text, model_directory):
    return [
        line["text"]
        for line in glyphspot.detect(draw_sign(text)[0], models=model_directory, read="auto")[
            "lines"
        ]
    ]


@pytest.fixture
def minimal_environment(tmp_path):
    """Return an environment without Chromium, in which fontconfig lists no fonts."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "fc-list").symlink_to(shutil.which("true"))
    return ENVIRONMENT | {"PATH": str(tmp_path / "bin")}


def test_an_interrupted_run_resumes_improves_and_does_not_forget(minimal_environment):
    write_codes(Path("data"), range(16))
    command = [*GLYPHSPOT_COMMAND, *TRAIN_ARGUMENTS, "--effort=0.15", "--jobs=2"]
    process_options = {"env": minimal_environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **process_options) as first_run:
        assert any("spotter: step 12 of 60" in line for line in first_run.stderr)
        os.killpg(first_run.pid, signal.SIGINT)  # as Ctrl-C does
        final_stderr = first_run.stderr.read()
    assert (first_run.returncode, "Traceback" in final_stderr) == (1, False)
    assert "same command to resume" in final_stderr
    assert os.listdir("out") == ["checkpoints"]  # noqa: PTH208

    second_run = subprocess.run(command, stdout=subprocess.PIPE, **process_options)

    assert second_run.returncode == 0, second_run.stderr
    assert "spotter: step 12 of 60" not in second_run.stderr
    assert "spotter: step 60 of 60" in second_run.stderr
    before, after = map(
        float, re.search(r"Recognition \(F\) +(\S+) +(\S+)", second_run.stdout).groups()
    )
    assert after > before + 0.1
    assert "no better" not in second_run.stdout
    assert list_files("out") == ["fastext.npz", "fastroke.npz", "latin.npz", "strokes.npz"]
    assert recognize_sign("Harbour Road", "out") == ["Harbour Road"]


def test_labels_train_their_scripts_recognizer_or_are_reported_as_skipped(minimal_environment):
    write_labeled_signs([*(f"Выход {index}" for index in range(16)), *["ქუჩა", "שלום"] * 3])

    command = [*GLYPHSPOT_COMMAND, *TRAIN_ARGUMENTS, "--only=cyrillic", "--effort=0.02"]
    process = subprocess.run(command, env=minimal_environment, capture_output=True, text=True)

    assert process.returncode == 0, process.stderr
    assert "of the labels have characters outside every supported script" in process.stderr
    assert "the hebrew script has" in process.stderr
    assert "No installed font supports cyrillic" in process.stderr
    assert "The result is no better" in process.stdout  # the start model already recognizes these
    assert list_files("out") == ["cyrillic.npz", "fastext.npz", "fastroke.npz", "strokes.npz"]
    tuned_weights, bundled_weights = (
        model_io.load_state_dict("cyrillic", directory)
        for directory in (Path("out"), model_io.DEFAULT_MODEL_DIRECTORY)
    )
    assert not np.array_equal(
        tuned_weights["reader.frames.biases"], bundled_weights["reader.frames.biases"]
    )
    assert recognize_sign("Библиотека", "out") == ["Библиотека"]


def test_labels_are_in_visual_order_and_also_train_the_latin_recognizer():
    lines = recognizer.collect_lines_by_script(write_labeled_signs(["שלום 12"] * 10))
    assert recognizer.select_scripts(lines, RunConfig()) == ["latin", "hebrew"]
    assert lines["hebrew"][0].label == "12 " + "שלום"[::-1]


def test_a_large_image_is_downscaled_with_its_labels():
    (image,) = detector.load_downscaled_images(
        write_labeled_signs(["Exit"], size=(3000, 2000), height=200)
    )
    rows, columns = np.nonzero(image.pixels[..., 0] < 128)
    assert image.pixels.shape == (1000, 1500, 4)
    glyph_bounds = [[columns.min(), rows.min()], [columns.max(), rows.max()]]
    np.testing.assert_allclose(image.labels.lines.to_quads()[0, ::2], glyph_bounds, atol=22)


@pytest.mark.parametrize(
    ("loss_function", "channel_count"),
    [
        (proposal_task.compute_distillation_loss, 32),
        (refinement_task.compute_distillation_loss, 16),
        (RecognitionLoss(LATIN).compute_distillation_loss, LATIN.layers[-1].channels),
    ],
)
def test_distillation_loss_is_minimal_at_the_teacher_outputs(loss_function, channel_count):
    torch.manual_seed(0)
    teacher_outputs, student_outputs = torch.randn(2, 1, 1, 20, channel_count)
    compute_gradient = torch.func.grad(loss_function)
    assert compute_gradient(teacher_outputs, teacher_outputs).abs().max() < 1e-6
    assert (
        compute_gradient(student_outputs, teacher_outputs) * (student_outputs - teacher_outputs)
    ).sum() > 0.1


@pytest.mark.parametrize("count", [2, 9, 20])
def test_an_eighth_is_held_out_and_at_least_one(count):
    examples = split_holdout(write_labeled_signs(["Exit"] * count))
    assert (len(examples), sum(example.held_out for example in examples)) == (count, -(-count // 8))


def test_run_id_depends_on_images_labels_and_options():
    def get_run_id(**options):
        return compute_run_id(load_examples(Path("data")), Path("data"), RunConfig(**options))

    write_labeled_signs(["Exit", "Gate"])
    shutil.copytree(model_io.DEFAULT_MODEL_DIRECTORY, "start")
    shutil.copy("start/greek.npz", "start/latin.npz")
    run_ids = [
        get_run_id(),
        get_run_id(seed=1),
        get_run_id(step_multiplier=2),
        get_run_id(start_directory=Path("start")),
    ]
    assert get_run_id(job_count=7) == run_ids[0]
    label_path = Path("data/gt_0.txt")
    label_path.write_text(label_path.read_text().replace("Exit", "EXIT"))
    run_ids.append(get_run_id())
    draw_sign("Gale")[0].save("data/1.png")
    assert len({*run_ids, get_run_id()}) == 6


def test_cleanup_removes_only_the_run_directory():
    Path("out/checkpoints").mkdir(parents=True)
    Path("out/checkpoints/notes.txt").touch()
    for work_directory in (None, Path("work")):
        with open_run_directory("run", Path("out"), work_directory) as run_directory:
            (run_directory / "spotter.pt").touch()
    assert list_files(".") == ["out/checkpoints/notes.txt", "work/run/spotter.pt"]


def test_untrained_models_are_copied_without_overwriting():
    for path in ("tuned/latin.npz", "start/latin.npz", "start/han.npz", "out/strokes.npz"):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(path)
    publish_models(Path("tuned"), ["latin"], Path("out"), RunConfig(start_directory=Path("start")))
    sources = [Path(f"out/{name}.npz").read_text() for name in ("latin", "han", "strokes")]
    assert sources == ["tuned/latin.npz", "start/han.npz", "out/strokes.npz"]


@pytest.mark.parametrize(
    ("after", "expected_text"),
    [((0.5, 0.4), "no better"), ((0.6, 0.4), "Recognition (F) is worse"), ((0.6, 0.5), "0.500")],
)
def test_the_report_names_metrics_that_did_not_improve(after, expected_text):
    before = {DETECTION_METRIC: 0.5, RECOGNITION_METRIC: 0.5}
    *_, last_line = format_comparison(before, dict(zip(before, after, strict=True)), 3)
    assert expected_text in last_line


def run_train_expecting_error(*arguments):
    initial_files = list_files(".")
    result = CliRunner().invoke(
        main, [*TRAIN_ARGUMENTS, *map(str, arguments)], catch_exceptions=False
    )
    assert (result.exit_code > 0, result.stdout, list_files(".")) == (True, "", initial_files)
    return result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--out", model_io.DEFAULT_MODEL_DIRECTORY, "--overwrite"],
            "inside glyphspot's installation",
        ),
        (["--work", model_io.DEFAULT_MODEL_DIRECTORY / "work"], "inside glyphspot's installation"),
        (["--out", "earlier"], "strokes.npz exists. Pass --overwrite"),
        (["--out", "earlier", "--from-scratch"], "strokes.npz exists. Pass --overwrite"),
        (["--start", "earlier"], "strokes.npz is damaged"),
        (["--start", "data"], "data has none"),
        (["--only", "papers"], "need --from-scratch"),
        (["--device", "abacus", "--from-scratch"], "--device abacus is not available"),
        pytest.param(
            ["--device", "cuda", "--from-scratch"],
            "--device cuda is not available",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU"),
        ),
        (["--only", "greek"], "too little text for --only greek"),
        (["--only", "greek", "--from-scratch"], "Train with --only latin"),
    ],
)
def test_invalid_options_are_rejected_before_training(arguments, message):
    write_labeled_signs(["Exit", "Gate"])
    Path("earlier").mkdir()
    Path("earlier/strokes.npz").touch()
    assert message in run_train_expecting_error(*arguments)


@pytest.mark.parametrize(
    ("corrupt_image", "message"),
    [
        (lambda path: path.unlink(), "at least 2 images"),
        (lambda path: path.write_text("not an image"), "0.png is labeled but cannot be read"),
        (lambda path: Image.new("L", (40, 15)).save(path), "0.png lie outside its 40 x 15"),
    ],
)
def test_an_unusable_image_is_named_in_the_error(corrupt_image, message):
    write_labeled_signs(["Exit", "Gate"])
    corrupt_image(Path("data/0.png"))
    assert message in run_train_expecting_error()


def test_a_missing_extra_gives_install_instructions(monkeypatch):
    Path("data").mkdir()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "needs torch. Install glyphspot[train]" in run_train_expecting_error()


def test_from_scratch_reports_missing_prerequisites_before_training(monkeypatch):
    write_labeled_signs(["Exit", "Gate"])
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "chromium" else name)
    match = re.search(
        r"needs Chromium.*\$\(cat (.+)\)", run_train_expecting_error("--from-scratch")
    )
    assert "fonts-dejavu" in Path(match[1]).read_text()

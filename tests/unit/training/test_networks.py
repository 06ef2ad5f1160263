"""Training the networks for a few steps on a few images."""

import json
import shutil
from functools import partial

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import glyphspot
from glyphspot import model_io
from glyphspot.core.result import get_text_boxes
from glyphspot.kernels.layers import serialize_layers
from glyphspot.kernels.network import ACTIVATION_SCALE, Network
from glyphspot.platforms.pillow import open_image
from glyphspot.recognition.model import Recognizer
from glyphspot_server.cli import main
from glyphspot_server.training.detector import dataset_cache, train
from glyphspot_server.training.detector.architecture import PROPOSAL_LAYERS, REFINEMENT_LAYERS
from glyphspot_server.training.networks import trainer
from glyphspot_server.training.networks.data_parallel import run_in_parallel
from glyphspot_server.training.networks.muon import Muon
from glyphspot_server.training.networks.torch_network import TorchNetwork
from glyphspot_server.training.recognizer import train as recognizer_training
from glyphspot_server.training.recognizer.architecture import RECOGNIZER_CONFIGS
from glyphspot_server.training.recognizer.initialization import adapt_output_layer
from tests.support.synthetic_images import BACKGROUND_COLOR, draw_text, find_missed_lines, load_font

DETECTOR_WEIGHTS = model_io.load_state_dict("strokes", model_io.DEFAULT_MODEL_DIRECTORY)


@pytest.fixture(autouse=True)
def use_full_learning_rate(monkeypatch):
    """The reduced learning rate of so short a run would not survive quantization."""
    monkeypatch.setattr(
        trainer, "_get_short_run_lr_multiplier", lambda total_steps, full_run_steps: 1
    )


def draw_sign(text):
    image = Image.new("RGB", (480, 320), BACKGROUND_COLOR)
    return image, draw_text(image, text, (240, 160), size=32)


@pytest.mark.parametrize(
    ("name", "layers"), [("spotter", PROPOSAL_LAYERS), ("inspector", REFINEMENT_LAYERS)]
)
def test_torch_and_the_c_kernel_agree(name, layers):
    pixels = np.array(draw_sign("Harbour Road 25")[0].convert("RGBA"))[144:176, 112:368].copy()
    batch = torch.from_numpy(pixels[None])
    network = TorchNetwork(layers)
    network.load_pretrained(DETECTOR_WEIGHTS, name, batch)

    with torch.no_grad():
        torch_outputs = network.eval()(batch)[0].float().numpy()

    for state_dict in (DETECTOR_WEIGHTS, network.quantize(name)):
        kernel_outputs = Network(layers, state_dict, name)(pixels) / ACTIVATION_SCALE
        assert np.abs(kernel_outputs - torch_outputs).mean() < 0.03 * torch_outputs.std()


def test_muon_takes_the_same_steps_in_float32():
    torch.manual_seed(0)
    gradients, updates = torch.randn(3, 24, 40), []
    optimizer_classes = partial(torch.optim.Muon, ns_steps=4), partial(Muon, dtype=torch.float32)
    for optimizer_class in optimizer_classes:
        wide_matrix, tall_matrix = torch.ones(24, 40), torch.ones(40, 24)
        optimizer = optimizer_class([wide_matrix, tall_matrix], 0.1, 0.05)
        for gradient in gradients:
            wide_matrix.grad, tall_matrix.grad = gradient, gradient.T
            optimizer.step()
        updates.append(torch.cat((wide_matrix, tall_matrix.T)) - 1)
    assert (updates[0] - updates[1]).norm() < 0.03 * updates[0].norm()


def train_from_scratch(directory, only, step_multiplier):
    """Run every stage of `--from-scratch`, but briefly and from the bundled weights."""
    options = [
        "--from-scratch",
        "--only",
        only,
        "--effort",
        step_multiplier,
        "--start",
        model_io.DEFAULT_MODEL_DIRECTORY,
    ]
    arguments = map(str, ["train", directory, "--out", directory, "--jobs=1", *options])
    result = CliRunner().invoke(main, list(arguments), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def write_labeled_signs(data_directory, count):
    (directory := data_directory / "signs" / "train").mkdir(parents=True)
    rows = []
    for index in range(count):
        image, line = draw_sign(f"Gate{index}")
        image.save(directory / f"{index}.png")
        rows.append(json.dumps({"image": f"{index}.png", "boxes": [{"quad": line["quad"]}]}))
    (directory / "labels.jsonl").write_text("\n".join(rows))


def test_a_few_steps_change_every_layer_and_leave_a_working_model(tmp_path, monkeypatch):
    write_labeled_signs(tmp_path, 16)
    for name in dataset_cache.IMAGE_COUNTS:
        monkeypatch.setitem(dataset_cache.IMAGE_COUNTS, name, 3)
    monkeypatch.setattr(train, "CALIBRATION_GLYPH_COUNT", 40)
    monkeypatch.setattr(train, "CALIBRATION_PAGE_COUNT", 2)

    run = partial(train_from_scratch, tmp_path, "strokes", 1e-4)
    run_in_parallel([run])  # a separate process, since this one already runs Playwright

    trained_weights = model_io.load_state_dict("strokes", tmp_path)
    biases = [name for name in DETECTOR_WEIGHTS if name.endswith(".biases")]
    assert [
        name for name in biases if np.array_equal(trained_weights[name], DETECTOR_WEIGHTS[name])
    ] == []
    image, line = draw_sign("Another sign")
    assert find_missed_lines([line], glyphspot.detect(image, models=tmp_path)) == []


def train_recognizer(script, model_directory, monkeypatch):
    monkeypatch.setattr(recognizer_training, "SYNTHETIC_HELD_OUT_LINE_COUNT", 150)
    write_labeled_signs(model_directory, 1)
    train_from_scratch(model_directory, script, 1e-4)
    return model_io.load_state_dict(script, model_directory)


@pytest.mark.parametrize(
    ("script", "text", "family"),
    [("latin", "Gate 42", "Noto Sans"), ("han", "北京", "Noto Sans CJK SC")],
)
def test_a_warm_started_recognizer_still_recognizes_text(
    script, text, family, tmp_path, monkeypatch
):
    shutil.copy(model_io.get_model_path("strokes", model_io.DEFAULT_MODEL_DIRECTORY), tmp_path)
    image = Image.new("RGB", (480, 320), BACKGROUND_COLOR)
    draw_text(image, text, (240, 160), font=load_font(family, 40))

    trained_weights = train_recognizer(script, tmp_path, monkeypatch)

    initial_weights = model_io.load_state_dict(script, model_io.DEFAULT_MODEL_DIRECTORY)
    assert not np.array_equal(
        trained_weights["reader.edges.scales"], initial_weights["reader.edges.scales"]
    )
    (line,) = glyphspot.detect(image, models=tmp_path, read="auto")["lines"]
    assert line["text"] == text
    assert line["confidence"] > 0.6


@pytest.mark.parametrize("script", ["thai", "han"])
def test_a_new_scripts_recognizer_is_initialized_from_latin(script):
    latin_weights = model_io.load_state_dict("latin", model_io.DEFAULT_MODEL_DIRECTORY)
    architecture, initial_weights = adapt_output_layer(
        latin_weights, RECOGNIZER_CONFIGS[script].architecture
    )
    han_weights = model_io.load_state_dict("han", model_io.DEFAULT_MODEL_DIRECTORY)
    initial_weights |= {key: han_weights[key] for key in han_weights if "characters" in key}
    initial_weights |= serialize_layers(architecture.layers, "reader")
    initial_weights["alphabet"] = np.array([*map(ord, architecture.alphabet)])
    image, line = draw_sign("Gate 42")

    [words] = Recognizer(script, initial_weights)(open_image(image), get_text_boxes([line]))

    assert [word.text for word in words] == ["Gate", "42"]

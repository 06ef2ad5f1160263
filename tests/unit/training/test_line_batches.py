"""Batches of lines for the recognizers: their layout, their targets and their loss."""

import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from torch.nn import functional

from glyphspot.recognition.alphabet import SpecialToken
from glyphspot_server.training.recognizer import loss
from glyphspot_server.training.recognizer.architecture import RECOGNIZER_CONFIGS
from glyphspot_server.training.recognizer.augmentation import render_batch
from glyphspot_server.training.recognizer.crops import create_chunk, sample_lines
from glyphspot_server.training.recognizer.line_generator import LineGenerator
from glyphspot_server.training.recognizer.line_pool import ROW_WIDTH, LineBatch, LinePool
from glyphspot_server.training.recognizer.scripts import LATIN
from glyphspot_server.training.recognizer.targets import LabelEncoder
from glyphspot_server.training.synthetic.backgrounds import BackgroundSampler

ARCHITECTURE = RECOGNIZER_CONFIGS["latin"].architecture


@pytest.fixture(scope="module")
def samples():
    generator = LineGenerator(BackgroundSampler(), [LATIN])
    return list(islice(sample_lines(random.Random(0), generator, {}), 120))


@pytest.fixture
def batch(samples):
    pool = LinePool(50, "cpu")  # smaller than the lines, so that it wraps around
    for start in range(0, len(samples), 20):
        pool.add_chunk(create_chunk(samples[start : start + 20]))
    return pool.sample_batch(np.random.default_rng(0), 3, 0.88, 1)


def test_lines_fill_whole_rows(batch):
    assert {ROW_WIDTH, 2 * ROW_WIDTH} < {*batch.widths.cumsum().tolist()}
    assert render_batch(batch, np.random.default_rng(0)).shape == (3, 16, ROW_WIDTH // 2, 4)


def test_unaugmented_line_of_its_stored_width_keeps_its_pixels():
    pixels = np.random.default_rng(0).integers(256, size=(ROW_WIDTH, 32), dtype=np.uint8)
    records = np.array([(ROW_WIDTH, 0)], [("width", int), ("medium", int)])
    batch = LineBatch(torch.from_numpy(pixels), np.array([0]), np.array([ROW_WIDTH]), records)
    blocks = render_batch(batch)[0].numpy().reshape(16, -1, 2, 2)
    np.testing.assert_array_equal(blocks.transpose(0, 2, 1, 3).reshape(32, -1), pixels.T)


def test_loss_and_gradient_equal_those_of_ctc_over_the_whole_alphabet(batch):
    batch.records["ignores_case"] = False
    targets = LabelEncoder(ARCHITECTURE).encode_batch(batch)
    torch.manual_seed(0)
    logits = torch.randn(targets.frame_counts.sum(), len(ARCHITECTURE.alphabet), requires_grad=True)
    lines = logits.log_softmax(1).split(targets.frame_counts.tolist())
    expected = 0
    for frames, classes, length in zip(lines, targets.classes, targets.label_lengths, strict=True):
        label = torch.from_numpy(classes[None, 1:])
        nll = functional.ctc_loss(
            frames[:, None], label, [len(frames)], [length], reduction="sum", zero_infinity=True
        )
        expected += loss._downweight_outliers(nll, loss._OUTLIER_NLL * (length + 2))

    actual = loss._compute_ctc_loss(logits.log_softmax(1), targets)

    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=0)
    gradients = (torch.autograd.grad(value, logits)[0] for value in (actual, expected))
    torch.testing.assert_close(*gradients, rtol=0, atol=1e-3)


def test_run_of_another_script_becomes_one_token_and_case_can_be_ignored(samples):
    wide_sample = max(samples, key=lambda sample: min(sample.shape.lengths[0], 150))
    chunk = create_chunk([replace(wide_sample, label="a שלום", ignores_case=True)])
    batch = LineBatch(torch.empty(0), np.array([0]), np.array([128]), chunk.records)
    targets = LabelEncoder(ARCHITECTURE).encode_batch(batch)
    symbols = [ARCHITECTURE.alphabet[index] for index in targets.classes[0, 1:4]]
    assert (symbols, targets.label_lengths[0]) == (["A", " ", SpecialToken.HEBREW], 3)
    assert ARCHITECTURE.alphabet[targets.alternatives[0, 1]] == "a"

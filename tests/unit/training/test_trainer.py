"""The training loop's validation, best checkpoint, gradient clipping and NaN handling."""

import numpy as np
import pytest
import torch

from glyphspot.kernels.layers import Layer
from glyphspot_server.training.errors import TrainingError
from glyphspot_server.training.networks.trainer import Trainer, TrainingConfig

LAYERS = (Layer("hidden", 8), Layer("output", 8, relu=False))
IMAGES = np.random.default_rng(0).integers(256, size=(1, 8, 8, 4), dtype=np.uint8)


def create_trainer(directory, validate=None):
    def compute_loss(outputs, scale):
        return scale * (outputs - 1).square().mean()

    config = TrainingConfig("test", LAYERS, compute_loss, full_run_steps=1, validate=validate)
    return Trainer(config, directory, seed=0)


def train_with_loss_scales(trainer, scales):
    remaining_scales = iter(scales)
    trainer.train_until(lambda rng: (IMAGES, next(remaining_scales)), len(scales), len(scales))


def get_weights(trainer):
    return torch.cat([parameter.detach().flatten() for parameter in trainer.network.parameters()])


def test_best_checkpoint_is_the_one_with_the_highest_validation_score(tmp_path):
    scores = iter([0.1, 0.7, 0.3, 0.2, 0.6])
    train_with_loss_scales(create_trainer(tmp_path, lambda network: next(scores)), [1.0] * 10)
    resumed = create_trainer(tmp_path)
    assert resumed.step == 10
    resumed.load_best_checkpoint()
    assert resumed.step == 4


def test_non_finite_step_is_skipped(tmp_path):
    trainer = create_trainer(tmp_path)
    initial_weights = get_weights(trainer)
    train_with_loss_scales(trainer, [np.nan, np.inf])
    assert torch.equal(get_weights(trainer), initial_weights)


def test_diverged_run_raises(tmp_path):
    with pytest.raises(TrainingError, match="not finite for 20 steps"):
        train_with_loss_scales(create_trainer(tmp_path), [np.nan] * 30)


def test_huge_gradient_is_clipped(tmp_path):
    trainers = [create_trainer(tmp_path / name) for name in ("large", "huge")]
    for trainer, scale in zip(trainers, (1e3, 1e9), strict=True):
        train_with_loss_scales(trainer, [scale, 1.0, 1.0, 1.0])
    torch.testing.assert_close(*map(get_weights, trainers), atol=1e-4, rtol=0)

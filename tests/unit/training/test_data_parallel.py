"""Data-parallel training in forked processes."""

import sys

import numpy as np
import pytest
import torch

from glyphspot.kernels.layers import Layer
from glyphspot_server.training.errors import TrainingError
from glyphspot_server.training.networks.data_parallel import (
    all_reduce_gradients,
    get_rank,
    run_data_parallel,
)
from glyphspot_server.training.networks.trainer import Trainer, TrainingConfig


@pytest.mark.parametrize("world_size", [1, 3])
def test_every_rank_gets_the_mean_gradient(world_size, tmp_path):
    gradients = [torch.arange(6.0).view(2, 3).T, torch.tensor([-1.0, 5.0])]

    def save_reduced_gradients():
        parameters = [torch.zeros_like(gradient) for gradient in gradients]
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = gradient * (get_rank() + 1)
        all_reduce_gradients(parameters)
        torch.save([parameter.grad for parameter in parameters], tmp_path / f"{get_rank()}.pt")

    run_data_parallel(save_reduced_gradients, world_size)

    expected = [gradient * (world_size + 1) / 2 for gradient in gradients]
    for rank in range(world_size):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), expected)


def test_ranks_train_on_different_batches_and_keep_identical_weights(tmp_path):
    layers = (Layer("hidden", 8), Layer("output", 8, relu=False))
    config = TrainingConfig("test", layers, lambda outputs, _: outputs.float().square().mean())
    trainer, batch_seeds = Trainer(config, tmp_path, seed=0), []

    def get_weights():
        return torch.nn.utils.parameters_to_vector(trainer.network.parameters()).detach()

    def sample_batch(rng):
        batch_seeds.append(rng.getrandbits(32))
        return np.random.default_rng(batch_seeds[-1]).integers(0, 256, (1, 8, 8, 4), np.uint8), None

    def train_and_save():
        trainer.train_until(sample_batch, 3, 3)
        torch.save((batch_seeds, get_weights()), tmp_path / f"{get_rank()}.pt")

    run_data_parallel(train_and_save, 2)

    seeds, weights = zip(*(torch.load(tmp_path / f"{rank}.pt") for rank in range(2)), strict=True)
    assert set(seeds[0]).isdisjoint(seeds[1])
    assert weights[0].equal(weights[1])
    assert not weights[0].equal(get_weights())


def test_a_failed_rank_stops_the_run():
    def exit_on_rank_1():
        if get_rank() == 1:
            sys.exit(1)

    with pytest.raises(TrainingError, match="exited with code 1"):
        run_data_parallel(exit_on_rank_1, 2)

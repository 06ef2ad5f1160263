"""Knowledge distillation from the initial model, against forgetting during fine-tuning.

Each step adds a batch of synthetic images, whose targets are the initial model's outputs. Their
true labels would bias the network towards synthetic images and away from real ones.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from glyphspot.arrays import UInt8Array
from glyphspot.kernels.network import ACTIVATION_SCALE, Network

from .torch_network import TorchNetwork


@dataclass(frozen=True)
class Distillation:
    """`loss_function` takes the student's outputs and the teacher's outputs."""

    teacher: Network
    sample_batch: Callable[[random.Random], tuple[UInt8Array | Tensor, object]]
    loss_function: Callable[[Tensor, Tensor], Tensor]

    def compute_loss(self, student: TorchNetwork, rng: random.Random) -> Tensor:
        images = np.asarray(self.sample_batch(rng)[0])
        teacher_outputs = (
            np.array([self.teacher(image) for image in images], np.float32) / ACTIVATION_SCALE
        )
        return self.loss_function(
            student(torch.from_numpy(images)).float(), torch.from_numpy(teacher_outputs)
        )

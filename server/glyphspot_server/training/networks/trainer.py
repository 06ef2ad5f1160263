"""The training loop, with its learning rate schedule, validation and checkpoints."""

import logging
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from glyphspot.arrays import UInt8Array
from glyphspot.kernels.layers import Layer
from glyphspot.model_io import StateDict

from ..errors import TrainingError
from .data_parallel import all_reduce_gradients, get_rank
from .distillation import Distillation
from .muon import Muon
from .precision import get_compute_dtype
from .torch_network import TorchNetwork

_MUON_LEARNING_RATE, _ADAM_LEARNING_RATE, _MUON_WEIGHT_DECAY = 0.003, 0.002, 0.05
_WARMUP_STEPS, _LR_DECAY_FRACTION = 300, 0.9
_CHECKPOINT_INTERVAL = 500
_MIN_CHECKPOINT_COUNT = 5  # a short run also ends its warm-up by the first checkpoint
_MAX_GRADIENT_NORM = 5.0
_MAX_NON_FINITE_STEPS = 20  # in a row. Each is skipped, and more mean that the run has diverged.

_log = logging.getLogger(__name__)


Batch = tuple[UInt8Array | Tensor, Any]  # images and the loss's targets
BatchSampler = Callable[[random.Random], Batch]


@dataclass(frozen=True)
class TrainingConfig:
    """If `loss` is a module, its parameters are trained with the network's.

    `validate` scores the network on held-out data at each checkpoint, and higher is better.
    """

    name: str
    layers: Sequence[Layer]
    loss: Callable[[Tensor, Any], Tensor]
    full_run_steps: int = 24_000  # shorter runs lower the learning rate, to keep their start
    batch_multiplier: int = 1  # batch size in standard batches; also raises the learning rate
    device: str = "cpu"
    progress_row: int = 0  # terminal row of the progress bar, among parallel tasks
    validate: Callable[[TorchNetwork], float] | None = None


def _get_short_run_lr_multiplier(total_steps: int, full_run_steps: int) -> float:
    return min(1, total_steps / full_run_steps)


class Trainer:
    """A network and its optimizers, resumed from `checkpoint_directory` if it has a checkpoint."""

    def __init__(self, config: TrainingConfig, checkpoint_directory: Path, seed: int) -> None:
        torch.set_num_threads(1)  # parallel processes are faster than threads
        torch.manual_seed(seed)
        self._config = config
        self._seed = seed
        self._checkpoint_path = checkpoint_directory / f"{config.name}.pt"
        self._best_checkpoint_path = checkpoint_directory / f"{config.name}.best.pt"
        self.title = config.name
        self.network = TorchNetwork(config.layers)
        hidden_weights = [block.weights for _, _, block in self.network.stages[:-1]]
        self._modules = nn.ModuleList(
            module for module in (self.network, config.loss) if isinstance(module, nn.Module)
        ).to(config.device)
        self._parameters = [
            parameter for parameter in self._modules.parameters() if parameter.numel()
        ]
        other_parameters = [
            parameter
            for parameter in self._parameters
            if not any(parameter is weights for weights in hidden_weights)
        ]
        dtype = get_compute_dtype(config.device)
        self._optimizers = (
            Muon(hidden_weights, _MUON_LEARNING_RATE, _MUON_WEIGHT_DECAY, dtype),
            torch.optim.AdamW(
                other_parameters, _ADAM_LEARNING_RATE, (0.9, 0.99), weight_decay=0.01, fused=True
            ),
        )
        self.step, self._best_score, self._non_finite_step_count = 0, -math.inf, 0
        self._load_checkpoint(self._checkpoint_path)

    def load_best_checkpoint(self) -> None:
        """Go back to the checkpoint with the best validation score, if any was validated."""
        self._load_checkpoint(self._best_checkpoint_path)

    def load_pretrained(self, state_dict: StateDict, sample_batch: BatchSampler) -> None:
        rng = random.Random(self._seed)
        images = [torch.as_tensor(sample_batch(rng)[0]) for _ in range(4)]
        self.network.load_pretrained(
            state_dict, self._config.name, torch.cat(images).to(self._config.device)
        )

    def train_until(
        self,
        sample_batch: BatchSampler,
        end_step: int,
        total_steps: int,
        distillation: Distillation | None = None,
    ) -> None:
        for _ in self.iterate_steps(sample_batch, end_step, total_steps, distillation):
            pass

    def iterate_steps(
        self,
        sample_batch: BatchSampler,
        end_step: int,
        total_steps: int,
        distillation: Distillation | None = None,
    ) -> Iterator[None]:
        """Train to `end_step` of a schedule of `total_steps`, and yield after each step.

        Under `run_data_parallel` each rank samples its own batches, gradients are averaged, and
        only rank 0 saves checkpoints.
        """
        config, rank, losses = self._config, get_rank(), []
        max_interval = math.ceil(total_steps / _MIN_CHECKPOINT_COUNT)
        # Freeze batch norm when fine-tuning: one domain must not set the statistics for all.
        self.network.train(distillation is None)
        for step in self._show_progress(end_step, total_steps, quiet=rank > 0):
            rng = random.Random(f"{config.name} {self._seed} {step} {rank}")
            images, targets = sample_batch(rng)
            loss = config.loss(self.network(torch.as_tensor(images, device=config.device)), targets)
            loss.backward()
            if distillation:
                distillation.compute_loss(self.network, rng).backward()
            all_reduce_gradients(self._parameters)
            self._apply_gradients(self._get_lr_multiplier(total_steps, max_interval))
            losses.append(loss.detach())
            is_due = self.step % min(_CHECKPOINT_INTERVAL, max_interval) == 0
            if not rank and (is_due or self.step == end_step):
                summary = f"loss {torch.stack(losses).nanmean():.4f}{self._validate()}"
                self._save_checkpoint(self._checkpoint_path)
                _log.info("%s: step %d of %d, %s", self.title, self.step, total_steps, summary)
                losses.clear()
            yield

    def _get_lr_multiplier(self, total_steps: int, max_warmup_steps: int) -> float:
        """Linear warm-up, a plateau and linear decay, scaled for the run's and the batch's size."""
        config, warmup_steps = self._config, min(_WARMUP_STEPS, max_warmup_steps)
        remaining_fraction = 1 - self.step / total_steps
        schedule = min((self.step + 1) / warmup_steps, 1, remaining_fraction / _LR_DECAY_FRACTION)
        run_multiplier = _get_short_run_lr_multiplier(
            total_steps * config.batch_multiplier, config.full_run_steps
        )
        return schedule * run_multiplier * math.pow(config.batch_multiplier, 0.25)

    def _show_progress(self, end_step: int, total_steps: int, *, quiet: bool) -> Iterable[int]:
        return tqdm(
            range(self.step, end_step),
            self.title,
            total_steps,
            leave=False,
            disable=quiet or None,
            unit="step",
            initial=self.step,
            position=self._config.progress_row,
        )

    def _apply_gradients(self, lr_multiplier: float) -> None:
        norm = nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM).item()
        self._non_finite_step_count = 0 if math.isfinite(norm) else self._non_finite_step_count + 1
        if self._non_finite_step_count >= _MAX_NON_FINITE_STEPS:
            raise TrainingError(
                f"The gradient of {self.title} was not finite for {_MAX_NON_FINITE_STEPS} steps in "
                f"a row, up to step {self.step}. Try another --seed."
            )
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = optimizer.defaults["lr"] * lr_multiplier
            if math.isfinite(norm):
                optimizer.step()
            optimizer.zero_grad()
        self.step += 1

    @torch.no_grad()
    def _validate(self) -> str:
        """Save the best checkpoint so far, and return the score as a suffix for the log."""
        if not self._config.validate:
            return ""
        was_training = self.network.training
        score = self._config.validate(self.network.eval())
        self.network.train(was_training)
        if score >= self._best_score:
            self._best_score = score
            self._save_checkpoint(self._best_checkpoint_path)
        return f", validation {score:.4f}"

    def _load_checkpoint(self, path: Path) -> None:
        if path.exists():
            checkpoint = torch.load(path, self._config.device, weights_only=True)
            self.step, self._best_score, *states = checkpoint
            for component, state in zip((self._modules, *self._optimizers), states, strict=True):
                component.load_state_dict(state)

    def _save_checkpoint(self, path: Path) -> None:
        states = [component.state_dict() for component in (self._modules, *self._optimizers)]
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save([self.step, self._best_score, *states], path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)

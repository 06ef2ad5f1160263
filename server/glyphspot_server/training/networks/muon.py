"""The Muon optimizer. Unlike PyTorch's, it can run in float32, and it batches equal shapes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _NEWTON_SCHULZ_STEPS = 0.95, 4
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalized in `dtype`, for 2-D parameters."""

    def __init__(
        self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        (group,), matrices_by_shape = self.param_groups, defaultdict(list)
        for matrix in group["params"]:
            matrices_by_shape[matrix.shape].append(matrix)
        torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
        for (row_count, column_count), matrices in matrices_by_shape.items():
            gradients, state = (
                torch.stack([matrix.grad for matrix in matrices]),
                self.state[matrices[0]],
            )
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalize(gradients.lerp_(momentum, _MOMENTUM).to(self._dtype))
            step_size = group["lr"] * max(1, row_count / column_count) ** 0.5
            torch._foreach_sub_(matrices, list(updates.float().contiguous()), alpha=step_size)


def _orthogonalize(matrices: Tensor) -> Tensor:
    """The Newton-Schulz iteration on (n, rows, columns), with the smaller Gram matrix."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=_LINEAR)
    return matrices

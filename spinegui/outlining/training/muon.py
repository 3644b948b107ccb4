"""The optimiser for training from random weights, where it needs far fewer steps than Adam."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_STEPS = ((4.0848, -6.8946, 2.927), (3.7418, -5.5913, 2.3037), (2.8769, -3.1427, 1.2046))
"""The coefficients of each step's odd polynomial."""


class Muon(torch.optim.AdamW):
    """Momentum made orthogonal for the weights of hidden layers, and AdamW for all else.

    PyTorch's own Muon takes matrices only, not kernels.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, decay: float) -> None:
        parameters = list(parameters)
        self._kernels = [each for each in parameters if each.dim() > 1 and min(each.shape[:2]) > 16]
        self._momenta = [torch.zeros_like(each) for each in self._kernels]
        self._decay = decay
        hidden = set(map(id, self._kernels))
        super().__init__(
            [each for each in parameters if id(each) not in hidden], rate, weight_decay=0, fused=True
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:
        super().step()
        rate = self.param_groups[0]["lr"]
        for kernel, momentum in zip(self._kernels, self._momenta, strict=True):
            assert kernel.grad is not None
            ahead = kernel.grad.lerp_(momentum.lerp_(kernel.grad, 0.07), 0.93).movedim(1, -1)
            update = _orthogonal(ahead.flatten(1)).view(ahead.shape).movedim(-1, 1)
            kernel.mul_(1 - rate * self._decay).sub_(
                update, alpha=0.2 * rate * max(len(kernel), kernel[0].numel()) ** 0.5
            )
            kernel.grad = None


def _orthogonal(matrix: Tensor) -> Tensor:
    """Its singular values brought near 1 by Newton-Schulz steps."""
    x = matrix / (matrix.norm() + 1e-9)
    for first, second, third in _STEPS:
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=second, alpha=third), x, beta=first)
    return x

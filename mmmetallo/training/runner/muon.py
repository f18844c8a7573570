"""An optimiser that learns more from each step than AdamW, for runs of a few minutes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mmmetallo.registry import OPTIMIZERS

NARROWEST = 16  # channels; thinner layers, such as the first and the last, are left to AdamW
ADAM_RMS = 0.2  # the usual size of an AdamW step, in learning rates
QUINTIC, ROUNDS = (3.4445, -4.7750, 2.0315), 5  # of the Newton-Schulz iteration


@OPTIMIZERS.register_module()
class Muon(torch.optim.AdamW):
    """AdamW, but a convolution moves equally far in each direction of its momentum.

    After Jordan et al. (2024), with the step size of Liu et al. (arXiv:2502.16982), so that AdamW's
    rates still apply. torch's own takes no convolutions, and needs bfloat16.
    """

    def __init__(self, params: Any, momentum: float = 0.95, **settings: Any) -> None:
        super().__init__(params, **settings)
        self.momentum = momentum
        # Fused AdamW skips an overflowing step by itself. Here the GPU's loss scaler must do that.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            kernels = list(filter(_is_wide_kernel, group["params"]))
            directions = orthogonalised([self._advance(kernel).flatten(1) for kernel in kernels])
            for kernel, direction in zip(kernels, directions, strict=True):
                size = group["lr"] * ADAM_RMS * max(direction.shape) ** 0.5
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(direction.reshape(kernel.shape), alpha=size)
                kernel.grad = None  # so that AdamW passes it by
        super().step()

    def _advance(self, kernel: Any) -> Tensor:
        """Update the velocity, and return Nesterov's look ahead."""
        state = self.state[kernel]
        if not state:  # AdamW restores no state without a step
            state.update(step=torch.zeros(()), velocity=torch.zeros_like(kernel))
        state["velocity"].lerp_(kernel.grad, 1 - self.momentum)
        return kernel.grad.lerp(state["velocity"], self.momentum)


def orthogonalised(matrices: Sequence[Tensor]) -> list[Tensor]:
    """Each with its singular values between 0.65 and 1.2, but for the very faintest.

    Those with the same shorter side are done together, or a GPU would mostly wait.
    """
    wide = [each.T if len(each) > each.shape[1] else each for each in matrices]
    wide = [each / (each.norm() + 1e-20) for each in wide]
    alike = defaultdict(list)
    for index, matrix in enumerate(wide):
        alike[len(matrix)].append(index)
    for indices in alike.values():
        roots = _inverse_roots(torch.stack([wide[index] @ wide[index].T for index in indices]))
        for index, root in zip(indices, roots, strict=True):
            wide[index] = root @ wide[index]
    pairs = zip(wide, matrices, strict=True)
    return [done if done.shape == given.shape else done.T for done, given in pairs]


def _inverse_roots(squares: Tensor) -> Tensor:
    """Roughly, of (N, S, S) matrices with eigenvalues up to 1. An exact `eigh` fails at times."""
    identity = total = torch.eye(squares.shape[1], dtype=squares.dtype, device=squares.device)
    for _ in range(ROUNDS):
        factor = QUINTIC[0] * identity + QUINTIC[1] * squares + QUINTIC[2] * squares @ squares
        total, squares = factor @ total, factor @ squares @ factor
    return total


def _is_wide_kernel(weight: Tensor) -> bool:
    return weight.grad is not None and weight.ndim == 4 and min(weight.shape[:2]) >= NARROWEST

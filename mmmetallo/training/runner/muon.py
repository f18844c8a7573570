"""An optimiser that learns more from each step than AdamW, for runs of a few minutes."""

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
            for weight in filter(_is_wide_kernel, group["params"]):
                state = self.state[weight]
                if not state:  # AdamW restores no state without a step
                    state.update(step=torch.zeros(()), velocity=torch.zeros_like(weight))
                velocity = state["velocity"]
                velocity.lerp_(weight.grad, 1 - self.momentum)
                direction = orthogonalised(weight.grad.lerp(velocity, self.momentum).flatten(1))
                size = group["lr"] * ADAM_RMS * max(direction.shape) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction.view(weight.shape), alpha=size)
                weight.grad = None  # so that AdamW passes it by
        super().step()


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values between 0.65 and 1.2, but for the very faintest.

    The iteration runs on the small square of the matrix. An exact `eigh` of that fails at times.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-20)
    square = matrix @ matrix.T
    identity = total = torch.eye(len(matrix)).to(matrix)
    for _ in range(ROUNDS):
        factor = QUINTIC[0] * identity + QUINTIC[1] * square + QUINTIC[2] * square @ square
        total, square = factor @ total, factor @ square @ factor
    return total @ matrix


def _is_wide_kernel(weight: Tensor) -> bool:
    return weight.grad is not None and weight.ndim == 4 and min(weight.shape[:2]) >= NARROWEST

"""The losses as mmseg heads call them. One channel means a sigmoid, more mean a softmax."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor, nn

from mmmetallo.models.losses.functional import (
    Pixels,
    dice_loss,
    focal_loss,
    jaccard_loss,
    tversky_loss,
)
from mmmetallo.models.progress import training_progress
from mmmetallo.registry import MODELS

HEAD_START_ENDS = 0.8  # of the schedule


class SegmentationLoss(nn.Module):
    loss_name: str

    def __init__(self, *, loss_weight: float = 1.0, loss_name: str | None = None) -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.loss_name = loss_name or self.loss_name

    def forward(
        self, logits: Tensor, label: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        return self.loss_weight * self.compute(Pixels.of(logits, label, weight, ignore_index))

    def compute(self, pixels: Pixels) -> Tensor:
        raise NotImplementedError


@MODELS.register_module()
class FocalLoss(SegmentationLoss):
    loss_name = "loss_focal"

    def __init__(self, *, alpha: float = 0.25, gamma: float = 2.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha, self.gamma = alpha, gamma

    def compute(self, pixels: Pixels) -> Tensor:
        return focal_loss(pixels, self.alpha, self.gamma)


@MODELS.register_module()
class WeightedCrossEntropyLoss(FocalLoss):
    """Cross-entropy that weighs labelled phases `alpha` and the matrix 1 - `alpha`.

    `head_start` gives each class a further factor, which fades to 1 during training. Without it a
    short run can overlook a rare class, and if it stayed it would raise that class's area fraction.
    """

    loss_name = "loss_ce"

    def __init__(
        self, *, alpha: float = 0.5, head_start: Sequence[float] = (), **kwargs: Any
    ) -> None:
        super().__init__(alpha=alpha, gamma=0.0, **kwargs)
        self.head_start = head_start

    def compute(self, pixels: Pixels) -> Tensor:
        if self.head_start:
            left = max(1 - training_progress() / HEAD_START_ENDS, 0)
            factors = pixels.weight.new_tensor(self.head_start) ** left
            pixels = replace(pixels, weight=pixels.weight * factors[pixels.label])
        return super().compute(pixels)


@MODELS.register_module()
class JaccardLoss(SegmentationLoss):
    loss_name = "loss_jaccard"

    def compute(self, pixels: Pixels) -> Tensor:
        return jaccard_loss(pixels)


@MODELS.register_module()
class DiceLoss(SegmentationLoss):
    loss_name = "loss_dice"

    def compute(self, pixels: Pixels) -> Tensor:
        return dice_loss(pixels)


@MODELS.register_module()
class TverskyLoss(SegmentationLoss):
    """`alpha` weighs false positives and `beta` false negatives."""

    loss_name = "loss_tversky"

    def __init__(self, *, alpha: float = 0.3, beta: float = 0.7, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha, self.beta = alpha, beta

    def compute(self, pixels: Pixels) -> Tensor:
        return tversky_loss(pixels, self.alpha, self.beta)


@MODELS.register_module()
class FocalTverskyLoss(TverskyLoss):
    """Sum over classes of (1 - Tversky index)^`exponent`; sources call that gamma or 1/gamma."""

    loss_name = "loss_focal_tversky"

    def __init__(self, *, exponent: float = 0.75, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.exponent = exponent

    def compute(self, pixels: Pixels) -> Tensor:
        return tversky_loss(pixels, self.alpha, self.beta, self.exponent, average=False)


@MODELS.register_module()
class HybridLoss(FocalLoss):
    """Eq 3: Jaccard loss + 0.01 Dice loss + 0.8 focal loss."""

    loss_name = "loss_hybrid"

    def __init__(
        self, *, dice_weight: float = 0.01, focal_weight: float = 0.8, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.dice_weight, self.focal_weight = dice_weight, focal_weight

    def compute(self, pixels: Pixels) -> Tensor:
        overlap = jaccard_loss(pixels) + self.dice_weight * dice_loss(pixels)
        return overlap + self.focal_weight * super().compute(pixels)

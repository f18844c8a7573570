"""Segmentation losses on shared soft counts. Shapes: B images, C channels, H x W pixels."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F

EPSILON = 1e-6


@dataclass
class Pixels:
    """A batch of predictions beside their labels, in float32 whatever the network's precision."""

    log_probability: Tensor  # (B, C, H, W), C >= 2
    label: Tensor  # (B, H, W), 0 where ignored
    weight: Tensor  # (B, H, W), 0 where ignored
    first_scored_class: int  # 1 for a one-channel head, which has no background to score

    @classmethod
    def of(
        cls, logits: Tensor, label: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> "Pixels":
        logits = logits.float().contiguous()
        one_channel = logits.shape[1] == 1
        if one_channel:  # softmax(0, z) is (1 - sigmoid(z), sigmoid(z))
            logits = torch.cat([torch.zeros_like(logits), logits], dim=1)
        valid = label != ignore_index
        weight = valid.float() if weight is None else valid * weight.float()
        return cls(F.log_softmax(logits, dim=1), label.long() * valid, weight, int(one_channel))

    @cached_property
    def counts(self) -> tuple[Tensor, Tensor, Tensor]:
        """Soft true positives, false positives and false negatives by class, over the batch."""
        weight = self.weight[:, None]
        truth = torch.zeros_like(self.log_probability).scatter_(1, self.label[:, None], weight)
        probability = self.log_probability.exp()
        true_positive, predicted, labelled = (
            pixels.sum(dim=(0, 2, 3))[self.first_scored_class :]
            for pixels in (probability * truth, probability * weight, truth)
        )
        return true_positive, predicted - true_positive, labelled - true_positive


def focal_loss(pixels: Pixels, alpha: float, gamma: float) -> Tensor:
    """Mean of -a (1 - p)^gamma ln p, with p the true class's probability.

    a is `alpha` on labelled phases and 1 - `alpha` on the matrix.
    """
    log_p = pixels.log_probability.gather(1, pixels.label[:, None])[:, 0]
    balance = torch.where(pixels.label > 0, alpha, 1 - alpha) * pixels.weight
    focus = (1 - log_p.exp()).clamp(min=EPSILON) ** gamma
    return -(balance * focus * log_p).sum() / pixels.weight.sum().clamp(min=EPSILON)


def tversky_loss(
    pixels: Pixels, alpha: float, beta: float, exponent: float = 1.0, average: bool = True
) -> Tensor:
    """Mean or sum over classes of (1 - TP / (TP + alpha FP + beta FN))^exponent.

    Classes absent from the labels are left out: their index is 0 whatever is predicted.
    """
    true_positive, false_positive, false_negative = pixels.counts
    present = true_positive + false_negative > 0
    errors = alpha * false_positive + beta * false_negative
    # The clamp keeps the gradient finite at a perfect prediction when exponent < 1.
    loss = (errors / (true_positive + errors + EPSILON)).clamp(min=EPSILON**2) ** exponent
    total = (loss * present).sum()
    return total / present.sum().clamp(min=1) if average else total


def jaccard_loss(pixels: Pixels) -> Tensor:
    return tversky_loss(pixels, alpha=1.0, beta=1.0)


def dice_loss(pixels: Pixels) -> Tensor:
    return tversky_loss(pixels, alpha=0.5, beta=0.5)

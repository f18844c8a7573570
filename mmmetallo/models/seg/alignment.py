"""Labels that lie a pixel off their image, as after a crop or an export, teach blurred outlines."""

from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

SHIFTS = list(product((1, 0, 2), repeat=2))  # into labels padded by a pixel; no shift comes first


@torch.no_grad()
def aligned(labels: Tensor, logits: Tensor, ignore_index: int) -> Tensor:
    """Move each of the (B, 1, H, W) `labels` by up to a pixel, to where `logits` fit it best."""
    height, width = labels.shape[2:]
    padded = F.pad(labels.float(), (1, 1, 1, 1), mode="replicate").long()
    shifted = torch.cat([padded[..., y : y + height, x : x + width] for y, x in SHIFTS], dim=1)
    known = (shifted != ignore_index).all(dim=1, keepdim=True)
    if logits.shape[1] == 1:  # a sigmoid's
        logits = torch.cat([torch.zeros_like(logits), logits], dim=1)
    fit = (logits.float().softmax(dim=1).gather(1, shifted * known) * known).sum(dim=(2, 3))
    return shifted.take_along_dim(fit.argmax(dim=1).view(-1, 1, 1, 1), dim=1)

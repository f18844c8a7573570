import math

import pytest
import torch
from mmengine.logging import MessageHub

from mmmetallo.registry import MODELS

# Four pixels. Soft counts of the carbide: TP 1.4, FP 0.6, FN 0.6.
CARBIDE = torch.tensor([0.8, 0.6, 0.4, 0.2])
LOGITS = CARBIDE.logit().view(1, 1, 2, 2)
LABEL = torch.tensor([[[1, 1], [0, 0]]])
FOCAL = -(0.25 + 0.75) * (0.2**2 * math.log(0.8) + 0.4**2 * math.log(0.6)) / 4
BY_HAND = {
    "JaccardLoss": 1 - 1.4 / 2.6,
    "DiceLoss": 1 - 2.8 / 4.0,
    "TverskyLoss": 1 - 1.4 / (1.4 + 0.3 * 0.6 + 0.7 * 0.6),
    "FocalTverskyLoss": 0.3**0.75,
    "FocalLoss": FOCAL,
    "WeightedCrossEntropyLoss": -0.5 * (math.log(0.8) + math.log(0.6)) / 2,
    "HybridLoss": (1 - 1.4 / 2.6) + 0.01 * 0.3 + 0.8 * FOCAL,  # Eq 3
}
every_loss = pytest.mark.parametrize("name", BY_HAND)


def build(name, **options):
    return MODELS.build({"type": f"mmmetallo.{name}", **options})


@every_loss
def test_value_by_hand(name):
    assert build(name)(LOGITS, LABEL).item() == pytest.approx(BY_HAND[name], rel=1e-5)
    assert build(name, loss_weight=2)(LOGITS, LABEL).item() == pytest.approx(
        2 * BY_HAND[name], 1e-5
    )


def test_alpha_and_beta_weigh_the_right_side():
    label = torch.tensor([[[1, 0], [0, 0]]])  # TP 0.8, FP 1.2, FN 0.2
    tversky = build("TverskyLoss", alpha=0.1, beta=0.9)(LOGITS, label)
    assert tversky.item() == pytest.approx(1 - 0.8 / (0.8 + 0.12 + 0.18), rel=1e-5)
    entropy = build("WeightedCrossEntropyLoss", alpha=0.9)(LOGITS, label)
    assert entropy.item() == pytest.approx(-(0.9 * math.log(0.8) + 0.1 * math.log(0.192)) / 4)


@pytest.mark.parametrize(("step", "factor"), [(0, 9), (40, 3), (80, 1), (99, 1)])
def test_a_head_start_fades(step, factor):
    MessageHub.get_instance("losses").update_info_dict({"iter": step, "max_iters": 100})
    label = torch.tensor([[[1, 0], [0, 255]]])
    entropy = build("WeightedCrossEntropyLoss", head_start=(1, 9))(LOGITS, label)
    by_hand = -0.5 * (factor * math.log(0.8) + math.log(0.4 * 0.6)) / (factor + 2)
    assert entropy.item() == pytest.approx(by_hand, rel=1e-5)


def test_classes_are_averaged_or_summed_without_the_absent_one():
    logits = torch.tensor([[0.5, 0.2], [0.3, 0.6], [0.2, 0.2]]).log().view(1, 3, 1, 2)
    label = torch.tensor([[[0, 1]]])
    dice = [1 - 1.0 / 1.7, 1 - 1.2 / 1.9]
    assert build("DiceLoss")(logits, label).item() == pytest.approx(sum(dice) / 2, rel=1e-5)
    summed = build("FocalTverskyLoss", alpha=0.5, beta=0.5, exponent=2)(logits, label)
    assert summed.item() == pytest.approx(dice[0] ** 2 + dice[1] ** 2, rel=1e-5)


@every_loss
@pytest.mark.parametrize("channels", [1, 2, 4])
def test_ignored_pixels_change_nothing(name, channels):
    torch.manual_seed(0)
    logits = torch.randn(2, channels, 6, 8, requires_grad=True)
    label = torch.randint(max(channels, 2), (2, 6, 8))
    label[..., 5:] = 255
    loss = build(name)(logits, label)
    loss.backward()
    assert loss.item() == pytest.approx(build(name)(logits[..., :5], label[..., :5]).item(), 1e-5)
    assert not logits.grad[..., 5:].any()
    assert logits.grad[..., :5].any()


@every_loss
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("value", [0, 1, 255])
def test_saturated_half_precision_stays_finite(name, dtype, value):
    logits = torch.tensor([-200.0, 200.0], dtype=dtype).view(1, 2, 1, 1).repeat(1, 1, 300, 300)
    logits.requires_grad_()
    loss = build(name)(logits, torch.full((1, 300, 300), value))
    loss.backward()
    assert logits.grad.isfinite().all()
    assert loss.item() > 0.9 if value == 0 else loss.item() == pytest.approx(0, abs=1e-4)

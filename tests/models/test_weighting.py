"""Eq 4 to 8, 11 and 12 by hand."""

import math

import pytest
import torch
from torch import nn, tensor

from mmmetallo.models import ALFP
from mmmetallo.models.det import weighting
from mmmetallo.models.det.candidates import Candidates

# One box with three candidates on its first level, two on its second and none on its third.
CANDIDATES = Candidates(
    box=torch.zeros(5, dtype=torch.long),
    group=tensor([0, 0, 0, 1, 1]),
    point=torch.arange(5),
    place=torch.zeros(5, 2),
    group_sizes=tensor([[3, 2, 0]]),
)


def test_eq_4_marks_down_the_wrong_class():
    scores = weighting.srs_scores(tensor([0.5, 0.5]), tensor([False, True]), alpha=0.1)
    assert scores.tolist() == pytest.approx([0.5, 0.45])


def test_eq_5_ranks_each_level_from_zero_and_keeps_ties_in_order():
    weights = weighting.srs_weights(tensor([0.2, 0.9, 0.2, 0.1, 0.3]), CANDIDATES, tensor(4))
    assert weights.tolist() == [0.75, 1, 0.5, 0.75, 1]


def test_eq_6_adds_focal_and_iou_loss():
    loss = weighting.point_losses(tensor([[0.8, 0.4]]).logit(), tensor([0]), tensor([0.5]))
    focal = -0.25 * 0.2**2 * math.log(0.8) - 0.75 * 0.4**2 * math.log(0.6)
    assert loss.item() == pytest.approx(focal + math.log(2))


def test_eq_7_averages_a_level():
    losses = weighting.level_losses(tensor([1.0, 2, 6, 1, 2]), CANDIDATES)
    assert losses.tolist() == [[3, 1.5, math.inf]]


@pytest.mark.parametrize(
    ("keep", "as_printed", "expected"),
    [
        (1, False, [[0, 1, 0, 0], [1, 0, 0, 0]]),
        (3, False, [[2 / 7, 4 / 7, 0, 1 / 7], [1, 0, 0, 0]]),
        (3, True, [[2 / 7, 1 / 7, 0, 4 / 7], [1, 0, 0, 0]]),
    ],
)
def test_eq_8_shares_a_box_among_its_best_levels(keep, as_printed, expected):
    losses = tensor([[2, 1, 8, 4], [5, math.inf, math.inf, math.inf]])
    weights = weighting.level_weights(losses, keep, as_printed)
    torch.testing.assert_close(weights, tensor(expected).float())


def test_eq_11_and_12_gate_a_level_by_its_coarser_neighbour():
    neck = ALFP(in_channels=1)
    for conv, weight in ((neck.fine, 1), (neck.coarse, 2)):
        nn.init.constant_(conv.weight, weight)
        nn.init.zeros_(conv.bias)
    fine, coarse = tensor([[[[1.0, -4.0, 3.0]]]]), tensor([[[[0.5, -1.0]]]])
    gated, top = neck([fine, coarse])
    expected = [1 / (1 + math.exp(-2)), -4 / 2, 3 / (1 + math.exp(-1))]
    assert gated.flatten().tolist() == pytest.approx(expected)
    assert top is coarse


def test_sapd_weighs_a_point_by_its_place_and_never_drops_one():
    places, box = tensor([[20.0, 10], [10, 5], [45, 10]]), tensor([[0.0, 0, 40, 20]])
    weights = weighting.centre_weights(places, box)
    assert weights.tolist() == pytest.approx([1, 10 * 5 / (30 * 15), 0], abs=1e-5)
    assert weights[2] > 0  # a box too small to hold a point learns through one outside it


def test_sapd_keeps_the_top_probabilities_of_levels_that_have_candidates():
    probabilities, losses = tensor([[0.1, 0.2, 0.3, 0.4]]), tensor([[1, 2, 3, math.inf]])
    weights = weighting.likeliest_levels(probabilities, losses, keep=2)
    assert weights[0].tolist() == pytest.approx([0, 0.2, 0.3, 0])

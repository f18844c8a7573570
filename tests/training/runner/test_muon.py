import copy

import pytest
import torch
from torch import nn

from mmmetallo.training.runner.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(16, 144), (144, 16)])
def test_singular_values_a_hundred_times_apart_become_alike(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    others = torch.randn(16, 32), torch.randn(32, 32)
    matrix, *_ = orthogonalised([left * torch.logspace(-5, -3, 16) @ right, *others])
    lifted = left.T @ matrix @ right.T
    assert 0.65 < lifted.diag().min() <= lifted.diag().max() < 1.25
    assert torch.allclose(lifted, lifted.diag().diag(), atol=0.01)


def test_a_dead_layer_stays_where_it_is():
    assert not orthogonalised([torch.zeros(16, 16)])[0].any()


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(3, 16, 1), nn.Conv2d(16, 16, 3))


def step(model, optimiser):
    torch.manual_seed(1)
    optimiser.zero_grad()
    model(torch.randn(4, 3, 12, 12)).relu().square().mean().backward()
    optimiser.step()


def test_wide_kernels_take_adamws_usual_step_and_the_rest_adamws_own():
    ours, stock, before = network(), network(), network()
    step(ours, Muon(ours.parameters(), lr=0.01, weight_decay=0))
    step(stock, torch.optim.AdamW(stock.parameters(), lr=0.01, weight_decay=0))
    assert torch.equal(ours[0].weight, stock[0].weight)
    assert torch.equal(ours[1].bias, stock[1].bias)
    moved = (ours[1].weight - before[1].weight).detach()
    assert moved.square().mean().sqrt() == pytest.approx(0.002, rel=0.2)


def test_a_resumed_run_takes_the_same_step():
    model = network()
    optimiser = Muon(model.parameters())
    step(model, optimiser)
    resumed = copy.deepcopy(model)
    restored = Muon(resumed.parameters())
    restored.load_state_dict(copy.deepcopy(optimiser.state_dict()))
    step(model, optimiser)
    step(resumed, restored)
    assert torch.equal(model[1].weight, resumed[1].weight)

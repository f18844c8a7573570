import pytest
import torch
from torch import nn

from mmmetallo.training.runner.precision import lay_out


@pytest.mark.parametrize(
    ("width", "stride", "is_last"), [(8, 2, True), (6, 1, True), (6, 2, False)]
)
def test_channels_go_last_unless_that_would_corrupt_memory(width, stride, is_last):
    model = nn.Sequential(nn.Conv2d(3, width, 3), nn.Conv2d(width, 16, 1, stride))
    weight = lay_out(model, {"channels_last": True})[0].weight
    assert weight.is_contiguous(memory_format=torch.channels_last) == is_last

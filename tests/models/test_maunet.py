import math

import pytest
import torch
from torch import nn

from mmmetallo.models import MAUNet, MAUNetHead, MAUNetResNet
from mmmetallo.models.seg.attention import DualPathAttention
from mmmetallo.models.seg.frequency import DilatedDepthwiseConv, FrequencyAwareSkip
from mmmetallo.models.seg.layers import UpConv, halve


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def set_conv(conv, weights):
    conv.weight.data = torch.tensor(weights, dtype=torch.float).view_as(conv.weight)
    nn.init.zeros_(conv.bias)


def test_eq_1_keeps_what_pooling_loses():
    skip = FrequencyAwareSkip(1, norm_cfg=None)
    set_conv(skip.sharp, [2])
    set_conv(skip.smooth, [0, 0, 0, 0, 1, 0, 0, 0, 0])
    features = torch.tensor([[[[1.0, 2.0], [3.0, 4.0]]]])  # pools to 4
    expected = [value * sigmoid(2 * value - 4) for value in (1, 2, 3, 4)]
    high = skip.high_frequencies(features, halve(features))
    assert high.flatten().tolist() == pytest.approx(expected)


def test_eq_2_gates_by_position_then_by_channel():
    attention = DualPathAttention(4, 4, reduction=8)
    set_conv(attention.project_skip, [[1, 0, 0, 0], [0, 1, 0, 0]])
    set_conv(attention.project_decoder, [[1, 0, 0, 0], [0, 1, 0, 0]])
    set_conv(attention.spatial_gate, [1, -1])
    set_conv(attention.channel_gate[0], [1, 0, 0, 0, 0, 0, 0, 0])
    set_conv(attention.channel_gate[2], [1, 0, 0, 0, -1, 0, 0, 0])
    skip = torch.tensor([[1.0, 3.0], [2.0, 0.0], [0, 0], [0, 0]]).view(1, 4, 1, 2)
    decoded = torch.tensor([[4.0, 1.0], [0.0, 1.0], [0, 0], [0, 0]]).view(1, 4, 1, 2)
    left, right = sigmoid(2 - 2), sigmoid(3 - 1)  # max of the skip - mean of the decoder
    peak = 3 * right  # of the first channel
    for training in (True, False):
        result = attention.train(training)(skip, decoded)[0, :, 0].tolist()
        assert result[0] == pytest.approx([left * sigmoid(peak), 3 * right * sigmoid(peak)])
        assert result[1] == pytest.approx([2 * left / 2, 0])
        assert result[4] == pytest.approx([4 * left * sigmoid(-peak), right * sigmoid(-peak)])


@pytest.mark.parametrize(
    ("frequency_aware", "attention", "millions"),
    [(False, False, 7.76), (False, True, 7.89), (True, True, 8.77)],
)
def test_sizes_of_table_4(frequency_aware, attention, millions):
    network = nn.Sequential(
        MAUNet(frequency_aware=frequency_aware), MAUNetHead(num_classes=2, attention=attention)
    )
    count = sum(each.numel() for each in network.parameters())
    assert count / 1e6 == pytest.approx(millions, abs=0.01)


@pytest.mark.parametrize("size", [(17, 17), (37, 50), (5, 64)])
@pytest.mark.parametrize("refine", [False, True])
def test_any_size_comes_back_whole(size, refine):
    channels = (4, 8, 8, 8, 8)
    network = nn.Sequential(
        MAUNet(channels=channels), MAUNetHead(num_classes=3, in_channels=channels, refine=refine)
    )
    assert network.eval()(torch.zeros(1, 3, *size)).shape == (1, 3, *size)


@pytest.mark.parametrize(
    ("num_stages", "skips", "shapes"),
    [
        (4, (4, 8, 8, 8), [(4, 32), (8, 16), (8, 8), (8, 4), (512, 2)]),
        (3, (4, 8, 8, 8), [(4, 64), (8, 32), (8, 16), (8, 8), (256, 4)]),
    ],
)
def test_resnet_skips_count_back_from_the_last_stage(num_stages, skips, shapes):
    levels = MAUNetResNet(num_stages=num_stages, skip_channels=skips)(torch.zeros(2, 3, 64, 64))
    assert [level.shape[1:3] for level in levels] == shapes


@pytest.mark.parametrize("size", [(1, 1), (9, 12), (10, 14), (8, 7)])
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("build", [lambda: DilatedDepthwiseConv(3), lambda: UpConv(3, 2)])
def test_training_paths_give_torchs_values_and_gradients(build, layout, size):
    torch.manual_seed(0)
    conv = build().to(memory_format=layout)
    features = torch.randn(2, 3, *size).contiguous(memory_format=layout).requires_grad_()
    results = []
    for training in (True, False):
        output = conv.train(training)(features)
        gradients = torch.autograd.grad(output.square().sum(), [features, *conv.parameters()])
        results.append([output, *gradients])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_the_folded_spatial_gate_is_eq_2s():
    torch.manual_seed(0)
    attention = DualPathAttention(6, 4)
    skip, decoded = torch.randn(2, 6, 5, 7), torch.randn(2, 4, 5, 7)
    descriptors = attention.project_skip(skip).amax(1), attention.project_decoder(decoded).mean(1)
    expected = attention.spatial_gate(torch.stack(descriptors, dim=1)).sigmoid()
    torch.testing.assert_close(attention.where(skip, decoded), expected)

from functools import partial

import pytest
import torch
import torch.nn.functional as F
import torchvision

from mmmetallo.ops import deform_conv2d, sampled_conv


def random_case(size=(7, 9), kernel=(3, 3), groups=1, offset_groups=1, v2=False, **geometry):
    torch.manual_seed(0)
    x = torch.randn(2, 8, *size)
    weight = torch.randn(12, 8 // groups, *kernel)
    out_size = F.conv2d(x, weight, groups=groups, **geometry).shape[2:]
    taps = offset_groups * kernel[0] * kernel[1]
    tensors = {"input": x, "offset": 3 * torch.randn(2, 2 * taps, *out_size), "weight": weight}
    if v2:
        tensors |= {"bias": torch.randn(12), "mask": torch.rand(2, taps, *out_size)}
    return {name: tensor.requires_grad_() for name, tensor in tensors.items()}, geometry


def output_and_gradients(function, tensors, geometry):
    output = function(**tensors, **geometry).mul_(2)  # in place, as a ReLU may be
    upstream = torch.arange(output.numel()).sin().view(output.shape).to(output)
    return output, *torch.autograd.grad(output, list(tensors.values()), upstream)


CASES = [
    {},
    {"padding": 1, "groups": 4, "v2": True},
    {"padding": 1, "stride": 2, "groups": 2, "offset_groups": 4},
    {"kernel": (2, 3), "stride": (2, 1), "padding": (0, 2), "dilation": (1, 2), "v2": True},
    {"kernel": (1, 1), "offset_groups": 2, "v2": True},
    {"size": (1, 1), "padding": 1},
]


@pytest.mark.parametrize("samples_per_piece", [1, 2**19])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_matches_torchvision(case, samples_per_piece, monkeypatch):
    monkeypatch.setattr(sampled_conv, "SAMPLES_PER_PIECE", samples_per_piece)
    ours = output_and_gradients(deform_conv2d, *random_case(**case))
    theirs = output_and_gradients(torchvision.ops.deform_conv2d, *random_case(**case))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)
    assert ours[0].is_contiguous()


def test_half_a_pixel_by_hand():
    x = torch.tensor([[[[1.0, 2.0], [3.0, 5.0]]]])
    output = deform_conv2d(x, torch.full((1, 2, 2, 2), 0.5), torch.ones(1, 1, 1, 1))
    assert output.tolist() == [[[[11 / 4, 7 / 4], [8 / 4, 5 / 4]]]]


def test_no_offset_is_a_plain_convolution_and_keeps_channels_last():
    x = torch.randn(2, 8, 6, 5).contiguous(memory_format=torch.channels_last)
    weight = torch.randn(4, 2, 3, 3)
    output = deform_conv2d(x, torch.zeros(2, 18, 6, 5), weight, padding=1)
    torch.testing.assert_close(output, F.conv2d(x, weight, padding=1, groups=4))
    assert output.is_contiguous(memory_format=torch.channels_last)


def test_gradients_match_finite_differences():
    tensors, _ = random_case(size=(3, 3), groups=4, v2=True)
    x, offset, weight, bias, mask = (t.detach().double().requires_grad_() for t in tensors.values())
    assert torch.autograd.gradcheck(
        deform_conv2d, (x, offset, weight, bias, 1, 0, 1, mask), fast_mode=True
    )


@pytest.mark.parametrize("far", [1e30, -1e30, float("inf"), float("nan")])
def test_a_tap_far_outside_reads_zero(far):
    offset = torch.full((1, 2, 3, 3), far, requires_grad=True)
    output = deform_conv2d(torch.ones(1, 1, 3, 3), offset, torch.ones(1, 1, 1, 1))
    output.sum().backward()
    assert not output.any()
    assert not offset.grad.any()


def test_autocast_keeps_fractions_of_a_pixel_far_from_the_origin():
    stripes = (torch.arange(1000) % 2).bfloat16().view(1, 1, 1, -1)
    offset = torch.tensor([0, 0.25]).bfloat16().view(1, 2, 1, 1).expand(1, 2, 1, 1000)
    weight = torch.ones(1, 1, 1, 1, requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16):
        output = deform_conv2d(stripes, offset, weight)
        output.float().sum().backward()
    assert output.dtype == torch.bfloat16
    assert output[0, 0, 0, 900:902].tolist() == [0.25, 0.75]
    assert weight.grad.item() == 500


def test_an_empty_batch():
    x = torch.zeros(0, 4, 5, 5, requires_grad=True)
    output = deform_conv2d(x, torch.zeros(0, 18, 3, 3), torch.ones(6, 4, 3, 3))
    output.sum().backward()
    assert output.shape == (0, 6, 3, 3)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("offset", (2, 18, 7, 5)),
        ("offset", (2, 9, 5, 7)),
        ("mask", (2, 9, 1, 1)),
        ("weight", (12, 3, 3, 3)),
    ],
)
def test_a_wrong_shape_is_named(name, shape):
    tensors, _ = random_case()
    with pytest.raises(ValueError, match=name):
        deform_conv2d(**tensors | {name: torch.zeros(shape)})


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_matches_the_cpu_under_autocast():
    tensors, geometry = random_case(**CASES[1])
    on_gpu = {name: tensor.cuda() for name, tensor in tensors.items()}
    run = partial(output_and_gradients, deform_conv2d, geometry=geometry)
    with torch.autocast("cuda"):
        results = run(on_gpu)
    torch.testing.assert_close(results, run(tensors), atol=1e-2, rtol=1e-2, check_device=False)

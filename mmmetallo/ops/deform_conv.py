"""Deformable convolution, v1 (Dai et al. 2017) and v2 (Zhu et al. 2019).

Shape letters: N images, C input and O output channels, H x W the input and Y x X the output size,
K taps, G groups, D offset groups.
"""

from typing import Any

import torch
import torch.nn.functional as F
import torchvision
from torch import Tensor
from torch.nn.modules.utils import _pair

from mmmetallo.ops.sampled_conv import SampledConv

Pair = int | tuple[int, int]


def deform_conv2d(
    input: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = (1, 1),
    padding: Pair = (0, 0),
    dilation: Pair = (1, 1),
    mask: Tensor | None = None,
) -> Tensor:
    """`torchvision.ops.deform_conv2d`, made fast on the CPU. On CUDA it calls that function.

    `input` is (N, C, H, W), `offset` (N, 2 D K, Y, X) in (dy, dx) pairs, `weight` (O, C / G,
    kernel height, kernel width) and `mask`, for v2, (N, D K, Y, X). The output has the input's
    dtype. The work is done in at least float32, also under autocast, because half precision cannot
    hold a fraction of a pixel far from the origin.

    For a tap exactly one pixel outside the image the offset's gradient is not defined. On the CPU
    it is zero, as in mmcv; torchvision takes it from the inner side.
    """
    dtype = torch.promote_types(input.dtype, torch.float32)
    convolve = _deform_on_cpu if input.device.type == "cpu" else torchvision.ops.deform_conv2d
    with torch.autocast(input.device.type, enabled=False):
        output = convolve(
            input.to(dtype),
            offset.to(dtype),
            weight.to(dtype),
            None if bias is None else bias.to(dtype),
            _pair(stride),
            _pair(padding),
            _pair(dilation),
            None if mask is None else mask.to(dtype),
        )
    return output.to(input.dtype)


def _deform_on_cpu(
    input: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: tuple[int, int],
    padding: tuple[int, int],
    dilation: tuple[int, int],
    mask: Tensor | None,
) -> Tensor:
    images, channels, height, width = input.shape
    out_channels, group_channels, kernel_h, kernel_w = weight.shape
    taps = kernel_h * kernel_w
    grid_y, grid_x = map(
        _regular_grid, (height, width), weight.shape[2:], stride, padding, dilation
    )
    size = (grid_y.shape[1], grid_x.shape[1])
    groups, offset_groups = channels // group_channels, offset.shape[1] // (2 * taps)
    if not groups or channels % group_channels or out_channels % groups:
        raise ValueError(f"weight {tuple(weight.shape)} does not fit {channels} input channels")
    if not offset_groups or channels % offset_groups:
        raise ValueError(f"offset needs {2 * taps} channels for each equal group of the input's")
    _check_shape("offset", offset, (images, 2 * offset_groups * taps, *size))

    # From here on: (kernel height, kernel width, N, Y, X, D).
    by_tap, order = (offset_groups, kernel_h, kernel_w), (2, 3, 0, 4, 5, 1)
    dy, dx = offset.unflatten(1, (*by_tap, 2)).unbind(4)
    y = dy.permute(order).contiguous() + grid_y[:, None, None, :, None, None]
    x = dx.permute(order).contiguous() + grid_x[None, :, None, None, :, None]
    rows, shares = _bilinear_corners(y, x, height, width)
    if mask is not None:
        _check_shape("mask", mask, (images, offset_groups * taps, *size))
        shares = shares * mask.unflatten(1, by_tap).permute(order)[..., None]

    # Like a plain convolution, take either memory format and answer in the same.
    planar = input.is_contiguous()
    pixels = _Transpose.apply(input.flatten(2)) if planar else input.permute(0, 2, 3, 1)
    bags = (taps, images * size[0] * size[1], offset_groups, 4)
    output = SampledConv.apply(
        pixels.contiguous().view(-1, channels // offset_groups),
        rows.reshape(bags),
        shares.reshape(bags),
        weight.reshape(out_channels, group_channels, taps, 1),
    )
    if bias is not None:
        output = output + bias
    output = output.view(images, size[0] * size[1], out_channels)
    return (_Transpose.apply(output) if planar else output.mT).unflatten(2, size)


class _Transpose(torch.autograd.Function):
    """`matrices.mT.contiguous()`, through the one vectorised transposition that torch exposes."""

    @staticmethod
    def forward(ctx: Any, matrices: Tensor) -> Tensor:
        count, rows, columns = matrices.shape
        pixels = matrices.contiguous().view(count, 1, 1, rows * columns).permute(0, 3, 1, 2)
        # Detached, as a view that leaves a custom function cannot be changed in place.
        return F.channel_shuffle(pixels, rows).view(count, columns, rows).detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _Transpose.apply(grad)


def _regular_grid(size: int, kernel: int, stride: int, padding: int, dilation: int) -> Tensor:
    """Where a plain convolution reads along one axis: (kernel, output size)."""
    starts = torch.arange(-padding, size + padding - dilation * (kernel - 1), stride)
    return starts + dilation * torch.arange(kernel)[:, None]


def _bilinear_corners(y: Tensor, x: Tensor, height: int, width: int) -> tuple[Tensor, Tensor]:
    """The four table rows around each point of (..., N, Y, X, D), and each row's share."""
    images, _, _, offset_groups = y.shape[-4:]
    first_line = torch.arange(images)[:, None, None, None] * height
    (top, bottom), y_shares = _neighbours(y, height)
    (left, right), x_shares = _neighbours(x, width)
    lines = [(line + first_line) * (width * offset_groups) for line in (top, bottom)]
    columns = [column * offset_groups + torch.arange(offset_groups) for column in (left, right)]
    rows = [line + column for line in lines for column in columns]
    shares = [y_share * x_share for y_share in y_shares for x_share in x_shares]
    return torch.stack(rows, dim=-1), torch.stack(shares, dim=-1)


def _neighbours(position: Tensor, size: int) -> tuple[list[Tensor], list[Tensor]]:
    """The pixels on either side along one axis, and their shares, which are 0 off the image."""
    # Comparisons fail for NaN, so that it too is moved to where both shares are 0.
    position = position.where((position > -1) & (position < size), -1.0)
    before = position.detach().floor()
    fraction = position - before
    pixels = [before.clamp(min=0).long(), (before + 1).clamp(max=size - 1).long()]
    return pixels, [(1 - fraction) * (before >= 0), fraction * (before < size - 1)]


def _check_shape(name: str, tensor: Tensor, expected: tuple[int, ...]) -> None:
    if tensor.shape != expected:
        raise ValueError(f"{name} has shape {tuple(tensor.shape)}; it must be {expected}")

"""Deformable convolution on the CPU, 3x3 in 32 groups, with offsets of about two pixels."""

from functools import partial

import torch
import torchvision
from timing import Options, apart, best_seconds, compare, duration

from mmmetallo.ops import deform_conv2d

SIZES = [(4, 512, 14), (4, 256, 28), (1, 512, 64)]  # images, channels, side
GROUPS = 32


def mmcv(*tensors: torch.Tensor) -> torch.Tensor:
    from mmcv.ops import deform_conv2d

    return deform_conv2d(*tensors, 1, 1, 1, GROUPS)


def plain(x: torch.Tensor, offset: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.conv2d(x, weight, padding=1, groups=GROUPS)


CONVOLUTIONS = {
    "ours": partial(deform_conv2d, padding=1),
    "plain": plain,
    "torchvision": partial(torchvision.ops.deform_conv2d, padding=1),
    "Compiled mmcv": mmcv,
}


def convolution_seconds(name: str, sizes: list) -> list[float]:
    """For each size, the forward pass and then both passes."""
    torch.manual_seed(0)
    convolve, seconds = CONVOLUTIONS[name], []

    def both(tensors: list[torch.Tensor]) -> None:
        output = convolve(*(tensor.requires_grad_() for tensor in tensors))
        output.backward(output.detach())

    for images, channels, side in sizes:
        tensors = [
            torch.randn(images, channels, side, side),
            2 * torch.randn(images, 18, side, side),
            torch.randn(channels, channels // GROUPS, 3, 3),
        ]
        passes = partial(convolve, *tensors), partial(both, tensors)
        seconds += [best_seconds(each, 0.4) for each in passes]
    return seconds


def deform_conv(options: Options) -> None:
    sizes = [(1, 64, 8)] if options.small else SIZES
    ours, floor = (convolution_seconds(name, sizes) for name in ("ours", "plain"))
    peers = {"torchvision": convolution_seconds("torchvision", sizes)}
    if python := options.peer_python:
        peers["Compiled mmcv"] = apart(convolution_seconds, "Compiled mmcv", sizes, python=python)
    works = []
    for images, channels, side in sizes:
        shape = f"{images} x {channels} x {side} x {side}"
        works += [f"Deformable convolution, {shape}, forward", f"{shape}, and backward"]
    for index, work in enumerate(works):
        seconds, name = min((times[index], name) for name, times in peers.items())
        plain_time = f"plain: {duration(floor[index])}, {ours[index] / floor[index]:.1f} times less"
        compare(f"{work} ({plain_time})", ours[index], seconds, name)

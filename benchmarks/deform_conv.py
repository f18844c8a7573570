"""Deformable convolution on the CPU: ours beside torchvision's, mmcv's and a plain convolution.

mmcv's is timed only where it is compiled. Offsets are random, with a spread of two pixels.
"""

import time
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES

import torch
import torchvision

from mmmetallo.ops import deform_conv2d

SIZES = [(4, 512, 14), (4, 256, 28), (1, 512, 64)]  # images, channels, side
GROUPS = 32


def find_peers():
    import mmcv._ext
    import mmcv.ops

    peers = {"torchvision": partial(torchvision.ops.deform_conv2d, padding=1)}
    if mmcv._ext.__file__.endswith(tuple(EXTENSION_SUFFIXES)):
        peers["mmcv"] = lambda *tensors: mmcv.ops.deform_conv2d(*tensors, 1, 1, 1, GROUPS)
    return peers


def plain(x, offset, weight):
    return torch.nn.functional.conv2d(x, weight, padding=1, groups=GROUPS)


def best_ms(convolve, tensors, backward):
    """The quickest run within a second, and of at least two."""
    times = []
    while len(times) < 2 or sum(times) < 1:
        start = time.perf_counter()
        with torch.set_grad_enabled(backward):
            output = convolve(*tensors)
        if backward:
            output.backward(output.detach())
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main():
    torch.manual_seed(0)
    peers = find_peers()
    entries = {"ours": partial(deform_conv2d, padding=1), "plain": plain, **peers}
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, 3x3, {GROUPS} groups")
    for images, channels, side in SIZES:
        tensors = [
            torch.randn(images, channels, side, side).requires_grad_(),
            (2 * torch.randn(images, 18, side, side)).requires_grad_(),
            torch.randn(channels, channels // GROUPS, 3, 3).requires_grad_(),
        ]
        for backward in (False, True):
            ms = {name: best_ms(entry, tensors, backward) for name, entry in entries.items()}
            print(
                f"N={images} C={channels} H={side}",
                "forward + backward:" if backward else "forward:",
                ", ".join(f"{name} {value:.1f} ms" for name, value in ms.items()) + ";",
                f"{min(ms[name] for name in peers) / ms['ours']:.1f} times the best peer's speed,",
                f"{ms['ours'] / ms['plain']:.1f} times a plain convolution's time",
            )


if __name__ == "__main__":
    main()

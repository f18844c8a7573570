"""A convolution whose taps are weighted sums of four table rows: the core of `deform_conv2d`.

Shape letters: K taps, P output pixels, C input and O output channels, G groups, D offset groups.

The table holds a row of C / D channels for each input pixel and offset group, so that sampling is
one `embedding_bag`. The samples form a channels-last image K high and P wide, which a K x 1 kernel
reduces to the output. They are made a piece at a time, to stay in the cache, and are made again in
the backward pass, which is quicker than keeping them.
"""

import math
from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.autograd import grad
from torch.autograd.function import once_differentiable
from torch.nn.grad import conv2d_weight

SAMPLES_PER_PIECE = 2**19  # 2 MB of float32; larger pieces lose their time to page faults


class SampledConv(torch.autograd.Function):
    """table (R, C / D), rows and shares (K, P, D, 4), kernel (O, C / G, K, 1) -> (P, O)."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, rows: Tensor, shares: Tensor, kernel: Tensor) -> Tensor:
        kernel = kernel.contiguous(memory_format=torch.channels_last)
        ctx.save_for_backward(table, rows, shares, kernel)
        ctx.groups = table.shape[1] * rows.shape[2] // kernel.shape[1]
        output = table.new_empty(rows.shape[1], len(kernel))
        for piece in _pieces(table, rows, kernel):
            samples = _sample(table.detach(), rows[:, piece], shares[:, piece].detach())
            output[piece] = F.conv2d(_as_image(samples), kernel, groups=ctx.groups)[0, :, 0].T
        return output

    @staticmethod
    @once_differentiable
    @torch.autocast("cpu", enabled=False)
    def backward(ctx: Any, grad_output: Tensor) -> tuple:  # type: ignore[override]
        table, rows, shares, kernel = ctx.saved_tensors
        grad_table, grad_shares, grad_kernel = map(torch.zeros_like, (table, shares, kernel))
        grad_output = grad_output.contiguous()
        reverse_kernel = _reverse(kernel, ctx.groups)
        needs_table, _, needs_shares, needs_kernel = ctx.needs_input_grad
        for piece in _pieces(table, rows, kernel):
            grad_piece = _as_image(grad_output[None, piece])
            piece_rows, piece_shares = rows[:, piece].contiguous(), shares[:, piece].contiguous()
            with torch.enable_grad():
                tracked = piece_shares.detach().requires_grad_()
                # torch 2.1 gives the shares a gradient only if the table may have one too.
                samples = _sample(table.detach().requires_grad_(), piece_rows, tracked)
            if needs_kernel:
                image = _as_image(samples)
                grad_kernel += conv2d_weight(image, kernel.shape, grad_piece, groups=ctx.groups)
            if needs_table or needs_shares:
                # A transposed convolution, spelled as a plain one: far faster on torch 2.1.
                spread = F.conv2d(
                    grad_piece, reverse_kernel, padding=(len(rows) - 1, 0), groups=ctx.groups
                )
                grad_samples = spread[0].permute(1, 2, 0).reshape(-1, table.shape[1])
                grad_shares[:, piece] = grad(samples, tracked, grad_samples.view_as(samples))[0]
                _scatter(grad_table, piece_rows, piece_shares, grad_samples)
        return grad_table, None, grad_shares, grad_kernel


def _pieces(table: Tensor, rows: Tensor, kernel: Tensor) -> Iterator[slice]:
    """Runs of output pixels, of nearly equal length."""
    taps, pixels, offset_groups, _ = rows.shape
    # oneDNN repacks the kernel for each piece, so a large kernel calls for large pieces.
    limit = max(SAMPLES_PER_PIECE, 4 * kernel.numel())
    count = min(pixels, math.ceil(taps * pixels * offset_groups * table.shape[1] / limit))
    return (slice(pixels * i // count, pixels * (i + 1) // count) for i in range(count))


def _sample(table: Tensor, rows: Tensor, shares: Tensor) -> Tensor:
    """(K, P, C)"""
    bags = F.embedding_bag(
        rows.reshape(-1, 4), table, per_sample_weights=shares.reshape(-1, 4), mode="sum"
    )
    return bags.view(*rows.shape[:2], -1)


def _scatter(grad_table: Tensor, rows: Tensor, shares: Tensor, grad_samples: Tensor) -> None:
    """The adjoint of `_sample`: each row of the table is a bag of the samples that read it."""
    sorted_rows, order = rows.flatten().sort(stable=True)
    read_rows, reads = sorted_rows.unique_consecutive(return_counts=True)
    sums = F.embedding_bag(
        order >> 2,
        grad_samples,
        offsets=reads.cumsum(0) - reads,
        per_sample_weights=shares.flatten()[order],
        mode="sum",
    )
    grad_table.index_add_(0, read_rows, sums)


def _as_image(samples: Tensor) -> Tensor:
    """(K, P, C) viewed as (1, C, K, P), channels last."""
    return samples[None].permute(0, 3, 1, 2)


def _reverse(kernel: Tensor, groups: int) -> Tensor:
    """The kernel with its taps flipped, and inputs and outputs swapped within each group."""
    swapped = kernel.unflatten(0, (groups, -1)).transpose(1, 2).flip(3).flatten(0, 1)
    return swapped.contiguous(memory_format=torch.channels_last)

"""The stand-in for `mmcv._ext`, mmcv's compiled ops, on the CPU and on CUDA.

Names and arguments are those with which `mmcv.ops` calls the compiled module: results go into
tensors that it passes, and its scratch buffers are of no use here.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import torch
import torchvision
from torch import Tensor
from torch.nn.functional import logsigmoid

from mmmetallo.ops import deform_conv2d


def __getattr__(name: str) -> Callable[..., NoReturn]:
    """mmcv looks up every op on import, so a missing one may fail only when it is called."""
    if name.startswith("_"):
        raise AttributeError(name)
    return partial(_refuse, name)


def _refuse(op: str, *args: object, **kwargs: object) -> NoReturn:
    raise NotImplementedError(
        f"The op {op} needs compiled mmcv. With mmcv-lite, mmmetallo provides only NMS, RoIAlign, "
        "DCN v1 and v2 and the sigmoid focal loss. Install mmcv 2.1.0 in place of mmcv-lite."
    )


def _backpropagate(
    forward: Callable[..., Tensor], upstream: Tensor, *tensors_and_grads: tuple[Tensor, Tensor]
) -> None:
    """Run `forward` on the first tensor of each pair, and put its gradient into the second."""
    leaves = [tensor.detach().requires_grad_() for tensor, _ in tensors_and_grads]
    with torch.enable_grad():
        grads = torch.autograd.grad(forward(*leaves), leaves, upstream)
    for (_, target), grad in zip(tensors_and_grads, grads, strict=True):
        target.copy_(grad)


def _at_least_float(tensor: Tensor) -> Tensor:
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


# Non-maximum suppression


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    boxes = _at_least_float(boxes) + boxes.new_tensor([0, 0, offset, offset])
    return torchvision.ops.nms(boxes, scores.to(boxes.dtype), iou_threshold)


# RoIAlign


def _roi_align(
    features: Tensor,
    rois: Tensor,
    *,
    aligned_height: int,
    aligned_width: int,
    pool_mode: int,
    **options: Any,
) -> Tensor:
    if pool_mode != 1:
        _refuse("roi_align with pool_mode='max'")
    features = _at_least_float(features)
    size = (aligned_height, aligned_width)
    return torchvision.ops.roi_align(features, rois.to(features.dtype), size, **options)


def roi_align_forward(
    features: Tensor, rois: Tensor, output: Tensor, _y: Tensor, _x: Tensor, **options: Any
) -> None:
    output.copy_(_roi_align(features, rois, **options))


def roi_align_backward(
    grad_output: Tensor, rois: Tensor, _y: Tensor, _x: Tensor, grad_features: Tensor, **options: Any
) -> None:
    # The op is linear, so its gradient is the same at any features: take it at these zeros.
    align = partial(_roi_align, rois=rois, **options)
    _backpropagate(align, grad_output, (grad_features, grad_features))


# Sigmoid focal loss


def _focal_loss(
    logits: Tensor, labels: Tensor, class_weights: Tensor, gamma: float, alpha: float
) -> Tensor:
    """`labels` are class indices, and the one after the last class is the background."""
    logits = _at_least_float(logits)
    is_class = labels[:, None] == torch.arange(logits.shape[1], device=labels.device)
    # In logarithms, so that the gradient is finite at any logit and gamma.
    margin = torch.where(is_class, logits, -logits)
    log_right, log_wrong = logsigmoid(margin), logsigmoid(-margin)
    loss = -torch.where(is_class, alpha, 1 - alpha) * (gamma * log_wrong).exp() * log_right
    return loss * class_weights[labels, None] if class_weights.numel() else loss


def sigmoid_focal_loss_forward(
    logits: Tensor, labels: Tensor, class_weights: Tensor, output: Tensor, **options: Any
) -> None:
    output.copy_(_focal_loss(logits, labels, class_weights, **options))


def sigmoid_focal_loss_backward(
    logits: Tensor, labels: Tensor, class_weights: Tensor, grad_logits: Tensor, **options: Any
) -> None:
    loss = partial(_focal_loss, labels=labels, class_weights=class_weights, **options)
    _backpropagate(loss, torch.ones_like(logits), (logits, grad_logits))


# Deformable convolution v1


def _deform(x: Tensor, offset: Tensor, weight: Tensor, **options: Any) -> Tensor:
    stride, padding, dilation = (
        (options[f"{name}H"], options[f"{name}W"]) for name in ("d", "pad", "dilation")
    )
    return deform_conv2d(x, offset, weight, None, stride, padding, dilation)


def deform_conv_forward(
    x: Tensor, weight: Tensor, offset: Tensor, output: Tensor, *_buffers: Tensor, **options: Any
) -> None:
    output.copy_(_deform(x, offset, weight, **options))


def deform_conv_backward_input(
    x: Tensor,
    offset: Tensor,
    grad_output: Tensor,
    grad_x: Tensor,
    grad_offset: Tensor,
    weight: Tensor,
    _buffer: Tensor,
    **options: Any,
) -> None:
    deform = partial(_deform, weight=weight.detach(), **options)
    _backpropagate(deform, grad_output, (x, grad_x), (offset, grad_offset))


def deform_conv_backward_parameters(
    x: Tensor,
    offset: Tensor,
    grad_output: Tensor,
    grad_weight: Tensor,
    *_buffers: Tensor,
    **options: Any,
) -> None:
    # Linear in the weight, which mmcv does not pass: take the gradient at these zeros.
    deform = partial(_deform, x.detach(), offset.detach(), **options)
    _backpropagate(deform, grad_output, (grad_weight, grad_weight))


# Deformable convolution v2


def _modulated(x: Tensor, weight: Tensor, offset: Tensor, mask: Tensor, **options: Any) -> Tensor:
    stride, padding, dilation = (
        (options[f"{name}_h"], options[f"{name}_w"]) for name in ("stride", "pad", "dilation")
    )
    return deform_conv2d(x, offset, weight, None, stride, padding, dilation, mask)


def modulated_deform_conv_forward(
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    _ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    output: Tensor,
    _columns: Tensor,
    **options: Any,
) -> None:
    output.copy_(_modulated(x, weight, offset, mask, **options))
    if options["with_bias"]:
        output += bias[:, None, None]


def modulated_deform_conv_backward(
    x: Tensor,
    weight: Tensor,
    _bias: Tensor,
    _ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    _columns: Tensor,
    grad_x: Tensor,
    grad_weight: Tensor,
    grad_bias: Tensor,
    grad_offset: Tensor,
    grad_mask: Tensor,
    grad_output: Tensor,
    **options: Any,
) -> None:
    pairs = (x, grad_x), (weight, grad_weight), (offset, grad_offset), (mask, grad_mask)
    _backpropagate(partial(_modulated, **options), grad_output, *pairs)
    if options["with_bias"]:
        grad_bias.copy_(grad_output.sum((0, 2, 3)))

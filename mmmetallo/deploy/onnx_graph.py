"""Tracing a tile graph into the bytes of a self-describing ONNX file."""

import copy
import inspect
import io
import warnings
from types import MethodType
from typing import Any

import numpy as np
import onnx
import torch
from mmcv.ops import DeformConv2dPack
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional as F

from mmmetallo.inference.onnx_file import CHECKSUM_KEY, CHECKSUM_LENGTH, checksum
from mmmetallo.ready import CARD_KEY
from mmmetallo.tasks.card import ModelCard
from mmmetallo.trained.graph import TileGraph

OPSET = 17
SMALLEST_HALVED = 256  # biases and constants keep their precision
DYNAMIC_AXES = {
    "image": {0: "height", 1: "width"},
    "logits": {1: "height", 2: "width"},
    "scores": {0: "points"},
    "boxes": {0: "points"},
}


def trace(graph: TileGraph, fold: bool = False) -> onnx.ModelProto:
    """Unless batch norm is folded, the weights keep their names and can be trained further."""
    image = torch.zeros(160, 192, 3, dtype=torch.uint8)
    # The TorchScript tracer is the one exporter that every supported torch has.
    has_dynamo = "dynamo" in inspect.signature(torch.onnx.export).parameters
    if not has_dynamo:
        torch.onnx.register_custom_op_symbolic("aten::max_pool2d", _max_pool, OPSET)
    deformable = [module for module in graph.modules() if isinstance(module, DeformConv2dPack)]
    for module in deformable:
        module.forward = MethodType(_sample_and_convolve, module)  # type: ignore[method-assign]
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about shapes taken as constant, which export checks
        outputs = graph(image)
        inputs = {"image": image} | ({"held": outputs["pooled"]} if "pooled" in outputs else {})
        torch.onnx.export(
            graph,
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={k: v for k, v in DYNAMIC_AXES.items() if k in inputs | outputs},
            opset_version=OPSET,
            do_constant_folding=fold,
            **({"dynamo": False} if has_dynamo else {}),  # type: ignore[arg-type]
        )
    for module in deformable:
        del module.forward
    return onnx.load_from_string(buffer.getvalue())


def _max_pool(graph: torch.Graph, features: Any, *settings: Any) -> Any:
    """torch 2.1 cannot export `ceil_mode` on a size that varies, though ONNX has it."""
    from torch.onnx.symbolic_helper import _parse_arg

    kernel, stride, padding, dilation = (_parse_arg(value, "is") for value in settings[:4])
    return graph.op(  # type: ignore[attr-defined]
        "MaxPool",
        features,
        kernel_shape_i=kernel,
        strides_i=stride or kernel,
        pads_i=padding * 2,
        dilations_i=dilation,
        ceil_mode_i=_parse_arg(settings[4], "i"),
    )


def _sample_and_convolve(layer: DeformConv2dPack, features: Tensor) -> Tensor:
    """Deformable convolution of one image as GridSample and Conv, which every runtime has."""
    groups, taps = layer.deform_groups, layer.weight[0, 0].numel()
    offsets = layer.conv_offset(features)
    rows, columns = offsets.shape[2:]
    offsets = offsets.reshape(groups, taps, 2, rows, columns)
    kernel = np.indices(layer.kernel_size).reshape(2, taps, 1, 1)
    grid = []
    for axis, steps in enumerate([torch.arange(rows)[:, None], torch.arange(columns)]):
        tap = torch.tensor(kernel[axis] * layer.dilation[axis] - layer.padding[axis]).float()
        position = offsets[:, :, axis] + steps.float() * layer.stride[axis] + tap
        grid.append((2 * position + 1) / features.shape[2 + axis] - 1)
    sampled = F.grid_sample(
        features.reshape(groups, -1, *features.shape[2:]),
        torch.stack(grid[::-1], dim=-1).reshape(groups, -1, columns, 2),
        align_corners=False,
    )
    weight = layer.weight.reshape(layer.out_channels, -1, 1, 1)
    return F.conv2d(sampled.reshape(1, -1, rows, columns), weight, groups=layer.groups)


def halve_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """A copy with float16 weights. The runtime casts them back once, when it loads the file."""
    model = copy.deepcopy(model)
    for stored in model.graph.initializer:
        values = numpy_helper.to_array(stored)
        if values.dtype == np.float32 and values.ndim > 1 and values.size >= SMALLEST_HALVED:
            name, half = stored.name, f"{stored.name}.half"
            stored.CopyFrom(numpy_helper.from_array(values.astype(np.float16), half))
            cast = helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model


def seal(model: onnx.ModelProto, card: ModelCard) -> bytes:
    """The file's bytes, with the card and then the checksum as metadata."""
    # Protobuf merges messages that follow each other, which lets the checksum come last.
    metadata = onnx.ModelProto()
    helper.set_model_props(
        metadata, {CARD_KEY: card.to_json(), CHECKSUM_KEY: "0" * CHECKSUM_LENGTH}
    )
    content = model.SerializeToString() + metadata.SerializeToString()
    return content[:-CHECKSUM_LENGTH] + checksum(content)

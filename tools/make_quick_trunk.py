"""Write the quick model's trunk: ImageNet's ResNet-18 up to its third stage, in 8 bits.

It learns nothing here. Generated micrographs only set the ranges of its 8-bit values.
Stored runs name the trunk by its digest, so a new trunk must ship beside the old one.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from safetensors.numpy import load_file

from mmmetallo.inference.quick.exposure import exposure_of
from mmmetallo.inference.quick.maps import CREDIT, LICENCE
from mmmetallo.synth import generate_carbides, generate_grains, generate_phases

SOURCE = "timm/resnet18.a1_in1k"


class Graph:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def conv(self, x: str, conv: str, norm: str, stride: int = 1) -> str:
        """A convolution with its batch norm folded in."""
        gain, shift, mean, variance = (
            self.weights[f"{norm}.{key}"]
            for key in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + 1e-5)
        kernel = self.weights[f"{conv}.weight"] * gain[:, None, None, None]
        self.constants += map(numpy_helper.from_array, (kernel, shift - gain * mean), (conv, norm))
        return self.add(
            "Conv", x, conv, norm, strides=[stride] * 2, pads=[kernel.shape[2] // 2] * 4
        )

    def block(self, x: str, name: str, stride: int = 1) -> str:
        y = self.add("Relu", self.conv(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = self.conv(y, f"{name}.conv2", f"{name}.bn2")
        if stride > 1:
            x = self.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return self.add("Relu", self.add("Add", x, y))


def build() -> onnx.ModelProto:
    """From "image" (1, 3, H, W) to the (1, h, w, C) maps of three stages."""
    graph = Graph(load_file(hf_hub_download(SOURCE, "model.safetensors")))
    x = graph.add("Relu", graph.conv("image", "conv1", "bn1", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    maps = []
    for stage, stride in enumerate((1, 2, 2), 1):
        x = graph.block(graph.block(x, f"layer{stage}.0", stride), f"layer{stage}.1")
        maps.append(graph.add("Transpose", x, perm=[0, 2, 3, 1]))
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "height", "width"])
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4) for name in maps]
    whole = helper.make_graph(graph.nodes, "trunk", [image], outputs, graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"credit": CREDIT, "licence": LICENCE})
    return model


class Generated(CalibrationDataReader):
    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        generators = (generate_carbides, generate_grains, generate_phases) * 6
        self.images = (generate(rng, 256)[0] for generate in generators)

    def get_next(self) -> dict | None:
        if (image := next(self.images, None)) is None:
            return None
        return {"image": exposure_of(image).undo(image)[None]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="FILE.onnx")
    out = parser.parse_args().out
    out.write_bytes(build().SerializeToString())
    quantize_static(out, out, Generated(), per_channel=True, activation_type=QuantType.QUInt8)


if __name__ == "__main__":
    main()

"""Changes to convolutions that make their 8-bit form truer to float32, and faster."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from mmmetallo.inference.onnx_file import OnnxNetwork

STEPS = 127  # of a signed 8-bit weight, on each side of zero


def condition(
    model: onnx.ModelProto, names: Sequence[str], inputs: Sequence[dict]
) -> onnx.ModelProto:
    """A copy with the convolutions among the nodes `names` prepared, on typical `inputs`."""
    model = copy.deepcopy(model)
    chosen = [node for node in model.graph.node if node.name in names]
    stored = {each.name for each in model.graph.initializer}
    convs = [node for node in chosen if node.op_type == "Conv" and stored >= set(node.input[1:])]
    rectified = {node.input[0] for node in chosen if node.op_type == "Relu"}
    linear = [conv for conv in convs if conv.output[0] not in rectified]
    for conv, reach in zip(linear, _reaches(model, linear, inputs), strict=True):
        _level_outputs(model.graph, conv, reach)
    for conv in convs:
        _change(model.graph, conv.input[1], round_with_carry)
    _fence(model.graph, chosen)
    return model


def round_with_carry(weight: np.ndarray) -> np.ndarray:
    """Round to the 8-bit grid of each output channel, carrying each tap's error to the next.

    Feature maps are smooth, so errors that sum to nothing over a kernel hardly show.
    """
    largest = abs(weight).max(axis=(1, 2, 3), keepdims=True)
    step = np.maximum(largest, 1e-20) / STEPS
    sums = (weight / step).reshape(*weight.shape[:2], -1).cumsum(axis=2).round()
    rounded = np.diff(sums, prepend=0).reshape(weight.shape).clip(-STEPS, STEPS) * step
    return np.where(abs(weight) == largest, weight, rounded)  # the largest defines the grid


def _reaches(
    model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto], inputs: Iterable[dict]
) -> list[np.ndarray]:
    """The largest magnitude in each channel of each node's result."""
    if not (names := [node.output[0] for node in nodes]):
        return []
    probe = copy.deepcopy(model)
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = OnnxNetwork(probe.SerializeToString(), on_cpu=True).session
    seen = [[abs(x).max(axis=(0, 2, 3)) for x in session.run(names, each)] for each in inputs]
    return [np.max(node, axis=0).clip(min=1e-6) for node in zip(*seen, strict=True)]


def _level_outputs(graph: onnx.GraphProto, conv: onnx.NodeProto, reach: np.ndarray) -> None:
    """Give all channels one range and restore them afterwards, as they must share 256 values."""
    for name in conv.input[1:]:
        _change(graph, name, lambda values: (values.T / reach).T)
    result = conv.output[0]
    conv.output[0] = f"{result}.level"
    graph.initializer.append(numpy_helper.from_array(reach[:, None, None], f"{result}.reach"))
    restore = helper.make_node("Mul", [conv.output[0], f"{result}.reach"], [result], result)
    graph.node.insert(list(graph.node).index(conv) + 1, restore)


def _fence(graph: onnx.GraphProto, chosen: Sequence[onnx.NodeProto]) -> None:
    """Set idle nodes between the chosen ones and the rest, as a tensor is rounded for all readers.

    Shortcuts then keep their float32 input, and a result is restored once, not for each reader.
    """
    results = {node.output[0] for node in chosen}
    readers = Counter(name for node in graph.node for name in node.input)
    for node in chosen:
        source, result, fenced = node.input[0], node.output[0], f"{node.name}.fenced"
        place = list(graph.node).index(node)
        if node.op_type == "Conv" and source not in results:
            node.input[0] = fenced
            graph.node.insert(place, helper.make_node("Identity", [source], [fenced], fenced))
        elif node.op_type == "Relu" and readers[result] > 2:
            node.output[0] = fenced  # the runtime would drop an Identity here
            graph.node.insert(place + 1, helper.make_node("Relu", [fenced], [result], fenced))


def _change(graph: onnx.GraphProto, name: str, change: Callable[[np.ndarray], np.ndarray]) -> None:
    stored = next(each for each in graph.initializer if each.name == name)
    values = change(numpy_helper.to_array(stored))
    stored.CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from mmmetallo.deploy.conditioning import STEPS, condition, round_with_carry
from mmmetallo.inference.onnx_file import OnnxNetwork


def test_rounding_errors_cancel_over_each_kernel():
    weight = np.full((1, 2, 3, 3), 0.4)  # rounded one by one, all would be lost
    weight[0, 0] = 0
    weight[0, 0, 0, 0] = STEPS
    rounded = round_with_carry(weight)
    assert rounded[0, 0, 0, 0] == STEPS
    assert rounded[0, 1].ravel().tolist() == [0, 1, 0, 1, 0, 0, 1, 0, 1]


def test_channels_get_one_range_and_the_result_stays():
    rng = np.random.default_rng(0)
    weight = rng.normal(size=(2, 4, 3, 3)) * np.reshape([1, 100], (2, 1, 1, 1))
    stored = {"weight": weight, "bias": np.array([1, -50])}
    graph = helper.make_graph(
        [helper.make_node("Conv", ["x", *stored], ["y"], "conv")],
        "one",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, None)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(values), name) for name, values in stored.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    inputs = {"x": rng.random((1, 4, 8, 8), np.float32)}
    prepared = condition(model, ["conv"], [inputs])
    prepared.graph.output.append(helper.make_empty_tensor_value_info("y.level"))
    (expected,), (result, level) = (
        OnnxNetwork(each.SerializeToString()).session.run(None, inputs)
        for each in (model, prepared)
    )
    assert abs(level).max(axis=(0, 2, 3)) == pytest.approx([1, 1], abs=0.02)
    assert ((result - expected) / abs(expected).max(axis=(2, 3), keepdims=True)).std() < 0.01
    assert result.mean(axis=(0, 2, 3)) == pytest.approx(expected.mean(axis=(0, 2, 3)), rel=0.03)

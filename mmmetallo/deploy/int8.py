"""Running a segmentor's 3x3 convolutions in 8 bits, where its masks stay the same.

If all of them together change the masks, only the wider ones are tried, which take most space.
"""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from mmmetallo.deploy.conditioning import condition
from mmmetallo.errors import InputError
from mmmetallo.inference.onnx_file import OnnxNetwork
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.tasks import Masks, ModelCard
from mmmetallo.tasks.result import Network

WIDTHS = (16, 64, 256)  # what counts as wide, in channels: tried in turn
LEAST_IOU = 0.99


class _Recorder(CalibrationDataReader):
    """A network that remembers its inputs, and plays them back for calibration."""

    def __init__(self, network: OnnxNetwork) -> None:
        self.network = network
        self.inputs: list[dict] = []

    def __call__(self, tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        self.inputs.append(self.network.inputs_for(tile, held))
        return self.network(tile, held)

    def rewind(self) -> None:
        self._replay = iter(self.inputs)

    def get_next(self) -> dict | None:
        return next(self._replay, None)


def quantise(
    model: onnx.ModelProto, card: ModelCard, images: Sequence[np.ndarray]
) -> tuple[onnx.ModelProto, float]:
    """The model in 8 bits, and the IoU of its masks of `images` with the original's.

    It is calibrated on the images as they are, and proved on them and on upturned copies, which
    the network has not learnt by heart.
    """
    recorder = _Recorder(OnnxNetwork(model.SerializeToString(), on_cpu=True))
    upturned = [image[::-1, ::-1].copy() for image in images]
    expected = np.append(_masks(recorder, card, images), _masks(recorder.network, card, upturned))
    cause = f"it has no layer of {WIDTHS[0]} channels"
    for width in WIDTHS:
        if not (names := _wide_nodes(model, width)):
            break
        recorder.rewind()
        quantised = _quantise_nodes(model, names, recorder)
        network = OnnxNetwork(quantised.SerializeToString(), on_cpu=True)
        found = _masks(network, card, [*images, *upturned])
        either = (found | expected) > 0
        iou = (found == expected)[either].sum() / max(either.sum(), 1)
        if iou >= LEAST_IOU:
            return quantised, float(iou)
        cause = f"its masks would agree only to an IoU of {iou:.3f}"
    raise InputError(f"This model is not fit for 8 bits: {cause}. Export it without --int8.")


def _masks(network: Network, card: ModelCard, images: Sequence[np.ndarray]) -> np.ndarray:
    found = map(TiledModel(network, card, "", "").predict, images)
    return np.concatenate([each.mask.ravel() for each in found if isinstance(each, Masks)])


def _wide_nodes(model: onnx.ModelProto, width: int) -> list[str]:
    """The wide spatial convolutions and the ReLUs that follow them."""
    wide = {
        weight.name
        for weight in model.graph.initializer
        if len(weight.dims) == 4 and min(weight.dims[:2]) >= width and weight.dims[2] > 1
    }
    convs = [node for node in model.graph.node if node.op_type == "Conv" and node.input[1] in wide]
    results = {node.output[0] for node in convs}
    relus = [n for n in model.graph.node if n.op_type == "Relu" and n.input[0] in results]
    return [node.name for node in convs + relus]


def _quantise_nodes(model: onnx.ModelProto, names: list[str], data: _Recorder) -> onnx.ModelProto:
    logging.disable(logging.WARNING)  # the quantiser's advice is for its direct users
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            path.write_bytes(condition(model, names, data.inputs).SerializeToString())
            quantize_static(
                path,
                path,
                data,
                op_types_to_quantize=["Conv", "Relu"],
                nodes_to_quantize=names,
                per_channel=True,
                activation_type=QuantType.QUInt8,
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)

"""Reading an exported model, and running it with ONNX Runtime."""

import hashlib
import json
import os
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from mmmetallo.errors import InputError
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.ready import CARD_KEY
from mmmetallo.tasks import TASKS
from mmmetallo.tasks.card import FORMAT_VERSION, ModelCard

CHECKSUM_KEY = "mmmetallo.sha256"  # the file's last entry: the digest of all bytes before its value
CHECKSUM_LENGTH = 64
VNNI = (23, 28)  # OpenCV's numbers for the processor features AVX512-VNNI and AVX-VNNI


class OnnxNetwork:
    def __init__(self, content: bytes, may_overflow: bool = True, on_cpu: bool = False) -> None:
        """On a processor without VNNI, the fast sums of 8-bit weights overflow.

        So slower ones are used there. A graph with 7-bit weights can set `may_overflow` to False.
        """
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # failures arrive as exceptions
        # Left alone, ONNX Runtime counts the host's cores even in a container, and spins on them.
        options.intra_op_num_threads = _thread_count()
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if may_overflow and not any(map(cv2.checkHardwareSupport, VNNI)):
            options.add_session_config_entry("session.x64quantprecision", "1")
        providers = ["CPUExecutionProvider"] if on_cpu else _providers()
        self.session = onnxruntime.InferenceSession(content, options, providers)

    def inputs_for(self, tile: np.ndarray, held: np.ndarray | None) -> dict[str, np.ndarray]:
        inputs = {"image": tile}
        for extra in self.session.get_inputs()[1:]:
            inputs["held"] = np.full(extra.shape, np.nan, np.float32) if held is None else held
        return inputs

    def __call__(self, tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        inputs = self.inputs_for(tile, held)
        names = [output.name for output in self.session.get_outputs()]
        return dict(zip(names, self.session.run(names, inputs), strict=True))


def _providers() -> list[str]:
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        return ["CPUExecutionProvider"]
    if hasattr(onnxruntime, "preload_dlls"):  # or it misses the CUDA libraries that pip installed
        onnxruntime.preload_dlls()
    return ["CUDAExecutionProvider", "CPUExecutionProvider"]


def _thread_count() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else cv2.getNumberOfCPUs()


def checksum(content: bytes) -> bytes:
    return hashlib.sha256(content[:-CHECKSUM_LENGTH]).hexdigest().encode()


def load_onnx(path: Path, name: str) -> TiledModel:
    content = path.read_bytes()
    if CARD_KEY.encode() not in content:
        raise InputError(
            f"{path} has no model card: it is damaged, or `mmmetallo export` did not write it. "
            "Copy it again, or export it from its run."
        )
    damaged = InputError(f"{path} is damaged or was edited. Copy it again, or export it again.")
    intact = content.endswith(checksum(content))
    try:
        network = OnnxNetwork(content)
        fields = json.loads(network.session.get_modelmeta().custom_metadata_map[CARD_KEY])
        version = fields["format_version"]
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        refused = InputError(f"ONNX Runtime cannot load {path} ({error}). Upgrade onnxruntime.")
        raise (refused if intact else damaged) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, but this mmmetallo reads version "
            f"{FORMAT_VERSION}. Upgrade mmmetallo, or export the model again."
        )
    if not intact:
        raise damaged
    try:
        card = ModelCard.from_fields(fields)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} has a faulty model card ({error}). Export it again.") from error
    if card.task not in TASKS:
        raise InputError(
            f"{path} is a model for {card.task!r}, which is unknown. Upgrade mmmetallo."
        )
    return TiledModel(network, card, name, hashlib.sha256(content).hexdigest())

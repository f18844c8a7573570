"""More places from which `init_cfg` and `load_from` can take weights.

They are a ready model (`mmmetallo://grains`), an exported one (`FILE.onnx`), Hugging Face
(`hf://OWNER/MODEL`) and a safetensors file.
"""

from pathlib import Path
from typing import Any

import torch
from mmengine.runner import CheckpointLoader
from torch import Tensor

from mmmetallo.errors import InputError
from mmmetallo.ready import READY


@CheckpointLoader.register_scheme(prefixes=r".*\.onnx$")
def load_from_export(filename: str, map_location: Any = None) -> dict[str, dict[str, Tensor]]:
    from onnx import load_from_string, numpy_helper

    graph = load_from_string(Path(filename).read_bytes()).graph
    arrays = {stored.name: numpy_helper.to_array(stored) for stored in graph.initializer}
    for node in graph.node:  # halved weights, and equal ones that are stored once
        if node.op_type in ("Cast", "Identity") and node.input[0] in arrays:
            arrays[node.output[0]] = arrays[node.input[0]]
    weights = {
        name.removeprefix("model."): torch.tensor(array).float()
        for name, array in arrays.items()
        if name.startswith("model.") and not name.endswith(".half")
    }
    if not weights or any(name.startswith("onnx::Conv") for name in arrays):  # batch norm is folded
        raise InputError(
            f"{filename} was exported with --int8 or by release 0.1.0, so its weights cannot be "
            "loaded into a config. Use its run's checkpoint, or export that again."
        )
    return {"state_dict": weights}


@CheckpointLoader.register_scheme(prefixes="mmmetallo://")
def load_from_ready(filename: str, map_location: Any = None) -> dict[str, dict[str, Tensor]]:
    files = {f"mmmetallo://{name}": ready.file for name, ready in READY.items() if ready.file}
    if filename not in files:
        raise InputError(f"There are no weights called {filename}. Choose {', '.join(files)}.")
    return load_from_export(str(files[filename]))


@CheckpointLoader.register_scheme(prefixes=r".*\.safetensors$")
def load_safetensors(filename: str, map_location: Any = None) -> dict[str, Tensor]:
    from safetensors.torch import load_file

    return load_file(filename)


@CheckpointLoader.register_scheme(prefixes="hf://")
def load_from_hub(filename: str, map_location: Any = None) -> dict[str, Tensor]:
    try:
        from huggingface_hub import hf_hub_download

        path = hf_hub_download(filename.removeprefix("hf://"), "model.safetensors")
    except Exception as error:  # the hub's and its HTTP client's errors share no narrower base
        raise OSError(f"{filename}: {error}") from error
    return load_safetensors(path)

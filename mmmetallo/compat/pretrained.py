"""The places from which `init_cfg`, `load_from` and the Inferencers take weights.

Besides checkpoints they are a ready model (`mmmetallo://grains`), an exported one (`FILE.onnx`),
Hugging Face (`hf://OWNER/MODEL`) and a safetensors file. mmengine's log names each by its loader.
"""

import json
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlparse

import torch
from torch import Tensor

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.ready import CARD_KEY, READY


def register_loaders(reader: ModuleType) -> None:
    """With `mmengine.runner.checkpoint`, whose own loaders would run any code in a file."""
    loaders = {
        "": load_from_local,
        r".*\.onnx$": load_from_export,
        r".*\.safetensors$": load_safetensors,
        "mmmetallo://": load_from_ready,
        "hf://": load_from_hub,
    }
    for prefix, loader in loaders.items():
        reader.CheckpointLoader.register_scheme(prefix, loader, force=True)
    reader.load_url = _load_url  # type: ignore[attr-defined]


def load_from_local(filename: str, map_location: Any) -> dict:
    return read_checkpoint(filename, map_location)


def load_from_export(filename: str, map_location: Any = None) -> dict[str, dict]:
    from onnx import load_from_string, numpy_helper

    model = load_from_string(Path(filename).read_bytes())
    arrays = {stored.name: numpy_helper.to_array(stored) for stored in model.graph.initializer}
    for node in model.graph.node:  # halved weights, and equal ones that are stored once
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
    card = json.loads({entry.key: entry.value for entry in model.metadata_props}[CARD_KEY])
    has_boxes = any(output.name == "boxes" for output in model.graph.output)
    classes = card["classes"] if has_boxes else [card["background"], *card["classes"]]
    return {"state_dict": weights, "meta": {"dataset_meta": {"classes": tuple(classes)}}}


def load_from_ready(filename: str, map_location: Any = None) -> dict[str, dict]:
    files = {f"mmmetallo://{name}": ready.file for name, ready in READY.items() if ready.file}
    if filename not in files:
        raise InputError(f"There are no weights called {filename}. Choose {', '.join(files)}.")
    return load_from_export(str(files[filename]))


def load_safetensors(filename: str, map_location: Any = None) -> dict[str, Tensor]:
    from safetensors.torch import load_file

    return load_file(filename)


def load_from_hub(filename: str, map_location: Any = None) -> dict[str, Tensor]:
    try:
        from huggingface_hub import hf_hub_download

        path = hf_hub_download(filename.removeprefix("hf://"), "model.safetensors")
    except Exception as error:  # the hub's and its HTTP client's errors share no narrower base
        raise OSError(f"{filename}: {error}") from error
    return load_safetensors(path)


def _load_url(url: str, model_dir: str | None, map_location: Any, progress: bool) -> dict:
    folder = Path(model_dir or Path(torch.hub.get_dir(), "checkpoints"))
    cached = folder / Path(urlparse(url).path).name
    if not cached.exists():
        folder.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(cached), progress=progress)
    return read_checkpoint(cached, map_location)

"""Lets `init_cfg` name weights on Hugging Face (`hf://OWNER/MODEL`) or in a safetensors file."""

from typing import Any

from mmengine.runner import CheckpointLoader
from torch import Tensor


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

"""Choosing between the GPU and the CPU."""

import warnings
from functools import cache

import mmengine.device.utils
import torch


@cache
def gpu_fault() -> str | None:
    """Why the GPU that torch sees cannot be used, if there is one. torch drops old models."""
    if not torch.cuda.is_available():
        return None
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        return f"torch {torch.__version__} cannot run on {torch.cuda.get_device_name()} ({cause})"
    return None


def choose_device() -> str:
    """mmengine's choice, unless that is a GPU which cannot be used. mmengine is told so.

    Neither our ops nor the toolboxes are tested on Apple's GPU.
    """
    utils = mmengine.device.utils
    if utils.DEVICE == "cuda" and gpu_fault():
        warnings.warn(f"{gpu_fault()}, so the CPU is used.", stacklevel=2)
        utils.DEVICE = "cpu"
    if utils.DEVICE == "mps":
        utils.DEVICE = "cpu"
    return utils.DEVICE

"""mmengine's Runner, made safe for checkpoints and fast on the CPU."""

import ctypes
import math
import platform
from pathlib import Path
from typing import Any

import mmengine.runner
import torch
from mmengine.device import get_device
from mmengine.dist import is_distributed, master_only
from mmengine.hooks import Hook
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.optim import OptimWrapper
from torch import nn

from mmmetallo.engine.precision import compute_losses_in_float32, mixed_precision_wrapper
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path

PATIENCE = 10  # mixed precision overflows now and then, and skips that step


class Runner(mmengine.runner.Runner):
    """Also reads two top-level settings of a config.

    `mixed_precision = True` trains in half precision where the device is faster at it, and
    `channels_last = True` stores the convolutions in the layout that CPUs and GPUs prefer.
    """

    def setup_env(self, env_cfg: dict) -> None:
        if self.launcher == "pytorch" and get_device() == "cpu" and not is_distributed():
            torch.distributed.init_process_group("gloo")  # mmengine would ask for a GPU
        super().setup_env(env_cfg)
        _keep_freed_memory()

    def build_model(self, model: Any) -> nn.Module:
        built = super().build_model(model)
        if self.cfg.get("channels_last"):
            built.to(memory_format=torch.channels_last)
        if self.cfg.get("mixed_precision"):
            compute_losses_in_float32(built)
        return built

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if self.distributed and get_device() == "cpu" and model_wrapper_cfg is None:
            unused = self.cfg.get("find_unused_parameters", False)
            return MMDistributedDataParallel(
                revert_sync_batchnorm(model), broadcast_buffers=False, find_unused_parameters=unused
            )
        return super().wrap_model(model_wrapper_cfg, model)

    def build_optim_wrapper(self, optim_wrapper: Any) -> OptimWrapper:
        if isinstance(optim_wrapper, dict) and isinstance(optim_wrapper.get("optimizer"), dict):
            optim_wrapper = {**optim_wrapper, "optimizer": _fused(optim_wrapper["optimizer"])}
            if self.cfg.get("mixed_precision"):
                optim_wrapper["type"] = mixed_precision_wrapper()
        return super().build_optim_wrapper(optim_wrapper)

    def register_hooks(self, *args: Any, **kwargs: Any) -> None:
        super().register_hooks(*args, **kwargs)
        self.register_hook(DivergenceHook(), priority="ABOVE_NORMAL")

    def load_checkpoint(self, *args: Any, **kwargs: Any) -> dict:
        checkpoint = super().load_checkpoint(*args, **kwargs)
        checkpoint.get("meta", {}).pop("config", None)  # resuming would run it as Python
        return checkpoint

    @master_only
    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        with atomic_path(Path(out_dir, filename)) as partial:
            super().save_checkpoint(out_dir, partial.name, *args, **kwargs)

    def _init_model_weights(self) -> None:
        if self._resume and mmengine.runner.find_latest_checkpoint(self.work_dir):
            return  # all would be overwritten, so do not ask for the network
        try:
            super()._init_model_weights()
        except OSError as error:
            raise InputError(
                f"The pretrained weights cannot be reached ({error}).\n"
                "Give a local file:      --cfg-options model.backbone.init_cfg.checkpoint=FILE\n"
                "or start from scratch:  --cfg-options model.backbone.init_cfg=None"
            ) from error


class DivergenceHook(Hook):
    """Stops a run whose loss is no longer a number, before it replaces a good checkpoint."""

    def __init__(self) -> None:
        self.bad_steps = 0

    def after_train_iter(self, runner: Runner, *args: Any, outputs: dict, **kwargs: Any) -> None:
        self.bad_steps = 0 if math.isfinite(outputs["loss"].item()) else self.bad_steps + 1
        if self.bad_steps >= (PATIENCE if hasattr(runner.optim_wrapper, "loss_scaler") else 1):
            raise InputError(
                f"The loss is not a number at iteration {runner.iter + 1}. Earlier checkpoints "
                "are kept. Lower optim_wrapper.optimizer.lr and start again, or --resume."
            )


def _fused(optimizer: dict) -> dict:
    """Unfused, Adam takes a fifth of a small batch's step on the CPU."""
    can_fuse = optimizer["type"] in ("Adam", "AdamW") and "foreach" not in optimizer
    return {"fused": True, **optimizer} if can_fuse and torch.__version__ >= "2.4" else optimizer


def _keep_freed_memory() -> None:
    """glibc returns each large tensor to the system, and a CPU step then faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for setting in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, 2**30)

"""mmengine's Runner, made safe for checkpoints and fast on the CPU."""

import copy
import os
import uuid
from pathlib import Path
from typing import Any

import mmengine.runner
from mmengine.config import Config
from mmengine.dist import is_distributed, is_main_process, master_only
from mmengine.hooks import CheckpointHook, Hook
from mmengine.logging import MMLogger
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.optim import OptimWrapper
from torch import nn

from mmmetallo.compat.checkpoints import last_checkpoint
from mmmetallo.compat.devices import choose_device
from mmmetallo.errors import InputError
from mmmetallo.files import PARTIAL, atomic_path
from mmmetallo.registry import RUNNERS
from mmmetallo.training.fitting import fit_to_data
from mmmetallo.training.runner.checkpoints import WholeCheckpointHook, refuse_earlier_run
from mmmetallo.training.runner.divergence import DivergenceHook
from mmmetallo.training.runner.head_size import HeadSizeHook
from mmmetallo.training.runner.optimiser import ADAMS, CAN_FUSE, fused, step_in_few_groups
from mmmetallo.training.runner.precision import (
    compute_losses_in_float32,
    lay_out,
    mixed_precision_wrapper,
)
from mmmetallo.training.runner.processes import join_on_cpu, keep_freed_memory


@RUNNERS.register_module()
class Runner(mmengine.runner.Runner):
    """Takes the classes from the data, and reads two more top-level settings of a config.

    `mixed_precision = True` trains in half precision where the device is faster at it, and
    `channels_last = True` stores the convolutions in the layout that CPUs and GPUs prefer.
    """

    _resume: bool
    _load_from: str | None

    @classmethod
    def from_cfg(cls, cfg: Any) -> Any:
        cfg = copy.deepcopy(cfg if isinstance(cfg, Config) else Config(cfg))
        fit_to_data(cfg)
        return super().from_cfg(cfg)

    def setup_env(self, env_cfg: dict) -> None:
        if choose_device() == "cpu" and not is_distributed():
            join_on_cpu(self.launcher)
        super().setup_env(env_cfg)
        keep_freed_memory()

    def build_model(self, model: Any) -> nn.Module:
        built = lay_out(super().build_model(model), self.cfg)
        if self.cfg.get("mixed_precision"):
            compute_losses_in_float32(built)
        return built

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if self.distributed and choose_device() == "cpu" and model_wrapper_cfg is None:
            unused = self.cfg.get("find_unused_parameters", False)
            return MMDistributedDataParallel(
                revert_sync_batchnorm(model), broadcast_buffers=False, find_unused_parameters=unused
            )
        return super().wrap_model(model_wrapper_cfg, model)

    def build_optim_wrapper(self, optim_wrapper: Any) -> OptimWrapper:
        optimizer = optim_wrapper.get("optimizer") if isinstance(optim_wrapper, dict) else None
        if not isinstance(optimizer, dict):
            return super().build_optim_wrapper(optim_wrapper)
        optim_wrapper = {**optim_wrapper, "optimizer": fused(optimizer)}
        if self.cfg.get("mixed_precision"):
            optim_wrapper["type"] = mixed_precision_wrapper()
        built = super().build_optim_wrapper(optim_wrapper)
        if optimizer["type"] in ADAMS:
            step_in_few_groups(built.optimizer)
        return built

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        # Windows' default encoding cannot hold every class name. This handler never rotates.
        kwargs.setdefault("file_handler_cfg", {"type": "RotatingFileHandler", "encoding": "utf-8"})
        return super().build_logger(*args, **kwargs)

    def build_visualizer(self, visualizer: Any = None) -> Any:
        if isinstance(visualizer, dict):  # mmengine would reuse an earlier run's of the same name
            visualizer = {**visualizer, "name": uuid.uuid4().hex}
        return super().build_visualizer(visualizer)

    def register_hooks(self, *args: Any, **kwargs: Any) -> None:
        super().register_hooks(*args, **kwargs)
        self.register_hook(DivergenceHook())
        self.register_hook(HeadSizeHook())

    def register_hook(self, hook: Hook | dict, priority: Any = None) -> None:
        if isinstance(hook, dict) and hook.get("type") in ("CheckpointHook", CheckpointHook):
            hook = {**hook, "type": WholeCheckpointHook}
        super().register_hook(hook, priority)

    def train(self) -> nn.Module:
        if not self._resume:
            refuse_earlier_run(self.work_dir)
        if self._resume and not self._load_from:
            last = last_checkpoint(Path(self.work_dir))
            self._resume, self._load_from = (True, str(last)) if last else (False, None)
        if is_main_process():
            for unfinished in list(Path(self.work_dir).glob(f"{PARTIAL}*")):  # of a killed run
                unfinished.unlink()
        return super().train()

    @master_only
    def dump_config(self) -> None:
        """A resumed run's config is its own input, so a failure must not leave it empty."""
        name = Path(self.cfg.filename or f"{self.timestamp}.py").name
        with atomic_path(Path(self.work_dir, name)) as partial:
            self.cfg.dump(partial)

    def load_checkpoint(self, *args: Any, **kwargs: Any) -> dict:
        checkpoint = super().load_checkpoint(*args, **kwargs)
        checkpoint.get("meta", {}).pop("config", None)  # resuming would run it as Python
        if not CAN_FUSE:  # the run may have begun on a later torch
            for group in checkpoint.get("optimizer", {}).get("param_groups", []):
                group["fused"] = None
        return checkpoint

    @master_only
    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        with atomic_path(Path(out_dir, filename)) as partial:
            super().save_checkpoint(out_dir, partial.name, *args, **kwargs)
            with partial.open("ab") as file:
                os.fsync(file.fileno())  # on the disk before an older one is deleted

    def _init_model_weights(self) -> None:
        if self._resume:
            return  # all would be overwritten, so do not ask for the network
        try:
            super()._init_model_weights()
        except OSError as error:
            raise InputError(
                f"The pretrained weights cannot be reached ({error}).\n"
                "Give a local file:      --cfg-options model.backbone.init_cfg.checkpoint=FILE\n"
                "or start from scratch:  --cfg-options model.backbone.init_cfg=None"
            ) from error

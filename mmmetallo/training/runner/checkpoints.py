"""Saving checkpoints so that a run can be killed at any moment."""

from pathlib import Path
from typing import Any

from mmengine.dist import is_main_process
from mmengine.hooks import CheckpointHook

from mmmetallo.compat.checkpoints import POINTER, last_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.files import write_text


def refuse_earlier_run(work_dir: str) -> None:
    if last_checkpoint(Path(work_dir)):
        raise InputError(
            f"{work_dir} holds an earlier run. Add --resume, or give another --work-dir."
        )


class WholeCheckpointHook(CheckpointHook):
    """Saves, then points to the new checkpoint, then deletes the oldest.

    mmengine's hook deletes first, and rewrites its pointer in place in the system's encoding.
    """

    def _save_checkpoint_with_step(self, runner: Any, step: int, meta: dict) -> None:
        outdated: set[int] = set()
        if self.max_keep_ckpts > 0 and step not in self.keep_ckpt_ids:
            outdated = set(self.keep_ckpt_ids)
            self.keep_ckpt_ids.append(step)  # a deque, which drops the oldest
            outdated -= set(self.keep_ckpt_ids)
            runner.message_hub.update_info("keep_ckpt_ids", list(self.keep_ckpt_ids))
        name = self.filename_tmpl.format(step)
        self.last_ckpt = str(Path(self.out_dir, name))
        runner.message_hub.update_info("last_ckpt", self.last_ckpt)
        runner.save_checkpoint(
            self.out_dir,
            name,
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
            by_epoch=self.by_epoch,
            **self.args,
        )
        if is_main_process():
            write_text(Path(runner.work_dir, POINTER), self.last_ckpt)
            for old in outdated:
                Path(self.out_dir, self.filename_tmpl.format(old)).unlink(missing_ok=True)

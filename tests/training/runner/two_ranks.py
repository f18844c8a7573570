"""Run by torchrun from test_tools.py: scores a checkpoint, then trains with rank 1 unlabelled."""

import json
import sys

import torch
from mmengine.config import Config
from mmengine.dist import get_rank
from mmengine.hooks import Hook

from mmmetallo.training import launch
from mmmetallo.training.runner import Runner


class EmptySecondRank(Hook):
    def before_train_iter(self, runner, batch_idx, data_batch):
        for sample in data_batch["data_samples"] if get_rank() == 1 else []:
            if "gt_instances" in sample:
                sample.gt_instances = sample.gt_instances[:0]
            else:
                sample.gt_sem_seg.data[:] = 0


for folder, arguments in json.loads(sys.argv[1]).items():
    scores = launch.test([*arguments, "--work-dir", folder, "--launcher", "pytorch"])
    if get_rank() == 0:
        torch.save(scores, f"{folder}/scores.pt")
    cfg = Config.fromfile(arguments[0])
    cfg.update(launcher="pytorch", work_dir=f"{folder}/train")
    runner = Runner.from_cfg(cfg)
    runner.register_hook(EmptySecondRank())
    trained = {name: value.detach() for name, value in runner.train().named_parameters()}
    torch.save(trained, f"{folder}/rank{get_rank()}.pt")

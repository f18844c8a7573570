"""Inference speed, with the models taking turns so that a busy moment slows them alike."""

import copy
import itertools
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mmmetallo.compat.devices import choose_device
from mmmetallo.training.benchmark.settings import blaming
from mmmetallo.training.benchmark.testing import restore
from mmmetallo.training.runner import Runner

IMAGES = 3
SECONDS = 1.0  # for each model, in whole rounds over the images


@torch.no_grad()
def time_models(weights: dict[str, Path], loader_cfg: dict) -> dict[str, float]:
    """Seconds from a decoded image to its prediction: each image's median, averaged."""
    loader = Runner.build_dataloader({**loader_cfg, "batch_size": 1}, seed=0)
    images = list(itertools.islice(loader, IMAGES))
    models = {}
    for name, path in weights.items():
        with blaming(path):
            models[name] = restore(path)[0]
        for image in images:
            seconds_for(models[name], image)  # each new size is slow at first
    rounds: dict[str, list[list[float]]] = defaultdict(list)
    while due := [name for name in models if not rounds[name] or np.sum(rounds[name]) < SECONDS]:
        for name in due:
            rounds[name].append([seconds_for(models[name], image) for image in images])
    return {name: float(np.median(times, axis=0).mean()) for name, times in rounds.items()}


def seconds_for(model: Any, image: dict) -> float:
    image = copy.deepcopy(image)
    began = time.perf_counter()
    model.test_step(image)
    if choose_device() == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - began

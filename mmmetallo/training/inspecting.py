"""What tools/browse_dataset.py and tools/get_flops.py do: looking at a config before it trains."""

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.registry import DATASETS, init_default_scope
from mmengine.runner import set_random_seed

from mmmetallo.errors import InputError
from mmmetallo.imaging import write_image
from mmmetallo.recipes import recipe_of
from mmmetallo.trained.loading import build_model
from mmmetallo.training.fitting import fit_to_data
from mmmetallo.training.flops import count_flops
from mmmetallo.training.launch import config_parser, load_config


def browse_dataset(argv: Sequence[str] | None = None) -> None:
    parser = config_parser("Draw samples as the network gets them, each beside its labels.")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the pictures")
    parser.add_argument("--split", choices=["train", "val", "test"], default="train")
    parser.add_argument("--count", type=int, default=16)
    args = parser.parse_args(argv)
    cfg = load_config(args)
    if not (loader := cfg.get(f"{args.split}_dataloader")):
        raise InputError(f"{args.config} has no {args.split}_dataloader.")
    fit_to_data(cfg)
    init_default_scope(cfg.default_scope)
    set_random_seed(0)
    dataset, recipe = DATASETS.build(loader.dataset), recipe_of(cfg.model)
    order = islice(cycle(np.random.permutation(len(dataset)).tolist()), max(args.count, 0))
    for number, index in enumerate(order, 1):
        packed = dataset[index]
        image = np.ascontiguousarray(packed["inputs"].flip(0).permute(1, 2, 0).byte())
        drawn = recipe.draw_targets(image, packed["data_samples"])
        name = f"sample-{number}-{Path(packed['data_samples'].img_path).stem}.png"
        write_image(args.out / name, np.hstack([image, drawn]))
    print(f"The pictures are in {args.out}")


def get_flops(argv: Sequence[str] | None = None) -> float:
    parser = config_parser("Count a model's parameters, and its multiply-adds for one image.")
    parser.add_argument("--shape", type=int, nargs=2, default=(512, 512), metavar=("H", "W"))
    args = parser.parse_args(argv)
    cfg, size = load_config(args), tuple(args.shape)
    if min(size) < 1:
        raise InputError("--shape needs a height and a width above 0.")
    fit_to_data(cfg)
    init_default_scope(cfg.default_scope)
    model: Any = build_model(cfg.model)
    sample = recipe_of(cfg.model).blank_sample(size)
    flops = count_flops(model, {"inputs": [torch.zeros(3, *size)], "data_samples": [sample]})
    print(f"Parameters: {sum(weights.numel() for weights in model.parameters()) / 1e6:.2f} M")
    print(f"FLOPs: {flops / 1e9:.2f} G multiply-adds for {size[1]}x{size[0]} pixels")
    return flops

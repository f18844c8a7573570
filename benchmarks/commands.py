"""Every command but `analyze` and `train` as a whole process, and the loading of training data."""

import os
import tempfile
from functools import partial
from pathlib import Path

from timing import Options, best_seconds, duration, process_usage, row

from mmmetallo.synth import write_dataset

FEW, MANY, LARGE = (3, 256), (100, 256), (3, 2048)  # images, side
LOADERS = {
    "the paper's MAUNet": ("maunet/maunet_spmid.py", "spmid"),
    "the tuned MAUNet": ("maunet/maunet_r18_carbides.py", "spmid"),
    "the paper's SASAPD": ("sasapd/sasapd_x101_mpmid.py", "mpmid"),
}


def command_lines(data: Path, out: Path, count: int, side: int) -> dict[str, list]:
    """What follows each command's name. The first makes the data of the others."""
    splits = [data / split for split in ("train", "val", "test")]
    return {
        "synth": ["spmid", data, "--count", count, "--size", side],
        "check": [data],
        "convert": [data, "--to", "coco", "--out", out / "coco"],
        "measure": [*(split / "masks" for split in splits), "--out", out / "measured"],
        "preprocess": [*(split / "images" for split in splits), "--out", out / "preprocessed"],
        "evaluate": ["threshold", data, "--split", "all"],
    }


def commands(options: Options) -> None:
    mmmetallo = partial(process_usage, "-m", "mmmetallo")
    for count, side in [(3, 64)] if options.small else [FEW, MANY, LARGE]:
        with tempfile.TemporaryDirectory() as scratch:
            lines = command_lines(Path(scratch, "data"), Path(scratch), count, side)
            for name, line in lines.items():
                row(f"`{name}`, {count} images of {side} px", mmmetallo(name, *line))
    row("`doctor`", mmmetallo("doctor"))
    if options.run:
        with tempfile.TemporaryDirectory() as scratch:
            row("`export`", mmmetallo("export", options.run, "--out", Path(scratch, "model.onnx")))


def loading(options: Options) -> None:
    from mmengine import Config, init_default_scope
    from mmengine.registry import DATASETS

    from mmmetallo.compat import configs_dir

    for side in [64] if options.small else [256, 1024]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["MMMETALLO_CACHE"] = scratch
            for kind in ("spmid", "mpmid"):
                write_dataset(kind, Path(scratch, kind), 5, side)
            for name, (config, kind) in LOADERS.items():
                cfg = Config.fromfile(configs_dir() / config)
                init_default_scope(cfg.default_scope)
                source = cfg.train_dataloader.dataset
                source.update(data_root=str(Path(scratch, kind)), declaration=None)
                dataset = DATASETS.build(source)
                first, later = (best_seconds(partial(list, dataset), budget) for budget in (0, 0.3))
                times = (duration(seconds / len(dataset)) for seconds in (later, first))
                row(f"Loading a {side} px image to train {name}", "{}; at first {}".format(*times))

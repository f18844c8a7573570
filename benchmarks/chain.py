"""Whether preprocessing helps MAUNet on real carbides, clean and with 5 % impulse noise.

MMMETALLO_DATA=FOLDER python benchmarks/chain.py

Trains on five images and scores two.
"""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmmetallo.compat import configs_dir
from mmmetallo.imaging import write_image
from mmmetallo.labels import read_labelled, split_samples
from mmmetallo.training.runner import Runner

STEPS = 200
CHAINS = {
    "none": [],
    "PRPCA": ["PRPCA"],
    "the paper's": ["Grey", "PRPCA", "ButterworthSharpen", "Sauvola", "Morphology"],
}
DECLARATION = "classes: [carbide]\nignore_margin: 32\nval: [800C-85H-Q-1, 970C-5M-Q-5]\n"


def write_set(folder: Path, noise: float) -> None:
    source = Path(os.environ["MMMETALLO_DATA"], "carbides")
    labelled = read_labelled(source, configs_dir() / "declarations/carbides.yaml")
    rng = np.random.default_rng(0)
    for sample in split_samples(labelled)["train"]:
        image, name = sample.read_image().copy(), sample.field.path.name
        hit = rng.random(image.shape) < noise
        image[hit] = rng.choice([0, 255], hit.sum())
        write_image(folder / "images" / name, image)
        shutil.copyfile(sample.labels.path, folder / "images" / name.replace(".png", "_mask.png"))
    (folder / "labels.yaml").write_text(DECLARATION)


def score(chain: list[str], train_on: Path, test_on: list[Path]) -> list[float]:
    work = Path(tempfile.mkdtemp(dir=train_on.parent))
    cfg = Config.fromfile(configs_dir() / "maunet/maunet_r18_carbides.py")
    cfg.update(work_dir=str(work), log_level="ERROR", val_cfg=None)
    cfg.val_dataloader = cfg.val_evaluator = None
    cfg.train_cfg.max_iters = STEPS
    for dataset in (cfg.train_dataloader.dataset, cfg.test_dataloader.dataset):
        dataset.update(data_root=str(train_on), declaration=None)
        load, *rest = (step for step in dataset.pipeline if "PRPCA" not in step["type"])
        dataset.pipeline = [load, *({"type": f"mmmetallo.{stage}"} for stage in chain), *rest]
    Runner.from_cfg(cfg).train()
    cfg.load_from = str(work / f"iter_{STEPS}.pth")
    scores = []
    for folder in test_on:
        cfg.test_dataloader.dataset.data_root = str(folder)
        scores.append(Runner.from_cfg(cfg).test()["seg/IoU"])
    return scores


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        clean, noisy = Path(scratch, "clean"), Path(scratch, "noisy")
        write_set(clean, noise=0)
        write_set(noisy, noise=0.05)
        print("| Chain | Clean | Trained clean, tested noisy | Noisy |\n|---|---|---|---|")
        for name, chain in CHAINS.items():
            ious = score(chain, clean, [clean, noisy]) + score(chain, noisy, [noisy])
            print(f"| {name} |", " | ".join(f"{iou:.3f}" for iou in ious), "|", flush=True)

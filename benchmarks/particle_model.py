"""Cross-validate the particle model's last stage: each powder image is left out in turn.

    MMMETALLO_DATA=FOLDER python benchmarks/particle_model.py work_dirs/powder_folds

The earlier stages must be in work_dirs; configs/_making/README.md has their commands.
Folds that are already in the folder are only scored.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from mmmetallo.compat import configs_dir
from mmmetallo.inference import load_model
from mmmetallo.labels import Sample, read_labelled
from mmmetallo.measure.particles import measure_objects
from mmmetallo.measure.summary import weighted_percentiles
from mmmetallo.tasks import Instances

DATA = Path(os.environ["MMMETALLO_DATA"])
RIM = 4


def train(run: Path, held_out: str) -> None:
    powder = "train_dataloader.dataset.datasets.0"
    command = [sys.executable, configs_dir().parent / "tools/train.py"]
    command += [configs_dir() / "_making/particles_real.py", "--data-root", DATA]
    command += ["--work-dir", run, "--cfg-options", f"{powder}.times=667"]
    command += [f"{powder}.dataset.split=train", f"{powder}.dataset.test=[{held_out}]"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def medians(ids: np.ndarray) -> np.ndarray:
    """D50 by number and by volume. Drawn outlines stop short of the border that cuts them."""
    objects = measure_objects(ids[RIM:-RIM, RIM:-RIM], None)
    sizes, weights = objects["diameter_px"], objects["weight"]
    return np.ravel([weighted_percentiles(sizes, weights * sizes**n, [50]) for n in (0, 3)])


def row(run: str | Path, sample: Sample) -> str:
    model = load_model(run)
    found = model.predict(sample.read_image())
    jaccard = Instances.score([found.match(sample, model.card)], model.card)["Jaccard"]
    true, _ = sample.read_objects()
    by_number, by_volume = medians(found.ids) / medians(true) - 1
    counts = f"{found.ids.max()} of {true.max()}"
    errors = f"{by_number:+.1%} | {by_volume:+.1%}"
    return f"| {sample.field.path.stem} | {jaccard:.3f} | {counts} | {errors} |"


if __name__ == "__main__":
    samples = read_labelled(DATA / "powder", configs_dir() / "declarations/powder.yaml").samples
    print(
        "| Left out | Object Jaccard | Count | D50 by number | D50 by volume |\n" + "|---" * 5 + "|"
    )
    for sample in samples:
        run = Path(sys.argv[1], sample.field.path.stem)
        if not run.exists():
            train(run, sample.field.path.stem)
        print(row(run, sample), flush=True)
    print("| With generated images alone: |")
    for sample in samples:
        print(row("work_dirs/particles_generated", sample), flush=True)

"""Cross-validate the shipped model's recipe: each real image is scored by a run that never saw it.

    MMMETALLO_DATA=FOLDER python benchmarks/carbide_model.py work_dirs/folds

The first stage must be in work_dirs; configs/_making/README.md has its commands.
Folds that are already in that folder are only scored.
"""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.compat import configs_dir
from mmmetallo.deploy import export
from mmmetallo.inference import Model, load_model
from mmmetallo.labels import read_labelled, split_samples
from mmmetallo.synth import generate_carbides

DATA = Path(os.environ["MMMETALLO_DATA"], "carbides")
FOLDS = [
    ["800C-85H-Q-6", "800C-8H-Q-4", "970C-5M-Q-4"],
    ["800C-24H-Q-2", "800C-85H-Q-1", "970C-5M-Q-1", "970C-5M-Q-5"],
    ["800C-24H-Q-6", "800C-85H-Q-3", "970C-5M-Q-3"],
]
RNG = np.random.default_rng(0)
CHANGES = {
    "as taken": lambda x: x,
    "0.6 times the magnification": lambda x: cv2.resize(x, None, None, 0.6, 0.6, cv2.INTER_AREA),
    "3 times the magnification": lambda x: cv2.resize(x, None, None, 3, 3, cv2.INTER_CUBIC),
    "6 times the magnification": lambda x: cv2.resize(x, None, None, 6, 6, cv2.INTER_CUBIC),
    "noise, sigma 15": lambda x: x + RNG.normal(0, 15, x.shape),
    "blur, sigma 1.5 px": lambda x: cv2.GaussianBlur(x, (0, 0), 1.5),
    "light from 60 to 120 %": lambda x: x * np.linspace(0.6, 1.2, x.shape[1]),
    "dark particles": lambda x: 255 - x,
    "upside down": lambda x: x[::-1],
    "5 % salt and pepper": lambda x: (
        x + RNG.choice([0, -255, 255], x.shape, p=[0.95, 0.025, 0.025])
    ),
}


def train(run: Path, held_out: list[str]) -> dict:
    declaration = run.with_suffix(".yaml")
    declaration.parent.mkdir(parents=True, exist_ok=True)
    declaration.write_text(f"classes: [carbide]\nignore_margin: 32\nval: {held_out}\n")
    splits = split_samples(read_labelled(DATA, declaration))
    if not (run / "model.onnx").exists():
        real = "train_dataloader.dataset.datasets.0.dataset"
        command = [sys.executable, configs_dir().parent / "tools/train.py"]
        command += [configs_dir() / "_making/carbides_real.py", "--data-root", DATA]
        command += ["--work-dir", run, "--cfg-options"]
        command += [f"{real}.declaration={declaration}", f"{real}.split=train"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        export(run, run / "model.onnx", images=[s.field.path for s in splits["train"]], half=True)
    return splits


def counts(found: np.ndarray, labels: np.ndarray) -> tuple[int, int, float, int]:
    """Pixels in both and in either, then the found and the labelled area."""
    cover = cv2.resize(found.astype(np.float32), labels.shape[::-1], None, 0, 0, cv2.INTER_AREA)
    cover, true = cover * (labels != 255), labels == 1
    return (true & (cover >= 0.5)).sum(), (true | (cover >= 0.5)).sum(), cover.sum(), true.sum()


def row(name: str, fields: list, as_taken: list | None) -> str:
    shared, union, found, true = np.array(fields).T
    error = found / true - 1
    ious = f"{shared.sum() / union.sum():.3f} | {np.mean(shared / union):.3f}"
    change = found / np.array(as_taken or fields)[:, 2] - 1
    changes = f"{change.mean():+.1%} | {abs(change).max():.1%}"
    return f"| {name} | {ious} | {abs(error).mean():.1%} | {error.mean():+.1%} | {changes} |"


def generated_rows(model: Model, count: int = 200) -> None:
    """Of seeds that took no part in training."""
    for name, carbide_free in (("Without carbides", 1), ("With carbides", 0)):
        rngs = (np.random.default_rng([31, seed]) for seed in range(count))
        pairs = [generate_carbides(rng, 256, carbide_free) for rng in rngs]
        found = [model.predict(image) for image, _ in pairs]
        errors = np.array(
            [f.mask.mean() - t.mean() for f, (_, t) in zip(found, pairs, strict=True)]
        )
        is_doubted = np.array([bool(each.unfamiliar) for each in found])
        is_off = abs(errors) > (0.003 if carbide_free else 0.02)
        passed = ", ".join(f"{error:+.1%}" for error in errors[is_off & ~is_doubted])
        print(f"{name}: {is_off.sum()} of {count} are off, {is_doubted.sum()} unfamiliar.", end=" ")
        print(f"Off but not unfamiliar: {passed}")


if __name__ == "__main__":
    results, alarms = defaultdict(list), defaultdict(int)
    for number, held_out in enumerate(FOLDS, 1):
        run = Path(sys.argv[1], f"fold{number}")
        samples, model = train(run, held_out)["val"], load_model(run)
        for sample in samples:
            image, labels = sample.read_image(), sample.read_mask()
            for name, change in CHANGES.items():
                found = model.predict(change(image).clip(0, 255).astype(np.uint8))
                mask = found.mask[::-1] if name == "upside down" else found.mask
                results[name].append(counts(mask, labels))
                alarms[name] += bool(found.unfamiliar)
            results[f"fold {number}"].append(results["as taken"][-1])
            results[sample.field.path.stem].append(results["as taken"][-1])
            results["Otsu"].append(counts(cv2.threshold(image, 0, 1, cv2.THRESH_OTSU)[1], labels))
    print("| | Pooled IoU | Mean IoU | Area error | Bias | Change | Largest change | Unfamiliar |")
    print("|---" * 8 + "|")
    for name in [*CHANGES, *sorted(results.keys() - CHANGES.keys())]:
        as_taken = results["as taken"] if name in CHANGES else None
        print(row(name, results[name], as_taken), alarms.get(name, ""), "|")
    generated_rows(load_model("carbides"))

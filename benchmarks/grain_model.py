"""The figures of docs/lab/grain-size.md.

    MMMETALLO_DATA=FOLDER python benchmarks/grain_model.py [MODEL] [--split val]

Choose by `--split val`. The test fields are for the final figures only.
"""

import argparse
import os
from pathlib import Path

import cv2
import numpy as np

from mmmetallo import analyze
from mmmetallo.compat import configs_dir
from mmmetallo.imaging import find_images, read_image
from mmmetallo.imaging.tiling import rescale
from mmmetallo.inference import load_model
from mmmetallo.labels import read_labelled, split_samples
from mmmetallo.measure.grains import count_grains
from mmmetallo.measure.particles import measure_objects
from mmmetallo.measure.stereology import planimetric_grain_size
from mmmetallo.sampling import evenly
from mmmetallo.synth import generate_grains
from mmmetallo.tasks.instances.scores import match_objects, score_objects

DATA = Path(os.environ["MMMETALLO_DATA"])
CHANGES = {
    "as taken": lambda x: x,
    "grains 15 px across": lambda x: rescale(x, 0.17),
    "grains 400 px across": lambda x: rescale(x, 4.4),
    "grey and inverted": lambda x: 255 - cv2.cvtColor(x, cv2.COLOR_RGB2GRAY),
    "a third of the contrast": lambda x: 100 + x // 3,
}
OTHER_STRUCTURES = ["carbides/images", "uhcs/images", "cast_iron_unetched", "superalloy/test"]
OTHER_STRUCTURES += ["oxide/val/images", "cast_iron", "ferrite_pearlite", "powder/images"]


def grain_size(ids: np.ndarray) -> float:
    """For pixels of 1 µm: only differences are shown."""
    objects = measure_objects(ids, None)
    grains = count_grains(objects | {"counted": objects["area_px"] > 0}, objects["area_px"])
    return planimetric_grain_size(1e6 * grains.number / max(grains.area_px, 1))


def score(name: str, model, pairs: list[tuple[np.ndarray, np.ndarray]]) -> None:
    matches, errors = [], []
    for image, true in pairs:
        found = model.predict(image)
        ids = cv2.resize(found.ids, true.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        matches.append(match_objects(ids, found.classes, true, np.zeros(true.max(), int), 1))
        if not found.unfamiliar:  # a report leaves the others out
            errors.append(grain_size(ids) - grain_size(true))
    jaccard = score_objects(matches, ["grain"])["Jaccard_by_image"]
    off = np.abs(errors)
    figures = f"{off.mean():.2f} | {off.max():.2f} | {np.mean(errors):+.2f}" if errors else "| |"
    doubted = f"{len(pairs) - len(errors)} of {len(pairs)}"
    print(f"| {name} | {jaccard:.3f} | {figures} | {doubted} |", flush=True)


def labelled(name: str, split: str) -> list[tuple[np.ndarray, np.ndarray]]:
    folder = read_labelled(DATA / name, configs_dir() / "declarations" / f"{name}.yaml")
    return [(each.read_image(), each.read_objects()[0]) for each in split_samples(folder)[split]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="grains")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    args = parser.parse_args()
    model = load_model(args.model)

    print(
        "| Images | Object Jaccard | Error of G | Worst | Bias | Unfamiliar |\n" + "|---" * 6 + "|"
    )
    steel = labelled("grains_316l", args.split)
    for name, change in CHANGES.items():
        score(f"316L, {name}", model, [(change(image), ids) for image, ids in steel])
    score("Colour crops", model, labelled("grains_tbm", "val"))
    generated = (generate_grains(np.random.default_rng([99, seed]), 480) for seed in range(40))
    score("Generated", model, [(image, ids) for image, ids in generated if ids.any()])

    etched = DATA / "grains_etched"
    fields = analyze(etched, model=args.model, pixel_size=etched / "pixel_size.csv").fields
    print("\n| Steel and magnification | G of each field |\n|---|---|")
    for specimen in dict.fromkeys(fields["specimen"]):
        own = fields["grain_size_planimetric"][fields["specimen"] == specimen]
        print(f"| {specimen} | {', '.join(f'{each:.2f}' for each in own)} |")

    print("\n| Other structures | Unfamiliar |\n|---|---|")
    for name in OTHER_STRUCTURES:
        paths = evenly(find_images([DATA / name]), 6)
        doubts = [model.predict(read_image(path)).unfamiliar for path in paths]
        print(f"| {name} | {sum(map(bool, doubts))} of {len(doubts)} |")

"""The quick model beside the random forest of ilastik and Weka, both taught by simulated strokes.

Prints the figures of docs/lab/phases.md. It needs MMMETALLO_DATA.
"""

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from mmmetallo.imaging import to_grey
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.inference.quick import Features, fit
from mmmetallo.labels import read_labelled
from mmmetallo.sampling import evenly
from mmmetallo.synth.strokes import classes_shown, paint
from mmmetallo.tasks.masks.scores import confusion_matrix, score_masks

DECLARATIONS = Path(__file__).resolve().parents[1] / "configs" / "declarations"
IMAGES = 4

Taught = list[tuple[np.ndarray, np.ndarray]]  # images and their strokes
Predict = Callable[[np.ndarray], np.ndarray]


def teach_quick(taught: Taught) -> Predict:
    examples = [Features(image).examples(strokes) for image, strokes in taught]
    classes = max(each.painted.labels.max() for each in examples)
    model = fit(examples, [f"class {index}" for index in range(classes)])
    return lambda image: model.predict(image).mask


def teach_forest(taught: Taught, is_full: bool) -> Predict:
    """A small forest has 50 trees of depth 10. A full one has scikit-learn's 100, of any depth."""
    filters = partial(multiscale_basic_features, sigma_min=1, sigma_max=16)
    vectors = [filters(to_grey(image))[strokes != IGNORED] for image, strokes in taught]
    labels = [strokes[strokes != IGNORED] for _, strokes in taught]
    forest = RandomForestClassifier(random_state=0)
    if not is_full:
        forest.set_params(n_estimators=50, max_depth=10)
    forest.fit(np.vstack(vectors), np.concatenate(labels))

    def predict(image: np.ndarray) -> np.ndarray:
        stack = filters(to_grey(image))
        return forest.predict(stack.reshape(-1, stack.shape[2])).reshape(stack.shape[:2])

    return predict


def draw_strokes(masks: list[np.ndarray], seed: int) -> dict[int, np.ndarray]:
    """Strokes on a few of the masks, which between them show every class."""
    rng, shown = np.random.default_rng(seed), [set(classes_shown(mask)) for mask in masks]
    while True:
        chosen = rng.choice(len(masks), IMAGES, replace=False).tolist()
        if set().union(*(shown[index] for index in chosen)) == set().union(*shown):
            return {index: paint(masks[index], rng) for index in chosen}


def trial(teach: Callable, images: list, masks: list, strokes: dict[int, np.ndarray]) -> tuple:
    """On the unpainted images: mIoU, the worst error of a pooled area fraction, s a megapixel."""
    predict = teach([(images[index], own) for index, own in strokes.items()])
    others = [index for index in range(len(images)) if index not in strokes]
    started = time.process_time()
    found = [predict(images[index]) for index in others]
    seconds = (time.process_time() - started) / sum(mask.size for mask in found) * 1e6
    classes = 1 + max(max(classes_shown(mask)) for mask in masks)
    counts = sum(
        map(partial(confusion_matrix, num_classes=classes), found, (masks[i] for i in others))
    )
    error = abs(counts.sum(axis=0) - counts.sum(axis=1)).max() / counts.sum()
    return score_masks([counts], list(map(str, range(classes))))["mIoU"], error, seconds


def update_seconds(images: list, masks: list) -> float:
    """From a new stroke on a 1-megapixel field, with four others painted, to its new mask."""
    strokes = draw_strokes(masks, 0)
    examples = [Features(images[index]).examples(own) for index, own in strokes.items()]
    image, mask = (np.tile(each[0], (3, 3))[:1000, :1000] for each in (images, masks))
    features, own = Features(image), paint(mask, np.random.default_rng(0))
    features.examples(own)
    started = time.process_time()
    fit([*examples, features.examples(own)], ["a", "b", "c"]).guess(features)
    return time.process_time() - started


def fractions(images: list, masks: list) -> list[float]:
    """Of class 1: as labelled, with ten times the strokes on it, and with that on the others."""
    strokes, rng = draw_strokes(masks, 0), np.random.default_rng(1)
    more = {i: np.min([paint(masks[i], rng) for _ in range(9)], axis=0) for i in strokes}
    others = evenly([index for index in range(len(images)) if index not in strokes], 4)
    results = [[masks[index] for index in others]]
    for compare in (np.equal, np.not_equal):
        added = {i: np.where(compare(more[i], 1), more[i], np.uint8(IGNORED)) for i in strokes}
        predict = teach_quick([(images[i], np.minimum(strokes[i], added[i])) for i in strokes])
        results.append([predict(images[index]) for index in others])
    scored = np.array(results[0]) != IGNORED
    return [np.mean(np.array(found)[scored] == 1) for found in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["uhcs", "superalloy", "carbides"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--full-forest", action="store_true", help="100 trees of any depth")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    models = {"quick": teach_quick, "forest": partial(teach_forest, is_full=args.full_forest)}
    print("| Set | Model | mIoU | Area error | CPU s a megapixel |\n" + "|---" * 5 + "|")
    for name in args.sets:
        folder = Path(os.environ["MMMETALLO_DATA"], name)
        samples = read_labelled(folder, DECLARATIONS / f"{name}.yaml").samples
        images, masks = [s.read_image() for s in samples], [s.read_mask() for s in samples]
        strokes = [draw_strokes(masks, seed) for seed in range(args.seeds)]
        for model, teach in models.items():
            iou, error, seconds = np.mean([trial(teach, images, masks, s) for s in strokes], axis=0)
            print(f"| {name} | {model} | {iou:.3f} | {error:.1%} | {seconds:.2f} |", flush=True)
        print(f"| {name} | quick, after a stroke | | | {update_seconds(images, masks):.2f} |")
        shares = ", ".join(f"{share:.1%}" for share in fractions(images, masks))
        print(f"| {name} | class 1: true, painted most, painted least | | {shares} | |")


if __name__ == "__main__":
    main()

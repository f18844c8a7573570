"""What a run leaves to look at: its curves, and predictions beside their labels."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from mmmetallo.files import atomic_path
from mmmetallo.imaging import write_image
from mmmetallo.imaging.draw import draw_boxes, draw_mask
from mmmetallo.inference import Prediction
from mmmetallo.labels import Sample
from mmmetallo.training.progress import History

CURVES = ("seg/mIoU", "seg/accuracy", "box/mAP", "box/AP50", "box/F1")
OVERLAYS = 4
LONGEST_SIDE = 1600


def draw_curves(history: History, path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    loss, scores = figure.subplots(1, 2, sharex=True)
    window = max(len(history.losses) // 50, 1)
    smooth = np.convolve(history.losses, np.ones(window) / window, mode="valid")
    loss.plot(np.arange(len(smooth)) + window, smooth)
    loss.set(title="Training loss", xlabel="step")
    steps, results = list(history.validations), list(history.validations.values())
    for key in (key for key in CURVES if results and key in results[0]):
        scores.plot(steps, [result[key] for result in results], "o-", label=key[4:])
        scores.legend()
    scores.set(title="Validation" if steps else "Not validated", xlabel="step", ylim=(0, 1))
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=110)


class Overlays:
    """Draws a few of the samples that it is shown: labels on the left, prediction on the right."""

    def __init__(self, samples: Sequence[Sample], folder: Path) -> None:
        spread = samples[:: max(len(samples) // OVERLAYS, 1)][:OVERLAYS]
        self.paths = {
            sample.name: folder / f"{number}-{sample.image_path.stem}.png"
            for number, sample in enumerate(spread, 1)
        }

    def __call__(self, sample: Sample, found: Prediction) -> None:
        if sample.name in self.paths:
            write_image(self.paths[sample.name], _side_by_side(sample, found))


def _side_by_side(sample: Sample, found: Prediction) -> np.ndarray:
    image = sample.read_image()
    if found.mask is not None:
        panels = [draw_mask(image, mask) for mask in (sample.read_mask(), found.mask)]
    else:
        sides = sample.read_boxes()[:2], (found.boxes, found.box_classes)
        panels = [draw_boxes(image, np.asarray(one), np.asarray(two)) for one, two in sides]
    gap = np.full_like(panels[0][:, :8], 255)
    pair, zoom = np.hstack([panels[0], gap, panels[1]]), min(LONGEST_SIDE / max(sample.size), 1)
    return cv2.resize(pair, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)

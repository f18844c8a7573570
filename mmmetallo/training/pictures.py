"""What a run leaves to look at: its curves, and predictions beside their labels."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from mmmetallo.files import atomic_path
from mmmetallo.imaging import write_image
from mmmetallo.imaging.draw import hatch
from mmmetallo.labels import Sample
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Result
from mmmetallo.training.progress_bar import History

OVERLAYS = 4
LONGEST_SIDE = 1600


def draw_curves(history: History, keys: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    loss, scores = figure.subplots(1, 2, sharex=True)
    window = max(len(history.losses) // 50, 1)
    smooth = np.convolve(history.losses, np.ones(window) / window, mode="valid")
    loss.plot(np.arange(len(smooth)) + window, smooth)
    loss.set(title="Training loss", xlabel="step")
    steps, results = list(history.validations), list(history.validations.values())
    for key in (key for key in keys if results and key in results[0]):
        scores.plot(steps, [result[key] for result in results], "o-", label=key.partition("/")[2])
        scores.legend()
    scores.set(title="Validation" if steps else "Not validated", xlabel="step", ylim=(0, 1))
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=110)


class Overlays:
    """Draws a few of the samples that it is shown: labels on the left, prediction on the right."""

    def __init__(self, samples: Sequence[Sample], folder: Path) -> None:
        spread = evenly(samples, OVERLAYS)
        self.paths = {
            sample.name: folder / f"{number}-{sample.field.path.stem}.png"
            for number, sample in enumerate(spread, 1)
        }

    def __call__(self, sample: Sample, found: Result) -> None:
        if sample.name in self.paths:
            write_image(self.paths[sample.name], _side_by_side(sample, found))


def _side_by_side(sample: Sample, found: Result) -> np.ndarray:
    image = sample.read_image()
    panels = [hatch(found.of_labels(sample).draw(image), sample.read_valid()), found.draw(image)]
    gap = np.full_like(panels[0][:, :8], 255)
    pair, zoom = np.hstack([panels[0], gap, panels[1]]), min(LONGEST_SIDE / max(sample.size), 1)
    return cv2.resize(pair, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)

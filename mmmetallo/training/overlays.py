"""A run's predictions beside their labels."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.imaging import write_image
from mmmetallo.imaging.draw import hatch
from mmmetallo.labels import Sample
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Result

OVERLAYS = 4
LONGEST_SIDE = 1600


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

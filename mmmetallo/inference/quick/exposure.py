"""The brightness, tint and contrast of a field, which say nothing of its phases.

They are taken at the edges. A plain mean would follow the area fractions, and so would shift
the very outlines from which those are measured.
"""

from typing import NamedTuple

import cv2
import numpy as np

from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import sample_of

LEAST_CONTRAST = 2  # grey levels
REACH = 4  # in units of contrast: further out, a speck of dust would swamp its surroundings


class Exposure(NamedTuple):
    level: np.ndarray  # red, green and blue, about midway between the phases
    contrast: float

    def undo(self, image: np.ndarray) -> np.ndarray:
        """Three float32 planes around 0, in units of contrast."""
        planes = np.ascontiguousarray(np.moveaxis(np.atleast_3d(image), 2, 0), np.float32)
        planes = planes - np.array(self.level, np.float32).reshape(3, 1, 1)
        planes /= self.contrast
        return planes.clip(-REACH, REACH, out=planes)


def exposure_of(image: np.ndarray, valid: np.ndarray | None = None) -> Exposure:
    sample = sample_of(specimen_view(image, valid)).astype(np.float32)
    smooth = cv2.GaussianBlur(sample, (0, 0), 1.5)
    energy = cv2.Sobel(smooth, -1, 1, 0) ** 2 + cv2.Sobel(smooth, -1, 0, 1) ** 2
    energy = np.atleast_3d(energy) @ np.ones(1 if image.ndim == 2 else 3, np.float32)
    # Spread to both sides of each edge, so that the contrast hardly depends on the focus.
    weights = cv2.GaussianBlur(energy * np.sqrt(energy), (0, 0), 3).ravel() + np.float64(1e-6)
    weights /= weights.sum()
    pixels = sample.reshape(len(weights), -1)
    level = weights @ pixels
    contrast = np.sqrt((weights @ (pixels - level) ** 2).mean())
    return Exposure(np.resize(level, 3), max(float(contrast), LEAST_CONTRAST))

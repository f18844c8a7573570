"""Whether the particles of an image are brighter or darker than its matrix."""

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.tiling import sample_of
from mmmetallo.inference.model import Particles
from mmmetallo.tasks.result import Polarity

OCTAVES = 4
CLEAR_CONVEXITY = 0.15
CLEAR_SKEW = 0.5


def settle_polarity(grey: np.ndarray, particles: Particles) -> Polarity:
    """The user's choice or, for "auto", the image's."""
    if particles == "auto":
        return "dark" if _has_dark_particles(sample_of(grey)) else "bright"
    if particles not in ("bright", "dark"):
        raise InputError(f"Particles cannot be {particles!r}. Choose auto, bright or dark.")
    return particles


def _has_dark_particles(grey: np.ndarray) -> bool:
    """By shape. Where that says nothing, as for stripes, by whether dark is clearly the rarer."""
    score = convexity(grey)
    if abs(score) > CLEAR_CONVEXITY:
        return score < 0
    centred = grey - grey.mean(dtype=np.float32)
    return bool((centred**2 * centred).mean() < -CLEAR_SKEW * centred.std() ** 3)


def convexity(grey: np.ndarray) -> float:
    """From -1 to 1: how far the strong edges curve around bright rather than dark.

    Particles are convex and their matrix is not, whatever share of the area they cover. This is
    the curvature of the isophotes, weighted by edge strength and summed over several scales.
    Inverting the image changes only its sign.
    """
    level: np.ndarray = grey.astype(np.float32) - 127.5
    signed, total = 0.0, 1e-9
    for _ in range(OCTAVES):
        level = cv2.pyrDown(level)
        dx, dy, dxx, dxy, dyy = (
            cv2.Sobel(level, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
        )
        bending = 2 * dx * dy * dxy - dxx * dy * dy - dyy * dx * dx
        bending *= dx * dx + dy * dy
        signed += float(bending.mean())
        total += float(abs(bending).mean())
    return signed / total

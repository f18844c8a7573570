"""What preparation and imaging add to a structure. Brightness runs from 0 to 1."""

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.textures import blur, clouds, log_uniform

REFERENCE_SIZE = 256  # numbers of defects are stated for a field this wide


def scratches(rng: Generator, size: int) -> np.ndarray:
    """Straight grooves, dark or lit, to be added to the image."""
    grooves = np.zeros((size, size), np.float32)
    for _ in range(rng.poisson(rng.choice([0, 1, 4]) * size / REFERENCE_SIZE)):
        centre, angle = rng.uniform(0, size, 2), rng.uniform(0, np.pi)
        reach = rng.uniform(0.2, 1) * size * np.array([np.cos(angle), np.sin(angle)])
        start, end = np.array([centre - reach, centre + reach]).astype(int).tolist()
        cv2.line(grooves, start, end, rng.uniform(-0.3, 0.25), int(rng.choice([1, 1, 1, 2])))
    return blur(grooves, 0.7)


def dirt(rng: Generator, size: int) -> np.ndarray:
    """The share of light that ragged specks and stains let through."""
    specks = np.zeros((size, size), np.float32)
    for _ in range(rng.poisson(rng.choice([0, 1, 3]) * (size / REFERENCE_SIZE) ** 2)):
        corners = rng.uniform(0, size, 2) + rng.normal(0, log_uniform(rng, 1, 5), (9, 2))
        cv2.fillPoly(specks, [corners.astype(np.int32)], rng.uniform(0.5, 1))
    stains = (clouds(rng, size, 50) - 1).clip(0, 1) * rng.uniform(0, 0.2)
    return (1 - blur(specks, 1)) * (1 - stains)


def photograph(
    rng: Generator,
    surface: np.ndarray,
    *,
    unevenness: float,
    sigma: float,
    noise: float,
    dirty: bool = True,
) -> np.ndarray:
    """An 8-bit image of `surface` in uneven light, blurred and noisy, and perhaps scratched."""
    size = len(surface)
    light = np.exp(unevenness * clouds(rng, size, size * rng.uniform(0.4, 1)))
    if dirty:
        surface = (surface + scratches(rng, size)) * dirt(rng, size)
    image = blur(surface * light, sigma)
    image += noise * blur(rng.standard_normal(image.shape, dtype=np.float32), rng.uniform(0.2, 0.7))
    image += noise / 6 * rng.standard_normal((size, 1), dtype=np.float32)  # scan lines
    return (255 * image.clip(0, 1)).round().astype(np.uint8)

"""Multi-phase steel under the light microscope, with a box on each grain and band."""

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.microscope import photograph
from mmmetallo.synth.textures import (
    blur,
    boundaries,
    clouds,
    grains,
    laths,
    oriented_axes,
    per_grain,
)

PHASES = ("ferrite", "pearlite", "segregation_band", "upper_bainite")
FERRITE, PEARLITE, BAND, BAINITE, MATRIX = range(5)
# The chance that a grain is each of those. With the bands added and the slivers lost, they give the
# shares of area in the paper's Table 3.
GRAIN_CHANCES = (0.447, 0.266, 0, 0.02, 0.267)
PIXELS_PER_BAND = 83_000
SMALLEST_SIDE = 12  # slivers thinner than this become matrix, so nothing visible goes unlabelled


def generate_phases(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A grey image, (N, 4) boxes, and each box's index in PHASES."""
    cells, phases, boxes, classes = lay_out(rng, size)
    image = photograph(
        rng,
        _etch(rng, cells, phases),
        unevenness=rng.uniform(0, 0.12),
        sigma=rng.uniform(0.4, 0.8),
        noise=rng.uniform(0.01, 0.04),
    )
    return image, boxes, classes


def lay_out(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Maps of object and of phase, then the objects' boxes and classes. Object 0 is the matrix."""
    from skimage.measure import label, regionprops

    regions = grains(rng, size, rng.uniform(34, 52))
    kinds = rng.choice(len(GRAIN_CHANCES), regions.max() + 1, p=GRAIN_CHANCES)[regions]
    bands = _bands(rng, size)
    kinds[bands] = BAND
    cells = label(np.where(bands, regions.max() + 1, regions) * (kinds != MATRIX), connectivity=1)
    boxes, classes = [], []
    for region in regionprops(cells):
        top, left, bottom, right = region.bbox
        if min(region.image.shape) < SMALLEST_SIDE or region.area < SMALLEST_SIDE**2:
            cells[region.slice][region.image] = 0
        else:
            boxes.append((left, top, right, bottom))
            classes.append(kinds[region.slice][region.image][0])
    phases = np.where(cells > 0, kinds, MATRIX)
    return cells, phases, np.array(boxes, float).reshape(-1, 4), np.array(classes, int)


def _bands(rng: Generator, size: int) -> np.ndarray:
    """Long lenses with ragged edges, along the rolling direction."""
    canvas = np.zeros((size, size), np.float32)
    for _ in range(rng.poisson(size**2 / PIXELS_PER_BAND)):
        axes = rng.uniform(160, 320), rng.uniform(20, 32)
        cv2.ellipse(canvas, (rng.uniform(0, size, 2).tolist(), axes, rng.normal(0, 1.5)), 1, -1)
    return blur(canvas, 3) * (1 + 0.15 * clouds(rng, size, 8)) > 0.5


def _etch(rng: Generator, cells: np.ndarray, phases: np.ndarray) -> np.ndarray:
    size = len(cells)
    directions = per_grain(rng, cells, 0, np.pi)
    across = oriented_axes(directions)[1] + 1.2 * clouds(rng, size, 16)
    lamellae = np.sin(2 * np.pi * across / per_grain(rng, cells, 3.5, 6.5))
    shade = per_grain(rng, cells, -0.06, 0.06)
    textures = [  # in the order of PHASES, then the matrix
        0.8 + shade + 0.012 * clouds(rng, size, 5),
        0.4 + shade + 0.22 * lamellae,
        0.2 + 0.06 * laths(rng, np.zeros_like(directions), 25, 1.5),
        0.56 + shade + 0.3 * np.tanh(2 * laths(rng, directions, 12, 2.2)),
        0.58 + 0.05 * clouds(rng, size, 2) + 0.03 * clouds(rng, size, 9),
    ]
    grooves = blur(boundaries(cells), 0.7) * (1.2 + 0.12 * clouds(rng, size, 12))
    return np.choose(phases, textures) * (1 - grooves).clip(0.15, 1)

"""Clean sections for the examples: a pure metal, ductile iron, a banded steel and an oxide."""

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.microscope import photograph
from mmmetallo.synth.polycrystal import grow_grains
from mmmetallo.synth.textures import blur, boundaries, clouds, grains, oriented_axes, per_grain

NODULE_SPACING = 85  # pixels


def generate_pure(rng: Generator, size: int, diameter: float) -> np.ndarray:
    """Grains with every boundary etched."""
    cells = grow_grains(rng, size, diameter)
    lines = blur(boundaries(cells), 0.8) * (1 + 0.2 * clouds(rng, size, 20))
    return _photograph(rng, per_grain(rng, cells, 0.7, 0.86) - 0.8 * lines)


def generate_iron(rng: Generator, size: int, pearlite: float) -> np.ndarray:
    """Etched, with about this share of pearlite, which keeps away from the graphite."""
    graphite = np.zeros((size, size), np.uint8)
    lattice = np.mgrid[0:size:NODULE_SPACING, 0:size:NODULE_SPACING].reshape(2, -1).T
    for centre in lattice + rng.uniform(0, 0.7 * NODULE_SPACING, lattice.shape):
        diameter, stretch = rng.lognormal(3.3, 0.25), 1 + rng.exponential(0.09)
        axes = diameter * stretch, diameter / stretch
        cv2.ellipse(graphite, (centre.tolist(), axes, rng.uniform(0, 180)), 1, -1)
    ragged = blur(graphite.astype(np.float32), 2) + 0.06 * clouds(rng, size, 6)
    cover = (6 * ragged - 2.5).clip(0, 1)
    remoteness = cv2.distanceTransform(1 - graphite, cv2.DIST_L2, 3) + 8 * clouds(rng, size, 60)
    matrix = _etched(rng, grains(rng, size, 40), remoteness > np.quantile(remoteness, 1 - pearlite))
    return _photograph(rng, matrix + cover * (0.1 - matrix))


def generate_steel(rng: Generator, size: int, pearlite: float) -> np.ndarray:
    """With about this share of pearlite, in horizontal bands."""
    cells = grains(rng, size, 30)
    rows = np.arange(size)[:, None] + 10 * clouds(rng, size, 200)
    areas = np.bincount(cells.ravel()).clip(1)
    band = np.bincount(cells.ravel(), np.sin(rows / 17).ravel()) / areas  # each grain's mean
    carbon = (band + rng.normal(0, 0.5, len(band)))[cells]
    return _photograph(rng, _etched(rng, cells, carbon > np.quantile(carbon, 1 - pearlite)))


def generate_oxide(rng: Generator, size: int, thickness: float) -> np.ndarray:
    """A wavy dark layer across the middle, between the metal and a plating that protects it."""
    top, bottom = (
        size / 2
        + side * thickness / 2
        + 5 * clouds(rng, size, 90)[0]
        + 2 * clouds(rng, size, 15)[0]
        for side in (-1, 1)
    )
    rows = np.arange(size)[:, None]
    metal = 0.78 + 0.015 * clouds(rng, size, 6) + 0.04 * (rows < top)
    oxide = 0.33 + 0.03 * clouds(rng, size, 4)
    return _photograph(rng, np.where((rows > top) & (rows < bottom), oxide, metal))


def _etched(rng: Generator, cells: np.ndarray, is_pearlite: np.ndarray) -> np.ndarray:
    across = oriented_axes(per_grain(rng, cells, 0, np.pi))[1] + clouds(rng, len(cells), 14)
    lamellae = np.sin(2 * np.pi * across / per_grain(rng, cells, 3, 5))
    pearlite = per_grain(rng, cells, 0.34, 0.44) + 0.12 * lamellae
    ferrite = per_grain(rng, cells, 0.78, 0.84) - 0.55 * blur(boundaries(cells), 0.6)
    return np.where(is_pearlite, pearlite, ferrite)


def _photograph(rng: Generator, surface: np.ndarray) -> np.ndarray:
    surface = surface.astype(np.float32)
    return photograph(rng, surface, unevenness=0.03, sigma=0.7, noise=0.02, dirty=False)

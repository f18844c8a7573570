"""Random fields to paint with. All are square, and float32 unless they hold indices."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator


def blur(field: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(field, (0, 0), sigma)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def pick(rng: Generator, chances: dict[Any, float]) -> Any:
    """One of the keys, each with its chance."""
    return rng.choice(list(chances), p=list(chances.values()))


def clouds(rng: Generator, size: int, length: float) -> np.ndarray:
    """Noise of about unit variance whose features are `length` pixels wide."""
    cells = int(size / length) + 3
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    fine = cv2.resize(coarse, None, fx=length, fy=length, interpolation=cv2.INTER_CUBIC)
    return blur(fine[:size, :size], min(length / 4, 3)) * 1.25


def grains(rng: Generator, size: int, diameter: float) -> np.ndarray:
    """A map of grain indices: Voronoi cells about a jittered lattice, with wavy boundaries."""
    side = size + int(2 * diameter)  # so that the border cuts grains at random
    lattice = np.mgrid[0:side:diameter, 0:side:diameter].reshape(2, -1).T
    seeds = (lattice + rng.uniform(0, 0.9 * diameter, lattice.shape)).astype(int)
    canvas = np.ones((side, side), np.uint8)
    canvas[tuple(seeds.clip(0, side - 1).T)] = 0
    _, cells = cv2.distanceTransformWithLabels(
        canvas, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    ys, xs = np.indices((size, size), np.float32) + np.float32(rng.uniform(0.5, 1.5) * diameter)
    xs, ys = (axis + 0.04 * diameter * clouds(rng, size, diameter / 2) for axis in (xs, ys))
    return cv2.remap(cells.astype(np.float32), xs, ys, cv2.INTER_NEAREST).astype(np.int32)


def per_grain(rng: Generator, cells: np.ndarray, low: float, high: float) -> np.ndarray:
    """One uniform random value a grain."""
    return rng.uniform(low, high, cells.max() + 1).astype(np.float32)[cells]


def boundaries(cells: np.ndarray) -> np.ndarray:
    """1 on a line a pixel wide wherever two cells meet."""
    steps = cv2.morphologyEx(cells.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    return (steps > 0).astype(np.float32)


def oriented_axes(angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's position along and across its own direction."""
    ys, xs = np.indices(angles.shape, np.float32)
    cos, sin = np.cos(angles), np.sin(angles)
    return xs * cos + ys * sin, ys * cos - xs * sin


def laths(rng: Generator, angles: np.ndarray, length: float, width: float) -> np.ndarray:
    """Noise drawn out along `angles`, as in martensite and bainite."""
    along, across = oriented_axes(angles)
    noise = rng.standard_normal((128, 128), dtype=np.float32)
    return cv2.remap(
        noise, along / length, across / width, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP
    )

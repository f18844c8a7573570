"""Spheroidised steel: carbide particles, brighter than an etched matrix."""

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
    log_uniform,
    per_grain,
)

OVERSAMPLING = 3  # particles are drawn this much finer, for soft edges in the right place
OUTLINE_POINTS = 24
DIAMETERS = (3, 80)


def generate_carbides(
    rng: Generator, size: int, carbide_free: float = 0.04
) -> tuple[np.ndarray, np.ndarray]:
    """A grey image and its mask: 1 on carbide, particles cut by the border included.

    `carbide_free` is the chance of a field that shows only matrix.
    """
    diameter = log_uniform(rng, 5, 26)  # the median, which stands for the magnification
    fraction = 0.0 if rng.random() < carbide_free else rng.triangular(0.005, 0.07, 0.42)
    cells = grains(rng, size, diameter * rng.uniform(4, 12))
    directions = per_grain(rng, cells, 0, np.pi)
    cover, shade = _draw(rng, _outlines(rng, directions, diameter, fraction), size, fraction)

    matrix = _etched_matrix(rng, cells, directions, diameter)
    light = _optical if rng.random() < 0.15 else _secondary_electrons
    image = photograph(
        rng,
        light(rng, matrix, cover, shade, diameter),
        unevenness=rng.uniform(0, 0.25),
        sigma=rng.uniform(0.3, 0.6 + diameter / 20),
        noise=log_uniform(rng, 0.01, 0.08),
    )
    return image, (cover > 0.5).astype(np.uint8)


def _outlines(
    rng: Generator, directions: np.ndarray, diameter: float, fraction: float
) -> np.ndarray:
    """(N, OUTLINE_POINTS) complex outlines, largest first and more than will find room."""
    size = len(directions)
    side = size + DIAMETERS[1]  # centres lie beyond the border too
    spread = rng.uniform(0.25, 0.7)
    mean_area = np.pi / 4 * diameter**2 * np.exp(2 * spread**2)
    count = int((1 + 4 * fraction) * fraction * side**2 / mean_area)
    radii = np.sort(rng.lognormal(np.log(diameter), spread, count).clip(*DIAMETERS))[::-1] / 2
    centres = rng.uniform(0, side, (2, count)) - DIAMETERS[1] / 2

    # Rods are what is left of pearlite's lamellae, so those of one grain are parallel.
    is_rod = (rng.random(count) < rng.choice([0.02, 0.15, 0.5])) & (radii < 0.75 * diameter)
    aspects = np.where(is_rod, rng.uniform(2, 7, count), 1 + rng.exponential(0.3, count))
    aspects = np.minimum(aspects, radii**2)  # nothing thinner than two pixels
    xs, ys = centres.clip(0, size - 1).astype(int)
    angles = directions[ys, xs] + rng.normal(0, np.where(is_rod, 0.1, 1))

    turn = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    bumps = rng.normal(0, rng.uniform(0.05, 0.25), (count, 4, 1))
    orders = np.arange(2, 6)[:, None]
    waves = bumps / orders * np.cos(orders * turn + rng.uniform(0, 2 * np.pi, bumps.shape))
    stretch = np.sqrt(aspects)[:, None]
    across = np.sign(np.sin(turn)) * np.abs(np.sin(turn)) ** (1 / stretch)  # blunt ends on rods
    shapes = (1 + waves.sum(1)) * (np.cos(turn) * stretch + 1j * across / stretch)
    return shapes * (radii * np.exp(1j * angles))[:, None] + (centres[0] + 1j * centres[1])[:, None]


def _draw(
    rng: Generator, outlines: np.ndarray, size: int, fraction: float
) -> tuple[np.ndarray, np.ndarray]:
    """How much of each pixel is carbide, and the same weighted by its particle's brightness."""
    side = size * OVERSAMPLING
    canvas = np.zeros((side, side), np.uint8)
    centres = outlines.mean(1, keepdims=True)
    probes = np.hstack([centres, outlines + (outlines - centres) / abs(outlines - centres)])
    rows, columns = (
        (axis * OVERSAMPLING).clip(0, side - 1).astype(int) for axis in (probes.imag, probes.real)
    )
    corners = (np.dstack([outlines.real, outlines.imag]) * OVERSAMPLING).astype(np.int32)
    may_merge = rng.random(len(outlines)) < rng.uniform(0, 0.15 + fraction)
    shades = rng.integers(rng.integers(120, 230), 256, len(outlines))
    for index, shade in enumerate(shades.tolist()):
        taken = canvas[rows[index], columns[index]]
        if not (taken[0] if may_merge[index] else taken.any()):
            cv2.fillPoly(canvas, [corners[index]], shade)
    cover, shaded = (
        cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        for fine in (cv2.threshold(canvas, 0, 255, cv2.THRESH_BINARY)[1], canvas)
    )
    return cover, shaded


def _etched_matrix(
    rng: Generator, cells: np.ndarray, directions: np.ndarray, diameter: float
) -> np.ndarray:
    """Brightness about zero: grains, their boundaries, laths, pits and lit ridges."""
    size = len(cells)
    length = max(2.0, diameter * rng.uniform(0.2, 0.6))
    relief = clouds(rng, size, length) + 0.7 * clouds(rng, size, 2.5 * length)
    terraces = np.tanh(2 * relief)
    lit = terraces - np.roll(terraces, rng.choice([-2, -1, 1, 2], 2), (0, 1))
    ridges = (1 - 3 * abs(clouds(rng, size, 2 * length))).clip(0) * clouds(rng, size, 12).clip(0)
    layers = [
        0.06 * relief,
        0.06 * lit,
        0.14 * ridges,
        -0.2 * (clouds(rng, size, 1.5 * length) - 1).clip(0, 1),
        0.08 * laths(rng, directions, 5 * length, 0.6 * length),
        0.04 * clouds(rng, size, 1.5),
        blur(per_grain(rng, cells, -0.1, 0.1), 1),
        rng.choice([-0.6, -0.6, 0.5]) * blur(boundaries(cells), 0.5 + diameter / 30),
    ]
    roughness = rng.uniform(0.6, 1.9)
    weights = (roughness * rng.uniform(-0.3, 1, len(layers))).clip(0).astype(np.float32)
    return np.tensordot(weights, np.array(layers, np.float32), 1)


def _secondary_electrons(
    rng: Generator, matrix: np.ndarray, cover: np.ndarray, shade: np.ndarray, diameter: float
) -> np.ndarray:
    """Particles stand proud: edges glow, the more so towards the detector, and cast shadows."""
    reach = log_uniform(rng, 0.08, 0.5) * diameter + 0.5
    thickness = blur(cover, reach)
    offset = (reach * rng.uniform(-1, 1, 2)).round()
    behind = cv2.warpAffine(
        thickness, np.column_stack([np.eye(2), offset]), cover.shape, borderMode=cv2.BORDER_REFLECT
    )
    contrast = rng.uniform(0.3, 0.75)
    flat = rng.uniform(0.2, 1)  # 1: evenly bright; towards 0: grey with a bright rim
    glow = flat + (1 - flat) * 1.3 * (2 - thickness - behind).clip(0, 1)
    shadow = rng.uniform(0, 0.5) * behind
    return rng.uniform(0.2, 0.45) + (1 - cover) * (matrix - shadow) + contrast * shade * glow


def _optical(
    rng: Generator, matrix: np.ndarray, cover: np.ndarray, shade: np.ndarray, diameter: float
) -> np.ndarray:
    """Unetched white particles, outlined by the step to the matrix."""
    outline = (blur(cover, 0.8 + diameter / 25) - cover).clip(0)
    surface = rng.uniform(0.4, 0.6) + (1 - cover) * matrix - rng.uniform(0.3, 1.2) * outline
    return surface + rng.uniform(0.2, 0.4) * shade

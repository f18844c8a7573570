"""Etched polycrystals under the light or electron microscope, with each grain numbered."""

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.microscope import photograph, scratches
from mmmetallo.synth.polycrystal import find_boundaries, grow_grains, twin_bands
from mmmetallo.synth.textures import (
    blur,
    boundaries,
    clouds,
    laths,
    log_uniform,
    oriented_axes,
    per_grain,
    pick,
)

# What shows the grains: lines along their boundaries, deep grooves, or their own shades.
ETCHES = {"lines": 0.52, "grooves": 0.12, "lines and shades": 0.2, "shades": 0.11, "none": 0.05}
DIAMETERS = {(36, 85): 0.85, (6, 36): 0.1, (85, 260): 0.05}  # ranges in pixels, and chances


def generate_grains(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A grey or RGB image and its grains, numbered from 1. Twins belong to their grain.

    Where there is no metal, and where the etch shows no grains at all, the number is 0.
    """
    etch = pick(rng, ETCHES)
    diameter = log_uniform(rng, *pick(rng, DIAMETERS))
    if etch == "none":
        return _photograph(rng, _without_grains(rng, size)), np.zeros((size, size), np.int32)

    cells = grow_grains(rng, size, diameter)
    twins = twin_bands(rng, cells, diameter, rng.uniform(0.1, 0.8) * (rng.random() < 0.55))
    crystals = 2 * cells + twins
    is_shaded = "shades" in etch
    depth = 0.0 if etch == "shades" else rng.uniform(0.25, 1) ** 0.6
    contrast = rng.uniform(0.15, 0.6) if is_shaded else log_uniform(rng, 0.005, 0.12)
    clutter = max(depth, contrast) * rng.uniform(0.2, 1)  # so that it does not drown the grains

    shade = 1 - contrast * per_grain(rng, crystals, 0, 1) ** rng.uniform(0.7, 2)
    surface = shade * _interiors(rng, cells, diameter, clutter)
    surface *= 1 - depth * rng.uniform(0.1, 1) * _twin_lines(rng, cells, twins, diameter)
    if rng.random() < 0.15:
        surface *= _second_phase(rng, cells, diameter)
    surface *= 1 - depth * (_grooves if etch == "grooves" else _lines)(rng, cells, diameter)
    if rng.random() < 0.25:
        surface += _relief(rng, cells) * max(depth, contrast)
    surface *= _blemishes(rng, size, diameter)
    if rng.random() < 0.15:  # dark field, or the glowing edges of the SEM
        surface = 1.2 - surface
    if rng.random() < 0.06:
        metal = _metal(rng, size, diameter)
        mount = rng.uniform(0.02, 0.25) * (1 + rng.uniform(0, 0.3) * clouds(rng, size, 4))
        surface = np.where(metal, surface, mount)
        cells = np.unique(np.r_[0, (cells * metal).ravel()], return_inverse=True)[1][1:]
        cells = cells.reshape(size, size).astype(np.int32)

    image = _photograph(rng, surface)
    if rng.random() < (0.6 if is_shaded else 0.1):
        image = _tinted(rng, image, crystals, rng.uniform(0.08, 0.5) if is_shaded else 0.05)
    return image, cells


def _lines(rng: Generator, cells: np.ndarray, diameter: float) -> np.ndarray:
    """How dark the etch makes each pixel. Boundaries differ, fade, break up or are missing."""
    size = len(cells)
    distance, number = find_boundaries(cells)
    half_width = diameter * log_uniform(rng, 0.008, 0.05)
    widths = half_width * np.exp(
        rng.uniform(0, 0.7) * per_grain(rng, number, -1, 1)
        + rng.uniform(0, 0.35) * clouds(rng, size, _length(rng, diameter, 0.06, 0.5))
    )
    cover = (widths + 0.5 - distance).clip(0, 1) * (2 * widths).clip(0, 1) ** 0.5
    if half_width > 1.6 and rng.random() < 0.25:  # a film, or a groove whose floor reflects
        cover *= 1 - rng.uniform(0.4, 1) * (widths - 1 - distance).clip(0, 1)
    if rng.random() < 0.2:
        cover = np.maximum(cover, rng.uniform(0.1, 0.5) * np.exp(-distance / (3 * widths)))
    if rng.random() < 0.2:  # a row of pits or precipitates
        cover *= (rng.uniform(0.6, 1.4) + clouds(rng, size, max(2.0, 2 * half_width))).clip(0, 1)

    poorness = rng.choice([0.05, 0.3, 0.6, 1]) * rng.uniform(0.5, 1)
    attack = per_grain(rng, number, 0, 1)
    attack += rng.uniform(0.05, 0.25) * clouds(rng, size, _length(rng, diameter, 0.2, 0.8))
    shown = ((attack + 0.3 - 0.55 * poorness) * log_uniform(rng, 1.5, 10)).clip(0, 1)
    return cover * np.maximum(shown, rng.uniform(0, 0.3) * per_grain(rng, number, 0, 1))


def _grooves(rng: Generator, cells: np.ndarray, diameter: float) -> np.ndarray:
    """A deep or thermal etch, which rounds the grains' corners."""
    size = len(cells)
    lines = _lines(rng, cells, diameter)
    sigma = diameter * rng.uniform(0.03, 0.08)
    nearness = blur(np.maximum(lines, 0.6 * boundaries(cells)), sigma)
    nearness /= np.quantile(nearness, rng.uniform(0.65, 0.9)) + 1e-3
    nearness *= 1 + rng.uniform(0, 0.25) * clouds(rng, size, _length(rng, diameter, 0.04, 0.3))
    grooves = np.maximum(lines, ((nearness - 1) * log_uniform(rng, 0.7, 6) + 0.7).clip(0, 1))
    glints = (clouds(rng, size, _length(rng, diameter, 0.02, 0.08)) - rng.uniform(0, 2)).clip(0, 1)
    return grooves * (1 - rng.uniform(0, 0.7) * glints)


def _twin_lines(
    rng: Generator, cells: np.ndarray, twins: np.ndarray, diameter: float
) -> np.ndarray:
    """Straight lines, whole or broken into dashes."""
    sigma = max(0.55, diameter * log_uniform(rng, 0.006, 0.02))
    lines = blur(boundaries(twins) * (1 - boundaries(cells)), sigma) * sigma * rng.uniform(1.4, 3)
    brokenness, dash_length = rng.choice([0.1, 0.3, 0.7]), _length(rng, diameter, 0.05, 0.4)
    dashes = brokenness * clouds(rng, len(cells), dash_length)
    return (lines * per_grain(rng, cells, 0.1, 1) * (1 + dashes)).clip(0, 1)


def _interiors(rng: Generator, cells: np.ndarray, diameter: float, amount: float) -> np.ndarray:
    """The share of light left by laths, slip lines, speckles, subgrains and stains."""
    size = len(cells)
    directions = per_grain(rng, cells, 0, np.pi)
    fine = _length(rng, diameter, 0.02, 0.08)
    patches = clouds(rng, size, max(diameter, 20) * rng.uniform(0.4, 3))
    layers = [
        lambda: 0.25 * laths(rng, directions, diameter * rng.uniform(0.15, 0.6), fine),
        lambda: 0.8 * (laths(rng, directions, 2 * diameter, fine) - 1).clip(0),
        lambda: 0.2 * clouds(rng, size, fine) + 0.1 * clouds(rng, size, 3 * fine),
        lambda: (clouds(rng, size, fine) + 0.4 * patches - rng.uniform(0.5, 1.8)).clip(0, 1),
        lambda: (clouds(rng, size, fine) + per_grain(rng, cells, -2.5, 0)).clip(0, 1),
        lambda: 0.4 * _veins(rng, size, 4 * fine),
        lambda: 2 * _veins(rng, size, 6 * fine) * (clouds(rng, size, 4 * fine) - 0.7).clip(0, 1),
        lambda: blur(per_grain(rng, cells, 0, 1) ** 3, fine) * (1 + 0.6 * clouds(rng, size, fine)),
        lambda: 0.4 * patches.clip(0) * (1 + 0.5 * clouds(rng, size, fine)),
    ]
    darkness = 0.02 * clouds(rng, size, fine)
    for index in rng.permutation(len(layers))[: rng.integers(6)]:
        darkness += amount * rng.uniform(0.3, 1.3) * layers[index]()
    return np.exp(-darkness)


def _second_phase(rng: Generator, cells: np.ndarray, diameter: float) -> np.ndarray:
    """Some grains, the small ones above all, as dark colonies of lamellae."""
    areas = np.bincount(cells.ravel())
    chances = rng.uniform(0.1, 0.5) * (areas.mean() / (areas + 1)) ** rng.uniform(0, 1)
    across = oriented_axes(per_grain(rng, cells, 0, np.pi))[1] + clouds(rng, len(cells), 14)
    spacing = _length(rng, diameter, 0.03, 0.12) * per_grain(rng, cells, 1, 2)
    texture = np.sin(2 * np.pi * across / spacing) + clouds(rng, len(cells), 2.5)
    colonies = per_grain(rng, cells, 0.15, 0.6) * (1 + rng.uniform(0.05, 0.4) * texture)
    return np.where((rng.random(len(areas)) < chances)[cells], colonies, 1)


def _relief(rng: Generator, cells: np.ndarray) -> np.ndarray:
    """Steps between grains, lit from one side."""
    heights = blur(per_grain(rng, cells, 0, 1) - rng.uniform(0, 1) * boundaries(cells), 1)
    return rng.uniform(0.3, 1.2) * (heights - np.roll(heights, rng.integers(-2, 3, 2), (0, 1)))


def _blemishes(rng: Generator, size: int, diameter: float) -> np.ndarray:
    """The share of light left by pits, pores, inclusions and scratches."""
    marks = np.zeros((size, size), np.float32)
    typical = diameter * log_uniform(rng, 0.015, 0.06)
    count = min(rng.choice([0, 0.3, 1, 5]) * (size / diameter) ** 2, size**2 / 200)
    floor_chance = rng.choice([0, 0.1, 0.7])
    for _ in range(rng.poisson(count * rng.random())):
        width = 2 * typical * rng.lognormal(0, 0.5)
        centre, angle = rng.uniform(0, size, 2).tolist(), rng.uniform(0, 180)
        axes = np.array([width * (1 + rng.exponential(0.4)), width])
        cv2.ellipse(marks, (centre, axes.tolist(), angle), rng.uniform(0.4, 0.95), -1)
        if width > 4 and rng.random() < floor_chance:
            cv2.ellipse(marks, (centre, (0.7 * axes - 1).tolist(), angle), rng.uniform(0, 0.3), -1)
    return (1 - blur(marks, 0.6)) * (1 + rng.choice([0, 0, 1, 3]) * scratches(rng, size)).clip(0)


def _veins(rng: Generator, size: int, length: float) -> np.ndarray:
    """Short, curved lines that close no cells."""
    lines = (1 - 4 * abs(clouds(rng, size, length))).clip(0)
    return lines * (clouds(rng, size, length) - 0.2).clip(0, 1)


def _without_grains(rng: Generator, size: int) -> np.ndarray:
    """Needles, flakes, nodules or a eutectic's maze."""
    length = log_uniform(rng, 3, 25)
    packets = per_grain(rng, grow_grains(rng, size, 25), 0, np.pi)
    needles = [laths(rng, np.full_like(packets, rng.uniform(0, 3)), 30, 2.5) for _ in range(5)]
    darkness = [
        np.max(needles, axis=0) / 2,
        2 * _veins(rng, size, 2 * length),
        4 * (clouds(rng, size, length) - rng.uniform(0.8, 1.6)),
        0.5 + 2 * clouds(rng, size, length / 2),
        0.5 + 0.2 * (clouds(rng, size, length) + clouds(rng, size, 2)),
    ][rng.integers(5)]
    surface = (1 - rng.uniform(0.4, 0.9) * darkness.clip(0, 1)) * _blemishes(rng, size, 100)
    return 1.2 - surface if rng.random() < 0.3 else surface


def _metal(rng: Generator, size: int, diameter: float) -> np.ndarray:
    """False beyond the specimen's edge, or in large pores."""
    bumps = clouds(rng, size, max(diameter, 30) * rng.uniform(0.8, 2))
    if rng.random() < 0.5:
        return bumps < 1.5
    depth = oriented_axes(np.full((size, size), rng.uniform(0, 2 * np.pi), np.float32))[0]
    return depth + rng.uniform(0, 6) * bumps > np.quantile(depth, rng.uniform(0.1, 0.4))


def _photograph(rng: Generator, surface: np.ndarray) -> np.ndarray:
    exposure = rng.triangular(0.4, 0.9, 1.1) / max(float(np.quantile(surface, 0.8)), 0.6)
    return photograph(
        rng,
        (exposure * surface).astype(np.float32),
        unevenness=rng.uniform(0, 0.12),
        sigma=log_uniform(rng, 0.4, 1.3),
        noise=log_uniform(rng, 0.004, 0.04),
    )


def _tinted(rng: Generator, grey: np.ndarray, crystals: np.ndarray, amount: float) -> np.ndarray:
    """A colour etch or polarised light: each crystal's hue lies on one line or in one plane."""
    hues = rng.uniform(-1, 1, (crystals.max() + 1, 2)) * [1, rng.random()]
    colours = np.exp(amount * hues @ rng.normal(0, 1, (2, 3)) + rng.normal(-0.1, 0.15, 3))
    tint = blur(colours.astype(np.float32)[crystals], rng.uniform(0.6, 1.5))
    return (grey[..., None] * tint).clip(0, 255).astype(np.uint8)


def _length(rng: Generator, diameter: float, low: float, high: float) -> float:
    """Between those shares of the diameter, but no finer than pixels can show."""
    return max(1.5, diameter * log_uniform(rng, low, high))

"""Powders and other particles that touch or overlap, each with a number of its own."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.synth.microscope import photograph
from mmmetallo.synth.polycrystal import grow_grains
from mmmetallo.synth.textures import blur, boundaries, clouds, log_uniform, pick

LIGHTS = {"reflected": 0.52, "transmitted": 0.33, "section": 0.15}
SHAPES = {"round": 0.42, "lumpy": 0.22, "angular": 0.16, "regular": 0.1, "rod": 0.1}
DIAMETERS = {(26, 80): 0.82, (7, 26): 0.12, (80, 220): 0.06}  # ranges in pixels, and chances
TURN = np.linspace(0, 2 * np.pi, 64, endpoint=False)
SMALLEST_VISIBLE = 8  # a particle that shows fewer pixels gets no number


class Particle(NamedTuple):
    window: tuple[slice, slice]
    cover: np.ndarray  # of each pixel, from 0 to 1
    radius: float


def generate_particles(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A grey image, and the visible part of each particle, numbered from 1."""
    light = pick(rng, LIGHTS)
    diameter = log_uniform(rng, *pick(rng, DIAMETERS))
    overlap = 0.04 if light == "section" else rng.choice([0.03, 0.1, 0.25, 0.6])
    side = size + 2 * (margin := int(diameter))  # so that the border cuts particles at random
    # Only reflected light shows whether two particles are welded or merely touch.
    if light == "reflected":
        welded = rng.choice([0, 0.15, 0.4])
    else:
        overlap, welded = overlap / 2, 0
    particles = list(_scatter(rng, side, diameter, overlap, welded))
    particles.sort(key=lambda particle: particle.radius * rng.lognormal(0, 0.5))  # lowest first

    paint = {"reflected": _reflected, "transmitted": _transmitted, "section": _section}[light]
    surface = paint(rng, particles, side, diameter)
    ids = np.zeros((side, side), np.int32)
    for number, (window, cover, _) in enumerate(particles, start=1):
        ids[window][cover > 0.5] = number
    ids, surface = (each[margin:-margin, margin:-margin] for each in (ids, surface))

    is_kept = np.bincount(ids.ravel()) >= SMALLEST_VISIBLE
    is_kept[0] = False
    image = photograph(
        rng,
        surface.astype(np.float32),
        unevenness=rng.uniform(0, 0.15),
        sigma=log_uniform(rng, 0.4, 0.7 + diameter / 30),
        noise=log_uniform(rng, 0.005, 0.08),
    )
    return image, (np.cumsum(is_kept, dtype=np.int32) * is_kept)[ids]


def _scatter(
    rng: Generator, side: int, diameter: float, overlap: float, welded: float
) -> Iterator[Particle]:
    """Largest first, each where no more than the share `overlap` of it is taken.

    The share `welded` of them carry smaller ones, which belong to them.
    """
    shapes = rng.choice(list(SHAPES), 2, p=list(SHAPES.values()))
    mixture, stickiness = rng.choice([0, 0.1, 0.4]), rng.choice([0, 0.6, 0.9])
    spread, corners = rng.choice([0.06, 0.2, 0.4, 0.6]), rng.choice([3, 4, 4, 6])
    count = rng.poisson(log_uniform(rng, 0.2, 3) * (side / diameter) ** 2)
    fines = rng.lognormal(np.log(diameter / 10), 0.4, rng.choice([0, 0, count // 2]))
    radii = np.append(rng.lognormal(np.log(diameter / 2), spread, count), fines)
    radii = np.sort(radii.clip(2, 1.8 * diameter))
    taken = np.zeros((side, side), np.float32)
    placed: list[tuple[complex, float]] = []
    for radius in radii[::-1]:
        outline = radius * _outline(rng, shapes[int(rng.random() < mixture)], corners)
        outline = _with_lobes(rng, outline) if rng.random() < welded else outline
        for _ in range(4):
            centre = complex(*rng.uniform(0, side, 2))
            if placed and rng.random() < stickiness:
                other, reach = placed[rng.integers(len(placed))]
                gap = (reach + radius) * (1.03 - overlap * rng.random())
                centre = other + gap * np.exp(2j * np.pi * rng.random())
            row, column = int(centre.imag), int(centre.real)
            if not (0 <= row < side and 0 <= column < side) or taken[row, column] > 0.6 + overlap:
                continue
            window, cover = _cover(outline + centre, side)
            if (taken[window] * cover).sum() <= overlap * cover.sum():
                np.maximum(taken[window], cover, out=taken[window])
                placed.append((centre, radius))
                yield Particle(window, cover, radius)
                break


def _outline(rng: Generator, shape: str, corners: int) -> np.ndarray:
    """Complex points about 0, with a radius of about 1."""
    aspect = 1 + rng.exponential({"round": 0.04, "regular": 0.06}.get(shape, 0.3))
    if shape == "angular":
        count = rng.integers(4, 9)
        angles = (np.arange(count) + rng.uniform(-0.4, 0.4, count)) * 2 * np.pi / count
        points = rng.uniform(0.85, 1.3, count) * np.exp(1j * angles)
    elif shape == "regular":
        sector = 2 * np.pi / corners
        points = np.exp(1j * TURN) * (0.9 / np.cos(TURN % sector - sector / 2)).clip(max=1.4)
    elif shape == "rod":
        aspect = rng.uniform(2, 6)
        points = np.cos(TURN) + 0.9j * np.sign(np.sin(TURN)) * np.abs(np.sin(TURN)) ** 0.3
    else:
        orders = np.arange(2, 10)[:, None]
        bumps = rng.normal(0, 0.012 if shape == "round" else rng.uniform(0.06, 0.22), orders.shape)
        waves = bumps / orders * np.cos(orders * TURN + rng.uniform(0, 7, orders.shape))
        points = (1 + waves.sum(0)) * np.exp(1j * TURN)
    stretched = points.real * np.sqrt(aspect) + 1j * points.imag / np.sqrt(aspect)
    return stretched * np.exp(2j * np.pi * rng.random())


def _with_lobes(rng: Generator, outline: np.ndarray) -> np.ndarray:
    """Each point moves out to the far side of any disc that its ray from 0 meets."""
    reach, rays = abs(outline), outline / abs(outline)
    for place in rng.choice(outline, rng.integers(1, 4)):
        radius = abs(place) * log_uniform(rng, 0.15, 0.8)
        centre = place * (1 + rng.uniform(-0.2, 0.6) * radius / abs(place)) * rays.conj()
        chord = radius**2 - centre.imag**2
        reach = np.maximum(reach, (centre.real + np.sqrt(chord.clip(0))) * (chord > 0))
    return reach * rays


def _cover(outline: np.ndarray, side: int) -> tuple[tuple[slice, slice], np.ndarray]:
    points = np.column_stack([outline.real, outline.imag])
    start, stop = np.clip([points.min(0) - 3, points.max(0) + 4], 0, side).astype(int)
    fine = np.zeros(2 * (stop - start)[::-1], np.float32)
    cv2.fillPoly(fine, [(2 * (points - start)).astype(np.int32)], 1)
    cover = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.s_[start[1] : stop[1], start[0] : stop[0]], cover


def _height(cover: np.ndarray, rounding: float) -> np.ndarray:
    """From 0 at the rim to 1: a dome where `rounding` is 1, and a plate towards 0."""
    depth = cv2.distanceTransform((cover > 0.3).view(np.uint8), cv2.DIST_L2, 5).clip(max=len(cover))
    return np.sqrt(1 - (1 - depth / (rounding * depth.max() + 1e-3)).clip(0) ** 2)


def _roughness(rng: Generator, side: int, diameter: float) -> np.ndarray:
    """About zero: the grain, cells or satellites on the particles' surfaces."""
    length = max(1.5, diameter * log_uniform(rng, 0.03, 0.2))
    texture = log_uniform(rng, 0.01, 0.2) * clouds(rng, side, length)
    if diameter > 30 and rng.random() < 0.2:
        cells = grow_grains(rng, side, max(9.0, 2 * length))
        texture -= rng.uniform(0.1, 0.4) * blur(boundaries(cells), 0.6)
    if rng.random() < 0.25:
        texture += rng.uniform(-1, 1) * (clouds(rng, side, length) - 1.6).clip(0, 0.5)
    return texture


def _support(rng: Generator, side: int, diameter: float) -> np.ndarray:
    """About zero: tape, film or resin."""
    fine, coarse = (clouds(rng, side, max(1.5, diameter * share)) for share in (0.06, 1.5))
    edges = np.tanh(8 * clouds(rng, side, 4 * diameter)) * (rng.random() < 0.15)
    return log_uniform(rng, 0.003, 0.05) * fine + log_uniform(rng, 0.003, 0.04) * (coarse + edges)


def _reflected(rng: Generator, particles: list[Particle], side: int, diameter: float) -> np.ndarray:
    """The SEM: bright or dim rims, light from one side, and shadows on what lies below."""
    base = rng.uniform(0.02, 0.4)
    craters = (clouds(rng, side, 2 * diameter) + 0.1 * clouds(rng, side, 6) - 1) * 8  # in the tape
    surface = base + _support(rng, side, diameter)
    surface += rng.choice([0, 0, 0.06]) * (np.exp(-(craters**2)) - craters.clip(0, 1))
    texture, unlikeness = _roughness(rng, side, diameter), rng.uniform(0, 0.7)
    brightness, variety = base + rng.uniform(0.12, 0.55), rng.uniform(0, 0.25)
    rim, rounding = rng.uniform(-0.6, 0.9), rng.choice([0.25, 1, 1])
    slant, shadow, depth_fade = rng.normal(0, 0.15, 2), rng.uniform(0, 0.9), rng.uniform(0, 0.45)
    for index, (window, cover, radius) in enumerate(particles):
        height = blur(_height(cover, rounding), 0.6)
        lit = np.tensordot(slant, np.gradient(height), 1) * radius
        rough = (1 + rng.lognormal(0, unlikeness) * texture[window]).clip(0.2)
        shade = (1 + rim * (1 - height) + 0.5 * np.tanh(2 * lit)) * rough
        own = rng.lognormal(0, variety) * (1 - depth_fade * (1 - index / len(particles)))
        surface[window] *= 1 - shadow * blur(cover, 1.5)
        surface[window] += cover * (brightness * own * shade - surface[window])
    return surface


def _transmitted(
    rng: Generator, particles: list[Particle], side: int, diameter: float
) -> np.ndarray:
    """The TEM, or light from behind: what overlaps is darker. In dark field, all is reversed."""
    thickness = np.zeros((side, side), np.float32)
    texture = 1 + _roughness(rng, side, diameter)
    rounding, variety = rng.choice([0.15, 0.5, 1]), rng.uniform(0, 0.45)
    core = rng.choice([0, 0, 0, 0, -0.6, 1])  # hollow, or denser than its shell
    for window, cover, _ in particles:
        inner = blur((_height(cover, 1) > 0.88).astype(np.float32), 1) if core else 0
        own = rng.lognormal(0, variety) * (1 + core * inner)
        thickness[window] += own * cover * _height(cover, rounding) * texture[window]
    passed = np.exp(-log_uniform(rng, 0.3, 3.5) * thickness)
    passed += rng.choice([0, 0, 0.6]) * (passed - blur(passed, 2))  # the fringes of defocus
    surface = (rng.uniform(0.5, 0.9) + _support(rng, side, diameter)) * (0.1 + 0.9 * passed)
    return 0.95 - surface if rng.random() < 0.2 else surface


def _section(rng: Generator, particles: list[Particle], side: int, diameter: float) -> np.ndarray:
    """Polished flat: powder in resin, or nodules in metal, with a seam where two meet."""
    dark, bright = rng.uniform(0.05, 0.35), rng.uniform(0.55, 0.95)
    base, brightness = (dark, bright) if rng.random() < 0.7 else (bright, dark)
    surface = base + _support(rng, side, diameter)
    texture = 1 + 0.6 * _roughness(rng, side, diameter)
    seam, variety = rng.uniform(0, 1), rng.uniform(0, 0.12)
    for window, cover, _ in particles:
        surface[window] += seam * (2 * blur(cover, 1)).clip(0, 1) * (base - surface[window])
        own = brightness * rng.lognormal(0, variety) * texture[window]
        surface[window] += cover * (own - surface[window])
    return surface

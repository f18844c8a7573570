"""What the refiner learns from: the classifier's rough results on generated materials."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from corpus import texture
from numpy.random import Generator

from mmmetallo.imaging.tiling import rescale
from mmmetallo.inference.quick import Features, fit
from mmmetallo.inference.quick.maps import edge_guide
from mmmetallo.synth import generate_carbides, generate_particles, generate_phases
from mmmetallo.synth.phases import lay_out
from mmmetallo.synth.strokes import classes_shown, paint
from mmmetallo.synth.textures import blur, clouds, grains, laths, log_uniform

SIDE, MATERIAL_SIDE = 193, 352
LEAST_ACCURACY = 0.75  # below it, a user would paint more

Labelled = tuple[np.ndarray, np.ndarray]  # an image and its class mask


def mistakes(data: Path, count: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The chances of the classes, the guide and the true mask of so many views."""
    rng = np.random.default_rng(0)
    while count:
        image, mask = _material(rng, data)
        taught, labels = image[: MATERIAL_SIDE // 2], mask[: MATERIAL_SIDE // 2]
        if len(classes_shown(labels)) < 2:
            continue
        examples = Features(taught).examples(paint(labels, rng, int(rng.integers(1, 6))))
        model = fit([examples], list(map(str, range(mask.max()))))
        seen, true = _another_field(rng, image, mask)
        features = Features(seen)
        maps = features.maps(features.tiles[0])
        chances = model.chances(maps)
        if np.mean(chances.argmax(axis=0) == true) > LEAST_ACCURACY:
            yield chances, edge_guide(maps), true
            count -= 1


def _material(rng: Generator, data: Path) -> Labelled:
    kind, seed = rng.random(), rng.integers(2**32)
    if kind < 0.3:
        image, mask = generate_carbides(rng, MATERIAL_SIDE)
    elif kind < 0.4:
        image, ids = generate_particles(rng, MATERIAL_SIDE)
        mask = ids > 0
    elif kind < 0.47:
        image = generate_phases(np.random.default_rng(seed), MATERIAL_SIDE)[0]
        mask = lay_out(np.random.default_rng(seed), MATERIAL_SIDE)[1]
    else:
        image, mask = _collage(rng, data)
    return 255 - image if rng.random() < 0.5 else image, mask.astype(np.uint8)


def _collage(rng: Generator, data: Path) -> Labelled:
    """Regions of several textures, some with a lit or dark rim, and some with no edge at all."""
    mask = np.zeros((MATERIAL_SIDE, MATERIAL_SIDE), np.uint8)
    image = _phase(rng, data)
    for index in range(1, rng.integers(2, 5)):
        region = _region(rng)
        cover = blur(region.astype(np.float32), log_uniform(rng, 0.5, 2.5))
        halo = (blur(cover, rng.uniform(1, 4)) - cover).clip(0) * (rng.random() < 0.4)
        image += cover[..., None] * (_phase(rng, data) - image)
        image += rng.uniform(-200, 200) * halo[..., None]
        mask[region] = index
    image *= np.exp(rng.uniform(0, 0.15) * clouds(rng, MATERIAL_SIDE, 120))[..., None]
    image += rng.normal(0, log_uniform(rng, 1, 8), (*mask.shape, 1))
    return image.clip(0, 255).astype(np.uint8), mask


def _phase(rng: Generator, data: Path) -> np.ndarray:
    view = texture(rng, data, MATERIAL_SIDE)
    view = view.mean(axis=2, keepdims=True).repeat(3, 2) if rng.random() < 0.8 else view
    view -= cv2.blur(view, (int(log_uniform(rng, 6, 60)),) * 2)
    return rng.normal(128, 28) + view * log_uniform(rng, 2, 30) / (view.std() + 1)


def _region(rng: Generator) -> np.ndarray:
    side, length = MATERIAL_SIDE, log_uniform(rng, 15, 130)
    kind = rng.choice(["blobs", "network", "grains", "laths", "particles"])
    if kind == "blobs":
        return clouds(rng, side, length) > rng.uniform(-0.2, 1.2)
    if kind == "network":
        return abs(clouds(rng, side, 2 * length)) < rng.uniform(0.1, 0.5)
    if kind == "grains":
        cells = grains(rng, side, length)
        return (rng.random(cells.max() + 1) < rng.uniform(0.15, 0.5))[cells]
    if kind == "laths":
        angles = np.full((side, side), rng.uniform(0, np.pi), np.float32)
        return laths(rng, angles, 3 * length, max(length / 4, 6)) > rng.uniform(0.3, 1.3)
    small = generate_carbides(rng, int(side / rng.uniform(1, 3.5)), carbide_free=0)[1]
    return cv2.resize(small.astype(np.float32), (side, side), interpolation=cv2.INTER_CUBIC) > 0.5


def _another_field(rng: Generator, image: np.ndarray, mask: np.ndarray) -> Labelled:
    """Mostly of the half that was not painted, and taken with slightly other settings."""
    zoom = log_uniform(rng, 0.8, 1.6)
    seen = rescale(255 * (image / np.float32(255)) ** log_uniform(rng, 0.8, 1.25), zoom)
    cover = [rescale((mask == each).astype(np.float32), zoom) for each in range(mask.max() + 1)]
    left = rng.integers(len(seen) - SIDE)
    window = np.s_[-SIDE:, left : left + SIDE]
    seen = blur(seen[window], rng.uniform(0.1, 0.9))
    return seen.astype(np.uint8), np.argmax(cover, axis=0)[window]

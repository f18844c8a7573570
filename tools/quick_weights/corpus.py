"""The tiles that the trunk learns from. None is of a set on which the quick model is scored."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data as photographs

from mmmetallo.imaging import find_images, read_image
from mmmetallo.inference.quick.exposure import exposure_of
from mmmetallo.synth import generate_carbides, generate_grains, generate_particles, generate_phases
from mmmetallo.synth.textures import blur, clouds, log_uniform

SIDE = 225
REAL = (
    "oxide/train/images",
    "oxide/train/images",
    "meltpool",
    "powder/images",
    "cast_iron",
    "ferrite_pearlite",
    "grains_etched",
    "grains_316l/train/images",
)
PHOTOGRAPHS = ("brick", "grass", "gravel", "coins", "immunohistochemistry", "coffee", "chelsea")
GENERATORS = (generate_carbides,) * 3 + (generate_grains, generate_particles, generate_phases)


def tiles(data: Path, count: int) -> Iterator[np.ndarray]:
    """(3, SIDE, SIDE) planes with their exposure undone. A third show two structures that meet."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        tile = texture(rng, data, SIDE)
        if rng.random() < 0.35:
            share = blur((clouds(rng, SIDE, log_uniform(rng, 15, 120)) > 0.2).astype("f"), 0.8)
            tile += share[..., None] * (texture(rng, data, SIDE) - tile)
        tile += rng.normal(0, log_uniform(rng, 0.5, 8), (SIDE, SIDE, 1))
        image = tile.clip(0, 255).astype(np.uint8)
        yield exposure_of(image).undo(image)


def _source(rng: Generator, data: Path) -> np.ndarray:
    kind = rng.random()
    if kind < 0.5:
        paths = _images(data / rng.choice(REAL))
        return _read(paths[rng.integers(len(paths))])
    if kind < 0.62:
        return getattr(photographs, rng.choice(PHOTOGRAPHS))()
    return GENERATORS[rng.integers(len(GENERATORS))](rng, 288)[0]


def texture(rng: Generator, data: Path, size: int) -> np.ndarray:
    """A (size, size, 3) view of any of the sources."""
    image = _source(rng, data)
    side = int(log_uniform(rng, 0.75 * SIDE, min(4 * SIDE, *image.shape[:2])))
    top, left = (rng.integers(length - side + 1) for length in image.shape[:2])
    crop = image[top : top + side, left : left + side]
    method = cv2.INTER_AREA if side > size else cv2.INTER_CUBIC
    view = np.atleast_3d(cv2.resize(crop, (size, size), interpolation=method)).astype(np.float32)
    view = view.mean(axis=2, keepdims=True) if rng.random() < 0.5 else view
    return np.broadcast_to(255 - view if rng.random() < 0.35 else view, (size, size, 3)).copy()


_read = cache(read_image)


@cache
def _images(folder: Path) -> list[Path]:
    return find_images([folder])

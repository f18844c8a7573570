"""From the logits of tiles to one mask."""

from collections.abc import Iterable, Iterator
from itertools import chain

import cv2
import numpy as np

from mmmetallo.imaging.tiling import Tile, plan_tiles, sample_of
from mmmetallo.tasks.card import FLIPS, ModelCard
from mmmetallo.tasks.result import Network


def tile_logits(
    network: Network, image: np.ndarray, card: ModelCard
) -> Iterator[tuple[Tile, np.ndarray]]:
    """Each tile's logits, averaged with those of the card's mirror images.

    Global poolings are taken once, from a sample of the image, and held for all tiles.
    """
    rows = plan_tiles(image.shape[0], image.shape[1], card.tile_size, card.tile_margin)
    sample = image if max(image.shape[:2]) <= card.tile_size else sample_of(image)
    overall = network(sample)
    held = overall.get("pooled")
    for tile in chain(*rows):
        pixels = tile.cut(image)
        is_sample = pixels.shape == sample.shape == image.shape
        logits = (overall if is_sample else network(pixels, held))["logits"]
        for axes in (FLIPS[name] for name in card.flips):
            mirrored = network(np.flip(pixels, axes), held)["logits"]
            logits = logits + np.flip(mirrored, tuple(axis + 1 for axis in axes))
        yield tile, logits / (1 + len(card.flips))


def stitch_mask(
    results: Iterable[tuple[Tile, np.ndarray]],
    seen: tuple[int, ...],
    size: tuple[int, ...],
    confidence: np.ndarray | None = None,
) -> np.ndarray:
    """A mask of `size` from (C, h, w) logits of the tiles of an image resampled to `seen`.

    Logits are brought to full resolution before a class is chosen, so outlines stay smooth.
    `confidence`, if given, is filled with the probability of the chosen class, from 0 to 255.
    """
    mask = np.zeros(size, np.uint8)
    step = np.divide(seen, size)[::-1]  # x, y
    for tile, logits in results:
        start, end = (np.reshape(tile.core, (2, 2)) / step).round().astype(int)
        core = np.s_[start[1] : end[1], start[0] : end[0]]
        target = mask[core]
        origin = (start + 0.5) * step - 0.5 - tile.window[:2]
        if target.size:
            planes = (resample_plane(plane, origin, step, target.shape) for plane in logits)
            choose_classes(planes, target)
            if confidence is not None:
                best = 255 / np.exp(logits - logits.max(axis=0)).sum(axis=0)
                confidence[core] = resample_plane(best, origin, step, target.shape).round()
    return mask


def resample_plane(
    plane: np.ndarray, origin: np.ndarray, step: np.ndarray, size: tuple[int, ...]
) -> np.ndarray:
    """A plane of `size` whose pixel (x, y) is interpolated at `origin` + `step` * (x, y)."""
    height, width = size
    if (step == 1).all():
        left, top = origin.astype(int)
        return plane[top : top + height, left : left + width]
    return cv2.warpAffine(
        plane,
        np.column_stack([np.diag(step), origin]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def choose_classes(planes: Iterable[np.ndarray], target: np.ndarray) -> None:
    """An argmax that holds one plane at a time, and is faster than NumPy's on the first axis."""
    planes = iter(planes)
    best = next(planes)
    for index, plane in enumerate(planes, start=1):
        np.maximum(target, (plane > best) * np.uint8(index), out=target)
        best = np.maximum(best, plane)

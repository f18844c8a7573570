"""From a network's maps of tiles to numbered objects at the image's own resolution."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import Tile, rescale
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.instances.doubts import doubt
from mmmetallo.tasks.instances.enlarging import resample_ids
from mmmetallo.tasks.instances.hills import LOWEST_SUMMIT, number_hills, strips
from mmmetallo.tasks.instances.magnification import find_scale
from mmmetallo.tasks.instances.maps import landscape, maps_of
from mmmetallo.tasks.masks.stitching import stitch_mask, tile_logits
from mmmetallo.tasks.result import Network

SMALLEST_OBJECT, EASILY_MISSED = 6, 150  # areas, in the network's pixels
CLEARLY_FINER = 1.4  # a second look must be at so many times the scale to be worth its time
SURE_SUMMIT = 190  # of 255; a finer look also sees faint hills in an empty background

Objects = tuple[np.ndarray, np.ndarray]  # ids from 1, and the class of each


def find_objects(
    network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, str | None]:
    """Ids from 1, the class of each, and why they are not to be trusted, if so."""
    network = _giving_maps(network, card)
    scale, reason = card.input_scale, None
    if card.object_diameter:
        scale, sight = find_scale(network, specimen_view(image, valid), card.object_diameter)
        reason = doubt(sight, card)
    found = _find_at(scale, network, image, card)
    finer_scale = min(card.finer_look * scale, 1)  # enlarging would show no more
    if finer_scale > CLEARLY_FINER * scale:
        finer = _find_at(finer_scale, network, image, replace(card, flips=()), SURE_SUMMIT)
        found = _with_missed(found, finer, EASILY_MISSED / scale**2)
    return *found, reason


def _find_at(
    scale: float, network: Network, image: np.ndarray, card: ModelCard, lowest: int = LOWEST_SUMMIT
) -> Objects:
    seen = rescale(image, scale)
    height, mask = _stitch(tile_logits(network, seen, card), seen.shape[:2], image.shape[:2])
    return _number(number_hills(height, card.prominence, lowest), mask)


def objects_in(maps: np.ndarray) -> Objects:
    """Ids and classes from the maps of a whole image."""
    return _number(number_hills(landscape(maps)), maps[:-2].argmax(0))


def _giving_maps(network: Network, card: ModelCard) -> Network:
    """A detector with masks gives a tile's "ids" instead, and their "classes" and "scores"."""

    def run(tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        outputs = network(tile, held)
        if "logits" in outputs:
            return outputs
        ids = outputs["ids"]
        is_sure = np.append(False, outputs["scores"] >= card.score_threshold)
        return {"logits": maps_of(ids * is_sure[ids], outputs["classes"], len(card.classes))}

    return run


def _stitch(
    tiles: Iterable[tuple[Tile, np.ndarray]], seen: tuple[int, ...], size: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The landscape at the size `seen` and the class mask at `size`, at a byte a pixel each."""
    height = np.zeros(seen, np.uint8)

    def class_logits() -> Iterator[tuple[Tile, np.ndarray]]:
        for tile, maps in tiles:
            left, top, right, bottom = tile.core
            own = landscape(maps)[top - tile.window[1] :, left - tile.window[0] :]
            height[top:bottom, left:right] = own[: bottom - top, : right - left]
            yield tile, maps[:-2]

    return height, stitch_mask(class_logits(), seen, size)


def _number(hills: np.ndarray, mask: np.ndarray) -> Objects:
    """Each hill's part of the mask, and the class that holds most of it."""
    ids = resample_ids(hills, mask.shape)
    votes = _votes(ids, hills.max(), mask)
    is_kept = votes[:, 1:].sum(1) >= SMALLEST_OBJECT * mask.size / hills.size
    is_kept[0] = False
    numbers = np.cumsum(is_kept, dtype=np.int32) * is_kept
    for strip in strips(ids):
        ids[strip] = numbers[ids[strip]] * (mask[strip] > 0)
    return ids, votes[is_kept, 1:].argmax(1)


def _with_missed(found: Objects, finer: Objects, largest_area: float) -> Objects:
    """Add those small objects of a finer look that lie mostly where nothing was found."""
    (ids, classes), (finer_ids, finer_classes) = found, finer
    free, taken = _votes(finer_ids, len(finer_classes), ids > 0).T[:2]
    is_new = (free > taken) & (free + taken < largest_area)
    is_new[0] = False
    numbers = (len(classes) + np.cumsum(is_new, dtype=np.int32)) * is_new
    for strip in strips(ids):
        np.copyto(ids[strip], numbers[finer_ids[strip]], where=ids[strip] == 0)
    return ids, np.concatenate([classes, finer_classes[is_new[1:]]])


def _votes(ids: np.ndarray, count: int, mask: np.ndarray) -> np.ndarray:
    """A row for each id from 0 to `count`, with its pixels of each of the mask's values."""
    votes = np.zeros((count + 1, int(mask.max()) + 2), np.int64)
    for strip in strips(ids):
        np.add.at(votes.ravel(), (ids[strip] * votes.shape[1] + mask[strip]).ravel(), 1)
    return votes

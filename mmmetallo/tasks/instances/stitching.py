"""From a network's maps of tiles to numbered objects at the image's own resolution."""

from collections.abc import Iterable, Iterator

import numpy as np

from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import Tile, rescale
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.instances.doubts import doubt
from mmmetallo.tasks.instances.enlarging import resample_ids
from mmmetallo.tasks.instances.hills import STRIP_ROWS, number_hills
from mmmetallo.tasks.instances.magnification import find_scale
from mmmetallo.tasks.instances.maps import landscape, maps_of
from mmmetallo.tasks.masks.stitching import stitch_mask, tile_logits
from mmmetallo.tasks.result import Network

SMALLEST_OBJECT = 6  # in the network's pixels


def find_objects(
    network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, str | None]:
    """Ids from 1, the class of each, and why they are not to be trusted, if so."""
    network = _giving_maps(network, card)
    scale, reason = card.input_scale, None
    if card.object_diameter:
        scale, sight = find_scale(network, specimen_view(image, valid), card.object_diameter)
        reason = doubt(sight, card)
    seen = rescale(image, scale)
    views = 1 + len(card.flips)
    tiles = ((tile, maps / views) for tile, maps in tile_logits(network, seen, card))
    height, mask = _stitch(tiles, seen.shape[:2], image.shape[:2])
    return *_number(number_hills(height), mask), reason


def objects_in(maps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _number(hills: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each hill's part of the mask, and the class that holds most of it."""
    ids = resample_ids(hills, mask.shape)
    votes = np.zeros((hills.max() + 1, int(mask.max()) + 2), np.int64)
    strips = [np.s_[top : top + STRIP_ROWS] for top in range(0, len(ids), STRIP_ROWS)]
    for strip in strips:
        np.add.at(votes.ravel(), (ids[strip] * votes.shape[1] + mask[strip]).ravel(), 1)
    is_kept = votes[:, 1:].sum(1) >= SMALLEST_OBJECT * mask.size / hills.size
    is_kept[0] = False
    numbers = np.cumsum(is_kept, dtype=np.int32) * is_kept
    for strip in strips:
        ids[strip] = numbers[ids[strip]] * (mask[strip] > 0)
    return ids, votes[is_kept, 1:].argmax(1)

"""From the dense predictions of tiles to one list of boxes."""

from itertools import pairwise

import cv2
import numpy as np

from mmmetallo.imaging.tiling import Tile
from mmmetallo.tasks.boxes.voting import Found, vote
from mmmetallo.tasks.card import ModelCard

LOWEST_SCORE = 0.05  # of the boxes that vote and that AP is computed on, as in mmdet
SAME_OBJECT_IOU = 0.4  # of two tiles' boxes, within the area that both tiles see
PIECE_ASPECT, BAND_ASPECT = 2, 3.5  # to be joined, both boxes need the first, and one the second
BAND_ALIGNMENT = 0.6  # IoU of two pieces' extents across the band


def tile_boxes(tile: Tile, scores: np.ndarray, boxes: np.ndarray, card: ModelCard) -> Found:
    """Of (P, C) scores and (P, 4) boxes, those that pass NMS and reach into the tile's core."""
    lowest = min(card.score_threshold, LOWEST_SCORE)
    points, classes = np.nonzero(scores > lowest)
    placed = _clip(boxes[points].astype(float) + np.tile(tile.window[:2], 2), tile.window)
    corner_and_size = np.hstack([placed[:, :2], placed[:, 2:] - placed[:, :2]])
    found = Found(placed, classes, scores[points, classes])
    candidates = corner_and_size.tolist(), found.scores.tolist(), classes.tolist()
    best = found.select(np.array(cv2.dnn.NMSBoxesBatched(*candidates, lowest, card.nms_iou), int))
    if card.box_voting:
        best = vote(best, found, card.nms_iou, card.voter_spacings)
    counted = (_areas(_clip(best.boxes, tile.core)) > 0) & (best.scores > lowest)
    return best.select(counted)


def stitch_boxes(tiles: list[list[Tile]], by_tile: dict[Tile, Found], longest: float) -> Found:
    """One box an object, best first, however many tiles it lies in.

    A detector covers a band longer than the `longest` that it has learnt with a chain of boxes.
    A shorter chain is of objects that it has told apart.
    """
    found = _join_tiles(tiles, by_tile) if len(by_tile) > 1 else by_tile[tiles[0][0]]
    links = np.concatenate([_band_pieces(found, axis) for axis in (0, 1)])
    chains, chain_of = _join(found, links)
    is_long = (chains.boxes[:, 2:] - chains.boxes[:, :2]).max(axis=1) > longest
    found = _join(found, links[is_long[chain_of[links[:, 0]]]])[0]
    return found.select(np.argsort(-found.scores, kind="stable"))


def _join_tiles(tiles: list[list[Tile]], by_tile: dict[Tile, Found]) -> Found:
    """Join the boxes that neighbouring tiles agree on.

    Each side of a joined box comes from the tile whose core holds that side. A box that no
    neighbour confirms counts if its centre is in its own tile's core.
    """
    found = Found(*map(np.concatenate, zip(*by_tile.values(), strict=True)))
    counts = [len(each.boxes) for each in by_tile.values()]
    first = dict(zip(by_tile, np.cumsum([0, *counts]), strict=False))
    cores = np.repeat([tile.core for tile in by_tile], counts, axis=0)
    centres = (found.boxes[:, :2] + found.boxes[:, 2:]) / 2
    counted = ((cores[:, :2] <= centres) & (centres < cores[:, 2:])).all(1)

    links = []
    for axis, lines in enumerate([tiles, zip(*tiles, strict=True)]):
        for before, after in (pair for line in lines for pair in pairwise(line)):
            shared = (*after.window[:2], *before.window[2:])
            pairs = _match(by_tile[before], by_tile[after], shared)
            pairs += [first[before], first[after]]
            ends, starts, edge = (pairs[:, 0], axis + 2), (pairs[:, 1], axis), after.core[axis]
            found.boxes[ends] = found.boxes[ends].clip(max=edge)
            found.boxes[starts] = found.boxes[starts].clip(min=edge)
            counted[pairs] = True
            links.append(pairs)
    renumbered = np.cumsum(counted) - 1
    return _join(found.select(counted), renumbered[np.concatenate(links)])[0]


def _match(one: Found, other: Found, shared: tuple[int, ...]) -> np.ndarray:
    """(K, 2) indices of boxes that are each other's best match within `shared`."""
    clipped = [_clip(each.boxes, shared) for each in (one, other)]
    rows, columns = (np.flatnonzero(_areas(boxes)) for boxes in clipped)
    if not (len(rows) and len(columns)):
        return np.empty((0, 2), int)
    a, b = clipped[0][rows, None], clipped[1][columns]
    common = _areas(_clip(a, b))
    iou = common / (_areas(a) + _areas(b) - common)
    iou *= one.classes[rows, None] == other.classes[columns]
    best = iou.argmax(1)
    mutual = (iou.argmax(0)[best] == np.arange(len(rows))) & (iou.max(1) > SAME_OBJECT_IOU)
    return np.column_stack([rows[mutual], columns[best[mutual]]])


def _band_pieces(found: Found, axis: int) -> np.ndarray:
    """(K, 2) indices of slender boxes that overlap end to end along `axis`."""
    start, end = found.boxes[:, axis], found.boxes[:, axis + 2]
    low, high = found.boxes[:, 1 - axis], found.boxes[:, 3 - axis]
    is_band = end - start >= BAND_ASPECT * (high - low)
    slender = np.flatnonzero(end - start >= PIECE_ASPECT * (high - low))
    slender = slender[np.argsort(low[slender])]
    reach = np.searchsorted(low[slender], high[slender])
    pairs = [np.empty((0, 2), int)]
    for position, piece in enumerate(slender):
        near = slender[position + 1 : reach[position]]
        common = np.minimum(high[near], high[piece]) - low[near]
        aligned = common > BAND_ALIGNMENT * (np.maximum(high[near], high[piece]) - low[piece])
        overlapping = (start[near] < end[piece]) & (start[piece] < end[near])
        alike = found.classes[near] == found.classes[piece]
        near = near[aligned & overlapping & alike & (is_band[near] | is_band[piece])]
        pairs.append(np.column_stack([np.full_like(near, piece), near]))
    return np.concatenate(pairs)


def _join(found: Found, links: np.ndarray) -> tuple[Found, np.ndarray]:
    """The box around each group of linked boxes, with their best score, and each box's group."""
    if not len(links):
        return found, np.arange(len(found.boxes))
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(links)), links.T), shape=(len(found.boxes),) * 2)
    groups = connected_components(graph, directed=False)[1]
    joined = found.select(np.unique(groups, return_index=True)[1])
    np.minimum.at(joined.boxes[:, :2], groups, found.boxes[:, :2])
    np.maximum.at(joined.boxes[:, 2:], groups, found.boxes[:, 2:])
    np.maximum.at(joined.scores, groups, found.scores)
    return joined, groups


def _clip(boxes: np.ndarray, to: tuple[int, ...] | np.ndarray) -> np.ndarray:
    bounds = np.asarray(to)
    return boxes.clip(bounds[..., [0, 1, 0, 1]], bounds[..., [2, 3, 2, 3]])


def _areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).prod(-1)

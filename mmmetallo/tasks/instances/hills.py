"""Numbering the hills of a landscape in which each object is a hill.

Each tile is split at all of its valleys, and the pieces are then joined across the whole image.
The cut between two tiles is a valley of no depth, so it leaves no trace in objects of any size.
"""

from itertools import chain

import cv2
import numpy as np

from mmmetallo.imaging.tiling import plan_tiles
from mmmetallo.tasks.card import ModelCard

LOWEST_SUMMIT = 145  # of 255
TILE_SIZE = 1024
STRIP_ROWS = 256


def number_hills(
    height: np.ndarray, prominence: int = ModelCard.prominence, lowest: int = LOWEST_SUMMIT
) -> np.ndarray:
    """Int32 numbers from 1 for a uint8 landscape, and 0 where its height is 0.

    A summit is a hill of its own if it stands `prominence` above the pass to any higher one,
    and is not under `lowest`. An island with no such summit gets 0.
    """
    pieces = np.zeros(height.shape, np.int32)
    summits = [np.zeros(1, np.uint8)]
    for tile in chain(*plan_tiles(height.shape[0], height.shape[1], TILE_SIZE, 0)):
        own, own_summits = _split(tile.cut(height))
        np.add(own, sum(map(len, summits)) - 1, out=tile.cut(pieces), where=own > 0)
        summits.append(own_summits)
    numbers = _join(np.concatenate(summits), _passes(pieces, height), prominence, lowest)
    for strip in strips(pieces):
        pieces[strip] = numbers[pieces[strip]]
    return pieces


def strips(image: np.ndarray) -> list[slice]:
    """Bands of rows. Work done on one at a time needs no large temporary array."""
    return [np.s_[top : top + STRIP_ROWS] for top in range(0, len(image), STRIP_ROWS)]


def _split(height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A piece for each local summit, and the summits' heights."""
    from skimage.morphology import local_maxima
    from skimage.segmentation import watershed

    is_summit = local_maxima(np.pad(height, 1), connectivity=1)[1:-1, 1:-1]
    count, markers = cv2.connectedComponents(is_summit.astype(np.uint8), connectivity=4)
    summits = np.zeros(count, np.uint8)
    summits[markers[is_summit]] = height[is_summit]
    return watershed(255 - height, markers, mask=height > 0), summits[1:]


def _passes(pieces: np.ndarray, height: np.ndarray) -> np.ndarray:
    """Rows of two pieces that meet and the highest point at which they do, highest first."""
    found = []
    for strip in strips(pieces):
        own, level = (each[strip.start : strip.stop + 1] for each in (pieces, height))
        for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
            meet = own[here] != own[there]
            pairs = own[here][meet].astype(np.int64) << 32 | own[there][meet]
            levels = np.minimum(level[here][meet], level[there][meet])
            order = np.argsort(255 - levels, kind="stable")
            pairs, first = np.unique(pairs[order], return_index=True)
            found.append(np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF, levels[order[first]]]))
    passes = np.concatenate(found)
    passes = passes[passes[:, 2] > 0]
    return passes[np.argsort(-passes[:, 2], kind="stable")]


def _join(summits: np.ndarray, passes: np.ndarray, prominence: int, lowest: int) -> np.ndarray:
    """The hill of each piece."""
    heights, parents = summits.tolist(), list(range(len(summits)))

    def root(piece: int) -> int:
        while parents[piece] != piece:
            parents[piece] = parents[parents[piece]]
            piece = parents[piece]
        return piece

    for one, other, level in zip(*passes.T.tolist(), strict=True):
        low, high = root(one), root(other)
        if heights[low] > heights[high]:
            low, high = high, low
        if heights[low] - level < prominence or heights[low] < lowest:
            parents[low] = high
    roots = np.array([root(piece) for piece in range(len(parents))])
    return np.unique(roots * (summits[roots] >= lowest), return_inverse=True)[1].astype(np.int32)

"""A binary mask as horizontal runs of pixels, grouped by particle."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

BATCH_RUNS = 1 << 15  # small enough for the cache; it also bounds the memory that a mosaic takes


class Runs(NamedTuple):
    """The runs of whole particles, sorted by particle, row and column."""

    owner: np.ndarray  # the particle, counted from 0 in each batch
    y: np.ndarray
    left: np.ndarray
    length: np.ndarray
    exposed: np.ndarray  # (3, N) pixels with background above, above right and above left
    cut: np.ndarray  # whether the run has a neighbour outside the valid area


def find_runs(mask: np.ndarray, valid: np.ndarray | None) -> Iterator[Runs]:
    """Yield at least one batch of the 8-connected particles, in the order of a raster scan."""
    # A frame of background keeps the rows apart when the image is read as one line.
    framed = np.pad(mask, 1)
    stride = framed.shape[1]
    ends = np.flatnonzero(framed.ravel()[1:] != framed.ravel()[:-1]) + 1
    start, stop = ends[0::2], ends[1::2]
    owner = _label(framed, start)
    cut = np.zeros(len(start), bool) if valid is None else _meets(~valid, ends)

    # The number of particle pixels before any place on that line is linear between these knots.
    knots = np.append(0.0, ends)
    before = np.append([0.0, 0.0], np.repeat(np.cumsum(stop - start), 2))[:-1]
    offsets = stride + np.array([[0], [-1], [1]])

    order = np.argsort(owner, kind="stable")
    owner = owner[order]
    splits = np.unique(np.searchsorted(owner, owner[BATCH_RUNS::BATCH_RUNS]))
    for rows, owners in zip(np.split(order, splits), np.split(owner, splits), strict=True):
        length = stop[rows] - start[rows]
        y, left = np.divmod(start[rows] - stride - 1, stride)
        above = np.interp(
            np.stack([start[rows], stop[rows]], 1) - offsets[..., None], knots, before
        )
        exposed = length - (above[..., 1] - above[..., 0])
        yield Runs(owners - owners[:1], y, left, length, exposed, cut[rows])


def _label(framed: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Number each run's particle from 0, in raster order whatever order OpenCV took."""
    count, labels = cv2.connectedComponents(framed.view(np.uint8), connectivity=8)
    label = labels.ravel()[start] - 1
    first_run = np.full(count - 1, len(start))
    np.minimum.at(first_run, label, np.arange(len(start)))
    return np.argsort(np.argsort(first_run))[label]


def _meets(region: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each run of the framed image, whether it has a neighbour in `region`."""
    near = cv2.dilate(np.pad(region, 1).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.maximum.reduceat(near.ravel(), ends)[0::2] > 0

"""A binary mask, or an id image, as horizontal runs of pixels, grouped by particle."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from mmmetallo.imaging.stored import row_bands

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

    for rows, owners in _batches(owner):
        length = stop[rows] - start[rows]
        y, left = np.divmod(start[rows] - stride - 1, stride)
        above = np.interp(
            np.stack([start[rows], stop[rows]], 1) - offsets[..., None], knots, before
        )
        exposed = length - (above[..., 1] - above[..., 0])
        yield Runs(owners, y, left, length, exposed, cut[rows])


def find_numbered_runs(
    ids: np.ndarray, valid: np.ndarray | None
) -> tuple[np.ndarray, Iterator[Runs]]:
    """The ids that occur, and at least one batch of their runs. Other objects are background."""
    near = None if valid is None else cv2.dilate((~valid).view(np.uint8), np.ones((3, 3), np.uint8))
    bands = (_band_runs(ids, near, band) for band in row_bands(*ids.shape))
    runs = Runs(*(np.concatenate(column, axis=-1) for column in zip(*bands, strict=True)))
    numbers, owner = np.unique(runs.owner, return_inverse=True)
    return numbers, (
        Runs(owners, *(column[..., rows] for column in runs[1:]))
        for rows, owners in _batches(owner)
    )


def _band_runs(ids: np.ndarray, near_invalid: np.ndarray | None, band: slice) -> Runs:
    """The runs in a band of rows, in raster order, with the id as `owner`."""
    framed = np.pad(ids[max(band.start - 1, 0) : band.stop], ((int(band.start == 0), 0), (1, 1)))
    here, width = framed[1:, 1:-1], ids.shape[1]
    begins = here != framed[1:, :-2]
    begins[:, 0] = True
    start = np.flatnonzero(begins)
    y, left = np.divmod(start, width)
    above = framed[:-1, 1:-1], framed[:-1, 2:], framed[:-1, :-2]
    exposed = np.array(
        [np.add.reduceat((here != each).ravel(), start, dtype=int) for each in above]
    )
    cut = np.zeros(len(start), bool)
    if near_invalid is not None:
        cut = np.maximum.reduceat(near_invalid[band].ravel(), start) > 0
    columns = here[y, left], y + band.start, left, np.diff(start, append=here.size), exposed, cut
    return Runs(*(column[..., columns[0] > 0] for column in columns))


def _batches(owner: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positions of the runs of whole particles, with their owners counted from 0."""
    order = np.argsort(owner, kind="stable")
    owner = owner[order]
    splits = np.unique(np.searchsorted(owner, owner[BATCH_RUNS::BATCH_RUNS]))
    for rows, owners in zip(np.split(order, splits), np.split(owner, splits), strict=True):
        yield rows, owners - owners[:1]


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

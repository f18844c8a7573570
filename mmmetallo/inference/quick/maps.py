"""The feature maps of one tile: filters for the outlines, and a pretrained trunk for the texture.

Stored models depend on every number here. Cell i of a map of stride s is centred on pixel s * i.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from mmmetallo.tasks.result import Network

TRUNK = Path(__file__).parents[1] / "weights" / "quick_trunk.onnx"
TRUNK_SHA256 = "b8757039290a3b683117842ad6e0d1a96fe5e772df50b1dcd708e01c78114da0"
CREDIT = (
    "Features distilled from timm/resnet18.a1_in1k (Wightman, Touvron and Jegou, arXiv:2110.00476)"
    " and DINOv2 (Oquab et al., arXiv:2304.07193)."
)
LICENCE = "Apache-2.0"
TRUNK_STRIDES = (4, 8, 16)
FILTERS, FEATURES = 33, 481  # the filters come first


class Map(NamedTuple):
    stride: int
    values: np.ndarray  # (h, w, C) float32


def maps_of(planes: np.ndarray) -> list[Map]:
    """Of (3, H, W) planes whose exposure is undone. The maps may reach a little beyond them."""
    # With one pixel more than whole cells, there is a cell on the last pixel too.
    padding = [(0, (1 - length) % TRUNK_STRIDES[-1]) for length in planes.shape[1:]]
    planes = np.pad(planes, [(0, 0), *padding], "reflect")
    learnt = (values[0] for values in _trunk()(planes[None]).values())
    return [*_filter_maps(planes), *map(Map, TRUNK_STRIDES, learnt)]


@cache
def _trunk() -> Network:
    from mmmetallo.inference.onnx_file import OnnxNetwork  # the threshold starts faster without it

    return OnnxNetwork(TRUNK.read_bytes(), may_overflow=False)


def _filter_maps(planes: np.ndarray) -> list[Map]:
    red, green, blue = planes
    sharp = _blur((red + green + blue) / 3, 0.7)
    soft = _blur(sharp, 1.2)
    half = _blur(cv2.pyrDown(soft), 1.1)
    quarter = _blur(cv2.pyrDown(half), 1.1)
    wide = _blur(quarter, 2.4)
    tints = [_blur(red - green, 1), _blur(green - blue, 1)]
    # Soft thresholds let a linear classifier pick out a grey that lies between two others.
    steps = [np.tanh(2 * (sharp - level)) for level in (-1.5, -0.75, 0, 0.75, 1.5)]
    surroundings = (soft, 1), (half, 2), (quarter, 4), (wide, 4)
    steps += [np.tanh(3 * (sharp - _enlarge(plane, stride))) for plane, stride in surroundings]
    groups = {
        1: [*_shape(sharp), *_shape(soft), *steps, *tints],
        2: [*_shape(half), *(_blur(cv2.pyrDown(tint), 1.5) for tint in tints)],
        4: [*_shape(quarter), *_shape(wide)],
    }
    return [Map(stride, np.moveaxis(np.array(own), 0, 2)) for stride, own in groups.items()]


def _shape(plane: np.ndarray) -> Iterator[np.ndarray]:
    """Level, slope, and how far it is a blob or a ridge."""
    dx, dy, dxx, dxy, dyy = (
        cv2.Sobel(plane, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
    )
    yield plane
    yield _root_of_length(dx, dy)
    yield dxx + dyy
    yield _root_of_length(dxx - dyy, 2 * dxy)


def _root_of_length(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """OpenCV's `magnitude` would round differently from run to run, by where the arrays lie."""
    return np.sqrt(np.sqrt(x * x + y * y))


def _blur(plane: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), sigma)


def _enlarge(plane: np.ndarray, factor: int) -> np.ndarray:
    """Smoothly, by a power of two, keeping the first cell and the last at the ends."""
    for _ in range(factor.bit_length() - 1):
        plane = cv2.pyrUp(plane)[:-1, :-1]
    return plane


def edge_guide(maps: list[Map]) -> np.ndarray:
    """The mixture of grey and the two tints that varies most. In a grey image it is the grey."""
    planes = np.moveaxis(maps[0].values, 2, 0)[[0, -2, -1]]
    mixture = np.linalg.eigh(np.cov(planes[:, ::4, ::4].reshape(3, -1), bias=True))[1][:, -1]
    return np.tensordot(mixture.astype(np.float32), planes, 1)


def vectors_at(maps: list[Map], places: np.ndarray) -> np.ndarray:
    """(N, FEATURES) at (N, 2) rows and columns, interpolated between the cells."""
    parts = []
    for stride, values in maps:
        cells, rest = np.divmod(places, stride)
        (top, left), (bottom, right) = cells.T, (cells + (rest > 0)).T
        down, across = (rest / stride).astype(np.float32).T[..., None]
        upper, lower = (
            values[row, left] * (1 - across) + values[row, right] * across for row in (top, bottom)
        )
        parts.append(upper * (1 - down) + lower * down)
    return np.hstack(parts)


def weighted_sums(maps: list[Map], weights: np.ndarray) -> np.ndarray:
    """A full-size plane for each row of weights. Each map is weighed at its own, small size."""
    sums: dict[int, np.ndarray] = {}
    ends = np.cumsum([values.shape[2] for _, values in maps])
    for (stride, values), own in zip(maps, np.split(weights, ends[:-1], axis=1), strict=True):
        planes = (own @ values.reshape(-1, values.shape[2]).T).reshape(-1, *values.shape[:2])
        sums[stride] = planes + sums.get(stride, 0)
    for coarse, fine in pairwise(sorted(sums, reverse=True)):
        for source, target in zip(sums[coarse], sums[fine], strict=True):
            target += _enlarge(source, coarse // fine)
    return sums[1]

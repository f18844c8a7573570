"""Finding a scale at which a network sees an image's particles at a size that it has learnt."""

from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import patches_of, rescale
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.masks.doubts import NEXT_TO_NOTHING
from mmmetallo.tasks.result import Network

SIDE, PATCHES = 192, 5  # of the squares that one look shows the network
SMALLEST_SCALE, LARGEST_SCALE = 0.05, 2.0
TOLERANCE = 0.1  # on the log of a ratio of scales
MOST_LOOKS = 4
SMALLEST_VIEW = 200  # pixels along the longer side
CLEARLY_MORE = 1.3  # times the cover


class Sight(NamedTuple):
    scale: float
    cover: float  # the share of the area that is marked
    diameter: float  # the `thickness` of that, in the image's pixels; 0 for next to nothing


def find_scale(
    network: Network, image: np.ndarray, card: ModelCard, valid: np.ndarray | None = None
) -> float:
    """The scale nearest to the card's own that brings the particles within its diameters."""
    usual = card.input_scale
    if not card.particle_diameters:
        return usual
    (least, greatest), image = card.particle_diameters, specimen_view(image, valid)
    sight = _first_sight(network, image, usual)
    for _ in range(MOST_LOOKS):
        own = sight.diameter
        wanted = np.clip(own * usual, least, greatest) / own if own else sight.scale
        scale = float(np.clip(wanted, SMALLEST_SCALE, LARGEST_SCALE))
        if abs(np.log(scale / sight.scale)) < TOLERANCE:
            break
        sight = _look(network, image, scale)
    return usual if abs(np.log(scale / usual)) < TOLERANCE else scale


def thickness(area: float, steps: float) -> float:
    """4 area / perimeter: a disc's diameter, or twice a lath's width.

    `steps` counts the pixel edges along the outline, a staircase 4 / pi times as long as its curve.
    """
    return 4 * area / max(steps * np.pi / 4, 1)


def _first_sight(network: Network, image: np.ndarray, scale: float) -> Sight:
    """Particles far too large go unseen, so a coarser look wins if it shows clearly more."""
    best = _look(network, image, scale)
    while (scale := scale / 4) * max(image.shape[:2]) >= SMALLEST_VIEW:
        sight = _look(network, image, scale)
        best = sight if sight.diameter and sight.cover > CLEARLY_MORE * best.cover else best
    return best


def _look(network: Network, image: np.ndarray, scale: float) -> Sight:
    pixels = area = steps = 0
    for patch in patches_of(image, round(SIDE / scale), PATCHES):
        logits = network(rescale(patch, scale))["logits"]
        marked = logits[1:].max(axis=0) > logits[0]
        pixels, area = pixels + marked.size, area + int(marked.sum())
        steps += sum(int(np.diff(marked, axis=axis).sum()) for axis in (0, 1))
    diameter = thickness(area, steps) / scale if area >= NEXT_TO_NOTHING * pixels else 0.0
    return Sight(scale, area / pixels, diameter)

"""Finding a scale at which a network sees an image's particles at a size that it has learnt."""

import numpy as np

from mmmetallo.imaging.tiling import patches_of, rescale
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.masks.doubts import NEXT_TO_NOTHING
from mmmetallo.tasks.result import Network

SIDE, PATCHES = 192, 5
SMALLEST_SCALE, LARGEST_SCALE = 0.05, 2.0
TOLERANCE, MOST_LOOKS = 0.1, 4


def find_scale(network: Network, image: np.ndarray, card: ModelCard) -> float:
    """The scale nearest to the card's own that brings the particles within its diameters."""
    scale = usual = card.input_scale
    if not card.particle_diameters:
        return usual
    for _ in range(MOST_LOOKS):
        own = _diameter_at(network, image, scale) / scale
        wanted = np.clip(own * usual, *card.particle_diameters) / own if own else scale
        before, scale = scale, float(np.clip(wanted, SMALLEST_SCALE, LARGEST_SCALE))
        if abs(np.log(scale / before)) < TOLERANCE:
            break
    return usual if abs(np.log(scale / usual)) < TOLERANCE else scale


def _diameter_at(network: Network, image: np.ndarray, scale: float) -> float:
    """4 area / perimeter of all that is marked, as the network sees it; 0 for next to nothing."""
    pixels = area = steps = 0
    for patch in patches_of(image, round(SIDE / scale), PATCHES):
        logits = network(rescale(patch, scale))["logits"]
        marked = logits[1:].max(axis=0) > logits[0]
        pixels, area = pixels + marked.size, area + int(marked.sum())
        steps += sum(int(np.diff(marked, axis=axis).sum()) for axis in (0, 1))
    perimeter = max(steps, 1) * np.pi / 4  # a staircase is 4 / pi times as long as its curve
    return 4 * area / perimeter if area >= NEXT_TO_NOTHING * pixels else 0.0

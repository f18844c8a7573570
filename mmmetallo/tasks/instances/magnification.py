"""Finding the scale at which a network sees an image's objects at the size that it knows best."""

from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.tiling import rescale
from mmmetallo.tasks.instances.hills import number_hills
from mmmetallo.tasks.instances.maps import boundary_map, is_object, landscape, mean_diameter
from mmmetallo.tasks.result import Network

LADDER = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2)
SMALLEST_SCALE, LARGEST_SCALE = 0.03, 2.5
SMALLEST_VIEW = 48  # pixels along the longer side
GLANCE, STUDY = (160, 2), (224, 5)  # the side of a patch, and their number
PLACES = np.array([(0.5, 0.5), (0.1, 0.1), (0.9, 0.9), (0.1, 0.9), (0.9, 0.1)])
TOLERANCE, MOST_STUDIES = 0.12, 3


class Sight(NamedTuple):
    """What the network makes of patches of an image at one scale."""

    scale: float
    diameter: float  # of the objects, as the network sees them; 0 if there are none
    cover: float  # their share of the area
    clarity: float  # the Dice overlap of their outlines with the boundary map


def find_scale(network: Network, image: np.ndarray, diameter: float) -> tuple[float, Sight]:
    """The scale that makes objects `diameter` pixels across, and the last sight on the way.

    Texture can pass for small objects, and clusters for large ones. So all scales are tried, and
    the search goes on from the one that shows the clearest objects of about that size.
    """

    def merit(sight: Sight) -> float:
        return sight.clarity * np.exp(-(np.log(max(sight.diameter, 1) / diameter) ** 2) / 2)

    def next_scale(sight: Sight) -> float:
        seen = np.clip(sight.diameter or diameter, diameter / 2, diameter * 2)
        return scale_for(seen / sight.scale, diameter)

    scales = [each for each in LADDER if each * max(image.shape[:2]) >= SMALLEST_VIEW or each >= 1]
    sight = max((look(network, image, scale, *GLANCE) for scale in scales), key=merit)
    for _ in range(MOST_STUDIES):
        sight = look(network, image, next_scale(sight), *STUDY)
        if abs(np.log(next_scale(sight) / sight.scale)) < TOLERANCE:
            break
    return next_scale(sight), sight


def scale_for(diameter: float, wanted: float) -> float:
    return float(np.clip(wanted / diameter, SMALLEST_SCALE, LARGEST_SCALE)) if diameter else 1.0


def look(network: Network, image: np.ndarray, scale: float, side: int, patches: int) -> Sight:
    sums = np.zeros(5)
    for patch in _patches(image, round(side / scale), patches):
        maps = network(rescale(patch, scale))["logits"]
        inside = is_object(maps)
        outline, boundary = boundary_map(number_hills(landscape(maps)) * inside), maps[-2]
        outline, boundary = outline[inside], boundary[inside]
        sums += inside.size, len(outline), outline.sum(), boundary.sum(), outline @ boundary
    pixels, area, outermost, expected, agreed = sums
    clarity = 2 * agreed / (outermost + expected + side / 8)  # a few stray pixels are no evidence
    return Sight(scale, mean_diameter(area, outermost), area / pixels, clarity)


def _patches(image: np.ndarray, side: int, count: int) -> list[np.ndarray]:
    if image.shape[0] * image.shape[1] <= count * side**2:
        return [image]
    corners = (PLACES[:count] * np.maximum(np.subtract(image.shape[:2], side), 0)).astype(int)
    return [image[top : top + side, left : left + side] for top, left in corners]

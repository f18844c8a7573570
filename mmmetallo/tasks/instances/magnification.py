"""Finding the scale at which a network sees an image's objects at the size that it knows best."""

from typing import NamedTuple

import numpy as np

from mmmetallo.imaging.tiling import patches_of, rescale
from mmmetallo.tasks.instances.hills import number_hills
from mmmetallo.tasks.instances.maps import (
    boundary_map,
    depth_map,
    is_object,
    landscape,
    mean_diameter,
)
from mmmetallo.tasks.result import Network

LADDER = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2)
SMALLEST_SCALE, LARGEST_SCALE = 0.03, 2.5
SMALLEST_VIEW = 48  # pixels along the longer side
GLANCE, STUDY = (160, 2), (224, 5)  # the side of a patch, and their number
FEW_OBJECTS = 3  # so few can look clear by chance
TOLERANCE, MOST_STUDIES = 0.12, 3


class Sight(NamedTuple):
    """What the network makes of patches of an image at one scale."""

    scale: float
    diameter: float  # of the objects, as the network sees them; 0 if there are none
    cover: float  # their share of the area
    clarity: float  # how much of the variance in their depth the depth map explains, from 0 to 1
    objects: int


def find_scale(network: Network, image: np.ndarray, diameter: float) -> tuple[float, Sight]:
    """The scale that makes objects `diameter` pixels across, and the last sight on the way.

    Texture can pass for small objects, and clusters for large ones. So all scales are tried, and
    the search goes on from the one that shows the clearest objects of about that size.
    """

    def merit(sight: Sight) -> float:
        nearness = np.exp(-(np.log(max(sight.diameter, 1) / diameter) ** 2) / 2)
        return (sight.clarity + 0.01) * nearness * sight.objects / (sight.objects + FEW_OBJECTS)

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
    pixels = outermost = count = 0
    implied, predicted = [], []
    for patch in patches_of(image, round(side / scale), patches):
        maps = network(rescale(patch, scale))["logits"]
        inside = is_object(maps)
        ids = number_hills(landscape(maps)) * inside
        outline = boundary_map(ids)
        implied.append(depth_map(ids, outline)[inside])
        predicted.append(maps[-1][inside])
        pixels, outermost = pixels + ids.size, outermost + int(outline[inside].sum())
        count += int(ids.max())
    depth = np.concatenate(implied)
    if not outermost:
        return Sight(scale, 0, len(depth) / pixels, 0, count)
    clarity = 1 - np.square(depth - np.concatenate(predicted)).mean() / (depth.var() + 1e-6)
    diameter = mean_diameter(len(depth), outermost)
    return Sight(scale, diameter, len(depth) / pixels, max(float(clarity), 0), count)

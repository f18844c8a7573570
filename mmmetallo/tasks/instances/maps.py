"""The maps by which a network tells objects apart.

They are (1 + classes + 2, H, W): the logits of the background and of each class, then whether a
pixel lies on a boundary and how deep it lies in its object, both from 0 to 1.
"""

import cv2
import numpy as np

from mmmetallo.imaging.draw import IGNORED

NO_LABEL = -1  # among ids, where 0 is the background
BOUNDARY_SHARE = 0.3  # of the landscape's height; the rest is depth
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def class_mask(ids: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], classes + 1, [IGNORED]]).astype(np.uint8)[ids]


def boundary_map(ids: np.ndarray) -> np.ndarray:
    """1 on the pixels at either side of an object's outline."""
    labelled = ids.astype(np.float32)
    highest = cv2.dilate(labelled, CROSS)
    labelled[ids == NO_LABEL] = np.inf
    return (highest > cv2.erode(labelled, CROSS)).astype(np.uint8)


def depth_map(ids: np.ndarray, boundary: np.ndarray) -> np.ndarray:
    """The distance from the outline as a share of the object's greatest; 0 outside objects."""
    inside = ids > 0
    distance = cv2.distanceTransform((inside & (boundary == 0)).view(np.uint8), cv2.DIST_L2, 5)
    distance = (distance.clip(max=max(ids.shape)) + 0.5) * inside
    greatest = np.full(ids.max() + 2, 0.5, np.float32)
    np.maximum.at(greatest, ids.ravel(), distance.ravel())
    return distance / greatest[ids]


def maps_of(ids: np.ndarray, classes: np.ndarray, count: int) -> np.ndarray:
    """Maps that give these objects back. They are flat inside, so that no neck is cut."""
    boundary = boundary_map(ids)
    one_hot = class_mask(ids, classes) == np.arange(count + 1)[:, None, None]
    return np.array([*one_hot, boundary, (ids > 0) * (1 - boundary)], np.float32)


def is_object(maps: np.ndarray) -> np.ndarray:
    return maps[1:-2].max(0) > maps[0]


def landscape(maps: np.ndarray) -> np.ndarray:
    """Objects as hills. It reaches a pixel beyond them: outlines are settled at full resolution."""
    boundary, depth, inside = maps[-2], maps[-1], is_object(maps)
    height = 1 + 254 * (BOUNDARY_SHARE * (1 - boundary) * inside + (1 - BOUNDARY_SHARE) * depth)
    return height.astype(np.uint8) * cv2.dilate(inside.view(np.uint8), np.ones((3, 3), np.uint8))


def mean_diameter(area: float, outermost: float) -> float:
    """Of discs with this area and so many outermost pixels. It suits mixed sizes and laths too."""
    # 4 area / perimeter, where a round outline has 0.9 outermost pixels for each pixel of length.
    return 3.6 * area / max(outermost, 1)


def diameter_of(ids: np.ndarray) -> float:
    """The objects' `mean_diameter`, or 0 if there are none."""
    inside = ids > 0
    return mean_diameter(float(inside.sum()), float(boundary_map(ids)[inside].sum()))

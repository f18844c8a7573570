"""Id images: each object has a number of its own, and 0 is none."""

import cv2
import numpy as np

from mmmetallo.imaging.draw import IGNORED

# An (H, W) int32 id image, and the uint8 mask index of each id, starting with that of id 0.
Numbered = tuple[np.ndarray, np.ndarray]


def number_regions(mask: np.ndarray) -> Numbered:
    """Each 8-connected region of a class as an object."""
    ids, indices = np.zeros(mask.shape, np.int32), [0]
    for index in indices_in(mask):
        inside = mask == index
        count, regions = cv2.connectedComponents(inside.view(np.uint8))
        np.add(regions, len(indices) - 1, out=ids, where=inside)
        indices += [index] * (count - 1)
    return ids, np.array(indices, np.uint8)


def split_regions(ids: np.ndarray) -> np.ndarray:
    """A number for each 8-connected region of one number."""
    from skimage.measure import label  # slow to import

    return label(ids, connectivity=2).astype(np.int32)


def objects_of(numbered: Numbered) -> tuple[np.ndarray, np.ndarray]:
    """The ids of a class that occur, as 1 to N, and their classes without the background."""
    ids, indices = numbered
    is_kept = (id_areas(ids, len(indices)) > 0) & (indices != 0) & (indices != IGNORED)
    if not is_kept[1:].all():
        ids = np.where(is_kept, is_kept.cumsum(), 0).astype(np.int32)[ids]
    return ids, indices[is_kept].astype(np.int64) - 1


def id_areas(ids: np.ndarray, count: int = 0) -> np.ndarray:
    """The pixels of each id from 0, for at least `count` ids."""
    return np.bincount(ids.ravel(), minlength=count)


def id_boxes(ids: np.ndarray) -> np.ndarray:
    """(N, 4) pixel-edge boxes of the ids 1 to N."""
    from scipy.ndimage import find_objects  # slow to import

    boxes = [(xs.start, ys.start, xs.stop, ys.stop) for ys, xs in find_objects(ids)]
    return np.array(boxes).reshape(-1, 4)


def touching(ids: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(N,) whether each object would fuse with another in a class mask."""
    touches = np.zeros(len(classes), bool)
    for here, there in (
        (ids[:, :-1], ids[:, 1:]),
        (ids[:-1], ids[1:]),
        (ids[:-1, :-1], ids[1:, 1:]),
        (ids[:-1, 1:], ids[1:, :-1]),
    ):
        meet = (here != there) & (here > 0) & (there > 0)
        pairs = np.stack([here[meet], there[meet]]) - 1
        touches[pairs[:, classes[pairs[0]] == classes[pairs[1]]]] = True
    return touches


def indices_in(mask: np.ndarray) -> list[int]:
    """The indices that occur in a mask, except the background's."""
    return (np.flatnonzero(cv2.calcHist([mask], [0], None, [255], [1, 256])) + 1).tolist()

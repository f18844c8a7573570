"""Islands in a predicted mask that are too small, or too doubtful, to be particles.

They hardly change an area fraction, but each would count as a particle.
"""

from collections.abc import Sequence

import cv2
import numpy as np

LARGEST_DOUBTFUL = 64**2  # pixels; a larger region is no speck


def remove_specks(mask: np.ndarray, limits: Sequence[int]) -> None:
    """Dissolve each class's islands below its area, in place."""
    for index, limit in enumerate(limits, start=1):
        if limit > 1:
            islands, areas = _islands(mask == index)
            on_border = np.concatenate([islands[0], islands[-1], islands[:, 0], islands[:, -1]])
            is_speck = areas < limit
            is_speck[on_border] = False  # most of such an island may lie beyond the field
            _dissolve(mask, islands, is_speck)


def remove_doubtful(mask: np.ndarray, confidence: np.ndarray, limits: Sequence[float]) -> None:
    """Dissolve each class's small islands whose mean `confidence`, of 255, is below its share."""
    for index, limit in enumerate(limits, start=1):
        if limit > 0:
            islands, areas = _islands(mask == index)
            is_small = areas < LARGEST_DOUBTFUL
            small = is_small[islands]
            sums = np.bincount(islands[small], confidence[small], minlength=len(areas))
            _dissolve(mask, islands, is_small & (sums < 255 * limit * areas))


def _islands(binary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbered islands and their areas. What lies between them is number 0, of infinite area."""
    _, islands, stats, _ = cv2.connectedComponentsWithStats(binary.view(np.uint8))
    return islands, np.append(np.inf, stats[1:, cv2.CC_STAT_AREA])


def _dissolve(mask: np.ndarray, islands: np.ndarray, is_speck: np.ndarray) -> None:
    """Give each speck the class with which it shares most of its edge."""
    rows, columns = np.nonzero(is_speck[islands])
    if not len(rows):
        return
    own = mask[rows[0], columns[0]]
    _, speck = np.unique(islands[rows, columns], return_inverse=True)
    votes = np.zeros((speck.max() + 1, int(mask.max()) + 1), np.int32)
    for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        beside = (rows + down).clip(0, len(mask) - 1), (columns + right).clip(0, mask.shape[1] - 1)
        np.add.at(votes, (speck, mask[beside]), 1)
    votes[:, own] = 0
    mask[rows, columns] = np.where(votes.any(axis=1), votes.argmax(axis=1), own)[speck]

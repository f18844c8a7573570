"""Letting the predictions that NMS suppressed have their say on the boxes that it kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmmetallo.tasks.boxes.scores import close_pairs

VOTER_IOU = 0.7


class Found(NamedTuple):
    boxes: np.ndarray
    classes: np.ndarray
    scores: np.ndarray

    def select(self, which: np.ndarray) -> "Found":
        return Found(self.boxes[which], self.classes[which], self.scores[which])


def vote(kept: Found, voters: Found, nms_iou: float, spacings: Sequence[float] = ()) -> Found:
    """Move each of the `kept` boxes, best first, to the mean of the voters that nearly match it.

    A voter counts only for the box that suppressed it. With `spacings`, a box's score becomes
    the cubic mean over as many voters as a box of its size should have: one every `spacing`
    pixels of each side, on each level. A box that one point alone believes in then falls behind.
    """
    box, voter, iou = close_pairs(kept.boxes, voters.boxes)
    suppressed = np.flatnonzero((iou > nms_iou) & (kept.classes[box] == voters.classes[voter]))
    first = suppressed[np.unique(voter[suppressed], return_index=True)[1]]
    agreeing = first[iou[first] > VOTER_IOU]
    box, iou, voters = box[agreeing], iou[agreeing], voters.select(voter[agreeing])

    count = len(kept.boxes)
    weights = voters.scores.astype(float) ** 2
    shift = np.zeros((count, 4))
    np.add.at(shift, box, weights[:, None] * (voters.boxes - kept.boxes[box]))
    moved = kept.boxes + shift / np.bincount(box, weights, count).clip(min=1e-12)[:, None]
    if not len(spacings):
        return kept._replace(boxes=moved)
    sides = moved[:, 2:] - moved[:, :2]
    expected = sum((sides / spacing + 1).prod(axis=1) for spacing in spacings)
    support = np.bincount(box, iou * voters.scores**3, count)
    scores = np.cbrt(support / expected).clip(max=1)
    return Found(moved, kept.classes, scores).select(np.argsort(-scores, kind="stable"))

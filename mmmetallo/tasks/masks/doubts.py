"""Signs in a mask itself that the network was guessing, as it does where it finds nothing known."""

import cv2
import numpy as np

from mmmetallo.tasks.card import ModelCard

NEXT_TO_NOTHING = 0.003  # of the specimen; a result under this is right even if it is a guess


def is_next_to_nothing(mask: np.ndarray, valid: np.ndarray | None) -> bool:
    return cv2.countNonZero(mask) <= NEXT_TO_NOTHING * _specimen_px(mask, valid)


def doubt(
    mask: np.ndarray,
    confidence: np.ndarray | None,
    card: ModelCard,
    valid: np.ndarray | None = None,
) -> str | None:
    if is_next_to_nothing(mask, valid):
        return None
    if confidence is not None and cv2.mean(confidence, mask)[0] < 255 * card.least_confidence:
        return "The model is unsure of what it marked, which may be the matrix's own texture."
    largest = card.largest_share * _specimen_px(mask, valid)
    if np.count_nonzero(mask) > largest:
        areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
        if areas.max() > largest:
            return "The model marked one region far larger than any particle that it knows."
    if card.least_solidity and _solidity(mask) < card.least_solidity:
        return (
            "What the model marked is branched, like grain boundaries or pearlite, and not compact"
            " like the particles that it knows."
        )
    return None


def _specimen_px(mask: np.ndarray, valid: np.ndarray | None) -> int:
    return mask.size if valid is None else int(np.count_nonzero(valid))


def _solidity(mask: np.ndarray) -> float:
    """The area within the regions' outlines over that of their convex hulls."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hulls = sum(cv2.contourArea(cv2.convexHull(outline)) for outline in outlines)
    return sum(map(cv2.contourArea, outlines)) / hulls if hulls else 1.0

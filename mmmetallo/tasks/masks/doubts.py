"""Signs in a mask itself that the network was guessing, as it does where it finds nothing known."""

import cv2
import numpy as np

from mmmetallo.tasks.card import ModelCard

NEXT_TO_NOTHING = 0.003  # of the field; a result under this is right even if it is a guess


def is_next_to_nothing(mask: np.ndarray) -> bool:
    return np.count_nonzero(mask) < NEXT_TO_NOTHING * mask.size


def doubt(mask: np.ndarray, confidence: np.ndarray | None, card: ModelCard) -> str | None:
    if is_next_to_nothing(mask):
        return None
    if confidence is not None and cv2.mean(confidence, mask)[0] < 255 * card.least_confidence:
        return "The model is unsure of what it marked, which may be the matrix's own texture."
    if np.count_nonzero(mask) > card.largest_share * mask.size:
        areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
        if areas.max() > card.largest_share * mask.size:
            return "The model marked one region far larger than any particle that it knows."
    if card.least_solidity and _solidity(mask) < card.least_solidity:
        return (
            "What the model marked is branched, like grain boundaries or pearlite, and not compact"
            " like the particles that it knows."
        )
    return None


def _solidity(mask: np.ndarray) -> float:
    """The area within the regions' outlines over that of their convex hulls."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hulls = sum(cv2.contourArea(cv2.convexHull(outline)) for outline in outlines)
    return sum(map(cv2.contourArea, outlines)) / hulls if hulls else 1.0

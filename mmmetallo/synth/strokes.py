"""Brush strokes such as a user might paint, made from full labels."""

import cv2
import numpy as np
from scipy import ndimage

from mmmetallo.imaging.draw import IGNORED

STEPS = 40
LEAST_SHARE = 0.004  # a rarer class gets no stroke in that image


def paint(mask: np.ndarray, rng: np.random.Generator, count: int = 4) -> np.ndarray:
    """For each class `count` wandering lines, 5 px wide and 80 long, that keep off its outline."""
    strokes = np.full_like(mask, IGNORED)
    for index in classes_shown(mask):
        depth = ndimage.distance_transform_edt(mask == index)
        inside = depth >= min(2.5, 0.8 * depth.max())
        lines = np.zeros_like(mask)
        for start in rng.choice(np.argwhere(inside), count):
            for row, column in _wander(start, np.pad(inside, (0, 3)), rng):
                cv2.circle(lines, (int(column), int(row)), 2, 1, -1)
        strokes[(lines > 0) & (mask == index)] = index
    return strokes


def classes_shown(mask: np.ndarray) -> list[int]:
    shares = np.bincount(mask.ravel())[:IGNORED] / mask.size
    return np.flatnonzero(shares > LEAST_SHARE).tolist()


def _wander(start: np.ndarray, inside: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    places, heading = [start], rng.uniform(0, 2 * np.pi)
    while len(places) < STEPS:
        headings = heading + rng.normal(0, 0.15) + np.array([0, 0.5, -0.5, 1, -1, 1.6, -1.6])
        ahead = places[-1] + 2 * np.c_[np.sin(headings), np.cos(headings)]
        if not (free := inside[tuple(np.floor(ahead).astype(int).T)]).any():
            break
        places.append(ahead[free.argmax()])
        heading = headings[free.argmax()]
    return places

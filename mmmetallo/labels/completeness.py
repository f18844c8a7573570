"""Noticing labels that cover only a part of what they stand for."""

import cv2
import numpy as np

from mmmetallo.imaging import to_grey
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.problems import Problem, noting
from mmmetallo.sampling import evenly

SPARSE_SHARE = 0.5  # with more ignored than this, labels are samples, and hold no true outlines
_LOOKED_AT = 8  # images
_MOST_PIXELS = 1_000_000
_BINS = 5
_SUSPICIOUS = 2.5  # unlabelled look-alikes for each labelled pixel


def is_sparse(mask: np.ndarray) -> bool:
    return bool(np.count_nonzero(mask == IGNORED) > SPARSE_SHARE * mask.size)


def coverage_problems(labelled: LabelledSet) -> list[Problem]:
    """A warning if, in most images, far more looks like the labelled pixels than is labelled."""
    if labelled.kind != "masks" or labelled.declaration.partial is not None:
        return []
    ratios = []
    for sample in evenly(labelled.samples, _LOOKED_AT):
        with noting([], sample.field.path):  # it is reported where the labels are used
            mask = sample.read_mask()
            if (
                not is_sparse(mask)
                and (ratio := look_alikes(sample.read_image(), mask)) is not None
            ):
                ratios.append(ratio)
    if not ratios or np.median(ratios) < _SUSPICIOUS:
        return []
    message = "the images look partly labelled: most of what looks like the labels has none"
    fix = (
        "If the rest is unlabelled, declare `partial: true` (or its mask value under `ignore`) and"
        " label some of the background too. If the labels are complete, declare `partial: false`."
    )
    return [Problem(labelled.root, message, fix)]


def look_alikes(image: np.ndarray, mask: np.ndarray) -> float | None:
    """How many pixels of the commonest class look like each labelled pixel of the others.

    Pixels look alike if they share a bin of grey level and roughness. The result is a low
    quantile, so that the bins in which the labels stand out most decide.
    """
    step = int(np.sqrt(mask.size / _MOST_PIXELS)) + 1
    grey, mask = to_grey(image[::step, ::step]).astype(np.float32), mask[::step, ::step]
    is_rest = mask == np.bincount(mask[mask != IGNORED]).argmax()
    is_drawn = ~is_rest & (mask != IGNORED)
    if np.count_nonzero(is_drawn) < 4 * _BINS**2:
        return None
    level = cv2.GaussianBlur(grey, (0, 0), 1.5)
    bins = np.zeros(mask.shape, int)
    for trait in (level, cv2.GaussianBlur(abs(grey - level), (0, 0), 4)):
        edges = np.quantile(trait[is_drawn], np.linspace(0.02, 0.98, _BINS + 1))
        bins = bins * (_BINS + 2) + np.digitize(trait, edges)
    rest = np.bincount(bins[is_rest], minlength=(_BINS + 2) ** 2)
    drawn = np.bincount(bins[is_drawn], minlength=len(rest))
    return float(np.quantile((rest / np.maximum(drawn, 1))[bins[is_drawn]], 0.2))

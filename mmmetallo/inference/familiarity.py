"""Whether an image is like a model's training images, judged by a few traits of its texture.

The traits come from the image, not from the network: a small network's pooled features vary
more between two steels than between a steel and a cast iron.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator

from mmmetallo.imaging import to_grey
from mmmetallo.imaging.tiling import rescale, sample_of

# How an image with less and with more of each trait is described.
TRAITS = (
    ("lower contrast", "higher contrast"),
    ("less distinct particles", "sparser, starker particles"),
    ("a smoother matrix", "a rougher matrix"),
    ("rounder, finer detail", "longer, straighter edges"),
    ("a more uniform structure", "a less uniform structure"),
)
VIEW_SIZE = 672
SHRINKAGE = 0.3  # towards uncorrelated traits, as few images say little about correlations
QUANTILE, ALLOWANCE = 0.95, 1.25


def traits_of(image: np.ndarray) -> np.ndarray:
    """Contrast, skew, matrix roughness, edge coherence and patchiness, free of uneven light."""
    level: np.ndarray = cv2.pyrDown(to_grey(sample_of(image)).astype(np.float32))
    light = cv2.resize(level, [-(-n // 8) for n in level.shape[::-1]], interpolation=cv2.INTER_AREA)
    level -= cv2.resize(cv2.GaussianBlur(light, (0, 0), 4), level.shape[::-1])
    dx, dy = cv2.Sobel(level, -1, 1, 0), cv2.Sobel(level, -1, 0, 1)
    energy = dx * dx + dy * dy + 0.01
    slope = np.sqrt(energy)
    scores = (level - level.mean()) / (level.std() + 0.05)
    aligned = np.hypot(cv2.blur(dx * dx - dy * dy, (7, 7)), cv2.blur(2 * dx * dy, (7, 7)))
    blocks = np.log(cv2.resize(slope, (6, 6), interpolation=cv2.INTER_AREA))
    return np.array(
        [
            np.log(level.std() + 0.5),
            (scores * abs(scores)).mean(),
            np.log(np.quantile(slope, 0.25) / np.sqrt(energy.mean())),
            aligned.mean() / energy.mean(),
            blocks.std(),
        ]
    )


def _view(grey: np.ndarray, rng: Generator) -> np.ndarray:
    """Part of an image as another microscope, or other settings, might have given it."""

    def sometimes(low: float, high: float) -> float:
        return rng.uniform(low, high) * (rng.random() < 0.5)

    zoom = 2 ** rng.uniform(-1.1, 1.1)
    side = int(VIEW_SIZE / zoom)
    top, left = (rng.integers(max(1, length - side)) for length in grey.shape)
    crop = grey[top : top + side, left : left + side]
    view: np.ndarray = 255 * (rescale(crop, zoom).astype(np.float32) / 255) ** 2 ** sometimes(
        -0.6, 0.6
    )
    view = cv2.GaussianBlur(view, (0, 0), 0.1 + sometimes(0, 2.5))
    view *= 1 + sometimes(0, 0.5) * np.linspace(-1, 1, view.shape[1], dtype=np.float32)
    view = 128 + (view - 128) * 2 ** sometimes(-1, 0.4)
    view += sometimes(0, 25) * rng.standard_normal(view.shape, dtype=np.float32)
    return view.clip(0, 255).astype(np.uint8)


def fit_reference(images: Iterable[np.ndarray], views: int) -> dict:
    """A card's `familiarity`, from so many `views` of each image."""
    rng = np.random.default_rng(0)
    return reference_of([traits_of_views(image, views, rng) for image in images])


def traits_of_views(image: np.ndarray, views: int, rng: Generator) -> np.ndarray:
    grey = to_grey(image)
    return np.array([traits_of(_view(grey, rng)) for _ in range(views)])


def reference_of(groups: list[np.ndarray]) -> dict:
    """From the traits of each image's views.

    The limit on the Mahalanobis distance comes from leaving out one image at a time.
    """
    if len(groups) == 1:
        groups = np.array_split(groups[0], 2)
    held_out = [
        _distance(_gaussian(np.vstack(groups[:index] + groups[index + 1 :])), group)
        for index, group in enumerate(groups)
    ]
    limit = ALLOWANCE * np.quantile(np.concatenate(held_out), QUANTILE)
    return _gaussian(np.vstack(groups)) | {"limit": float(limit)}


def judge(reference: dict, image: np.ndarray) -> str | None:
    """Why the image is unlike the reference, or None if it is not."""
    traits = traits_of(image)
    excess = _distance(reference, traits) / reference["limit"]
    if excess <= 1:
        return None
    scores = (traits - reference["mean"]) / np.sqrt(np.diag(reference["covariance"]))
    order = np.argsort(-abs(scores))
    marked = order[abs(scores[order]) > 0.6 * abs(scores).max()]
    reasons = " and ".join(TRAITS[index][int(scores[index] > 0)] for index in marked[:2])
    return f"It has {reasons} than the model's training images ({excess:.1f} times the limit)."


def _gaussian(traits: np.ndarray) -> dict:
    covariance = np.cov(traits.T)
    covariance += np.diag(SHRINKAGE * np.diag(covariance) + 1e-6)
    return {"mean": traits.mean(0).tolist(), "covariance": covariance.tolist()}


def _distance(gaussian: dict, traits: np.ndarray) -> np.ndarray:
    offsets = traits - gaussian["mean"]
    return np.sqrt((offsets @ np.linalg.inv(gaussian["covariance"]) * offsets).sum(-1))

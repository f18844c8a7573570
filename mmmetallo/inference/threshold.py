"""The classical route: denoise, flatten the light, and cut at Otsu's threshold."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander

from mmmetallo import __version__
from mmmetallo.imaging import to_grey
from mmmetallo.imaging.tiling import sample_of
from mmmetallo.inference.model import Particles
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.tasks import Masks
from mmmetallo.tasks.card import ModelCard

FIT_POINTS = 160  # along each side
LIGHT_DEGREE = 4
ROUNDS = 8
LEAST_CONTRAST = 6  # grey levels between the two phases
DISTINCT_COST = 0.1  # halving one Gaussian phase costs 0.19; splitting two clear ones, below 0
INDISTINCT = "Its grey levels do not fall into two groups, so a threshold cannot be trusted."


class Split(NamedTuple):
    cost: float
    threshold: np.ndarray  # on a coarse grid
    spread: float  # of the flattened image


class ThresholdModel:
    name = "threshold"
    sha256 = hashlib.sha256(f"threshold {__version__}".encode()).hexdigest()
    card = ModelCard(
        Masks.task,
        ("particle",),
        description="Otsu's threshold on the denoised image, following uneven light.",
    )

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Masks:
        grey, noise = _denoise(to_grey(image))
        polarity = settle_polarity(grey, particles)
        if polarity == "dark":
            grey = 255 - grey
        split = min(_splits(grey), key=lambda split: split.cost, default=None)
        if split is None or (split.cost > 0 and split.spread < 1.5 * noise):
            return Masks(np.zeros_like(grey), polarity=polarity)
        threshold = cv2.resize(split.threshold.clip(0, 254).astype(np.uint8), grey.shape[::-1])
        found = Masks(
            mask=(grey > threshold).view(np.uint8),
            polarity=polarity,
            unfamiliar=INDISTINCT if split.cost > DISTINCT_COST else None,
        )
        return found if valid is None else found.within(valid)


def _denoise(grey: np.ndarray) -> tuple[np.ndarray, float]:
    """Blur only as far as the noise calls for. Also returns the noise that is left."""
    curvature = np.array([1, -2, 1]) / np.sqrt(6)
    residue = cv2.sepFilter2D(sample_of(grey), cv2.CV_32F, curvature, curvature)
    noise = float(np.median(abs(residue[::2, ::2]))) / 0.6745
    if noise < 1:
        return grey, noise
    sigma = min(0.6 + noise / 25, 2)
    return cv2.GaussianBlur(grey, (0, 0), sigma), noise / (2 * np.sqrt(np.pi) * sigma)


def _splits(grey: np.ndarray) -> Iterator[Split]:
    """Ways to tell two phases apart, with their cost by Kittler and Illingworth's criterion.

    Otsu's threshold lies midway between the means of the two phases. Here those means follow
    a polynomial surface, the light, found by alternating between split and fit.
    """
    rows, columns = (
        ((np.arange(count) + 0.5) * length / count).astype(int)
        for length in grey.shape
        for count in [min(length, FIT_POINTS)]
    )
    values = grey[np.ix_(rows, columns)].ravel().astype(float)
    terms = _polynomials(len(rows), len(columns))
    gram, moments = terms @ terms.T, terms @ values
    flat = values - _solve(gram, moments) @ terms
    for bright in _starts(values, flat):
        for _ in range(ROUNDS):
            # The normal equations with `bright` as one more term: only its row is new.
            overlaps = terms @ bright
            normal = np.block([[gram, overlaps[:, None]], [overlaps, np.count_nonzero(bright)]])
            *light, contrast = _solve(normal, np.append(moments, values @ bright))
            threshold = light @ terms + contrast / 2
            before, bright = bright, values > threshold
            if (before == bright).all():
                break
        share = bright.mean()
        if 0 < share < 1 and contrast >= LEAST_CONTRAST:
            entropy = -share * np.log(share) - (1 - share) * np.log(1 - share)
            within = np.std(values - threshold - bright * contrast)
            cost = np.log((within + 0.1) / (flat.std() + 0.1)) + entropy
            yield Split(cost, threshold.reshape(len(rows), -1), flat.std())


def _starts(values: np.ndarray, flat: np.ndarray) -> Iterator[np.ndarray]:
    """Otsu's split before and after flattening, and the outliers, as sparse particles are."""
    for levels in (values, flat):
        scaled = cv2.normalize(levels, levels.copy(), 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
        yield cv2.threshold(scaled, 0, 1, cv2.THRESH_OTSU)[1].ravel() > 0
    yield flat > 5 * flat.std()


def _polynomials(height: int, width: int) -> np.ndarray:
    """A row a term. Small images get fewer, or the light could stand in for a particle."""
    ys, xs = (
        legvander(np.linspace(-1, 1, length), min(LIGHT_DEGREE, length // 24)).T
        for length in (height, width)
    )
    pairs = ((y, x) for degree, y in enumerate(ys) for x in xs[: LIGHT_DEGREE + 1 - degree])
    return np.array([np.outer(y, x).ravel() for y, x in pairs])


def _solve(normal: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(normal, moments, rcond=None)[0]

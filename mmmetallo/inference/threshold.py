"""The classical route: denoise, flatten the light, and cut midway between matrix and particles."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander

from mmmetallo import __version__
from mmmetallo.errors import InputError
from mmmetallo.imaging import to_grey
from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import sample_of
from mmmetallo.inference import polishing
from mmmetallo.inference.model import Particles
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.tasks import Masks, ModelCard
from mmmetallo.tasks.result import Polarity

FIT_POINTS = 160  # along each side
LIGHT_DEGREE = 4
ROUNDS = 8
LEAST_CONTRAST = 6  # grey levels between the two phases
# The highest cost of a split between two real phases. Halving one Gaussian phase costs 0.19, and
# parting two clear ones less than 0.
DISTINCT_COST = 0.1
FURTHER_BLUR = 2  # pixels
SPARSE, MOSTLY = 0.03, 0.7  # of the area
INDISTINCT = "Its grey levels do not fall into two groups, so a threshold cannot be trusted."


class Split(NamedTuple):
    cost: float
    light: np.ndarray  # the matrix's grey level, on a coarse grid
    contrast: float  # of the particles
    spread: float  # of the flattened image


class ThresholdModel:
    """Finds its own threshold for each image, unless it is given a grey `level`."""

    name = "threshold"
    sha256 = hashlib.sha256(f"threshold {__version__}".encode()).hexdigest()
    card = ModelCard(
        Masks.task,
        ("particle",),
        description="Otsu's threshold on the denoised image, following uneven light.",
    )

    def __init__(self, level: float | None = None) -> None:
        self.level = level
        if level is not None:
            if not 0 <= level <= 255:
                raise InputError(f"A threshold cannot be {level}. Give a grey level from 0 to 255.")
            description = f"A threshold at grey level {level:g} of 255, on the denoised image."
            self.card = replace(self.card, description=description)
            self.sha256 = hashlib.sha256(f"{self.sha256} {level:g}".encode()).hexdigest()

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Masks:
        grey, noise = _denoise(to_grey(image), valid)
        polarity = settle_polarity(specimen_view(grey, valid), particles)
        found = self._cut(grey, noise, polarity, valid)
        if particles == "auto" and _share(found.mask, valid) > MOSTLY:
            # The patches of matrix between scratches are convex, as particles are.
            other = self._cut(grey, noise, "dark" if polarity == "bright" else "bright", valid)
            return other if _share(other.mask, valid) < SPARSE else found
        return found

    def _cut(
        self, grey: np.ndarray, noise: float, polarity: Polarity, valid: np.ndarray | None
    ) -> Masks:
        if self.level is None:
            mask, is_sure = _particles(255 - grey if polarity == "dark" else grey, noise, valid)
        else:
            mask, is_sure = grey <= self.level if polarity == "dark" else grey > self.level, True
        unfamiliar = None if is_sure else INDISTINCT
        found = Masks(mask.view(np.uint8), polarity=polarity, unfamiliar=unfamiliar)
        return found if valid is None else found.within(valid)


def _share(mask: np.ndarray, valid: np.ndarray | None) -> float:
    return np.count_nonzero(mask) / (mask.size if valid is None else np.count_nonzero(valid) or 1)


def _particles(grey: np.ndarray, noise: float, valid: np.ndarray | None) -> tuple[np.ndarray, bool]:
    """The bright particles, and whether they are a group of their own."""
    nothing = np.zeros(grey.shape, bool)
    if (split := _best_split(grey, valid)) is None:
        return nothing, True
    if split.contrast < 6 * noise:  # faint particles in strong noise need more blur to show
        smoother = cv2.GaussianBlur(grey, (0, 0), FURTHER_BLUR)
        if (other := _best_split(smoother, valid)) and other.cost < min(split.cost, 0) - 0.05:
            grey, split = smoother, other
    level, is_distinct = round(split.contrast / 2), split.cost <= DISTINCT_COST
    threshold = np.floor(split.light + split.contrast / 2).clip(-255, 510).astype(np.int16)
    light = cv2.resize(threshold - level, grey.shape[::-1])
    depth = np.subtract(grey, light, out=light)
    if valid is not None:
        depth *= valid
    mask = depth > level
    is_faint = split.contrast <= polishing.DEEPEST_MARK
    if not is_faint and _share(mask, valid) < SPARSE:
        return polishing.without_rough_spots(mask, depth), is_distinct
    if not is_faint and is_distinct:
        return mask, True

    # What the split found may be a faint phase, or marks among which the real particles are few.
    sample = sample_of(specimen_view(depth, valid))
    is_noise = split.contrast == 0 or (split.cost > 0 and split.spread < 1.5 * noise)
    is_scratched = is_faint and not is_noise and polishing.is_scratched(sample, level)
    evenness = polishing.evenness(sample, split.contrast / 2)
    is_phase = is_distinct and evenness > polishing.EVEN and not is_noise and not is_scratched
    if is_phase and evenness > polishing.VERY_EVEN:
        return mask, True
    depth -= int(np.median(sample))  # the split may have halved the matrix
    if valid is not None:
        depth *= valid
    if (deep := polishing.deep_particles(depth, level)) is not None:
        return deep, True
    if is_phase:
        return mask, True
    if is_noise or (is_faint and polishing.is_fine_texture(sample)):
        return nothing, True
    if is_scratched and (evenness < polishing.EVEN or level < polishing.DEEPEST_MARK / 4):
        return nothing, True
    return mask, False


def _denoise(grey: np.ndarray, valid: np.ndarray | None) -> tuple[np.ndarray, float]:
    """Blur only as far as the noise calls for. Also returns the noise that is left."""
    curvature = np.array([1, -2, 1]) / np.sqrt(6)
    sample = sample_of(specimen_view(grey, valid))
    residue = cv2.sepFilter2D(sample, cv2.CV_32F, curvature, curvature)
    noise = float(np.median(abs(residue[::2, ::2]))) / 0.6745
    if noise < 1:
        return grey, noise
    sigma = min(0.6 + noise / 25, 2)
    if valid is not None:  # or the blur would carry the outside in
        grey = np.where(valid, grey, np.uint8(np.median(sample)))
    return cv2.GaussianBlur(grey, (0, 0), sigma), noise / (2 * np.sqrt(np.pi) * sigma)


def _best_split(grey: np.ndarray, valid: np.ndarray | None) -> Split | None:
    return min(_splits(grey, valid), key=lambda split: split.cost, default=None)


def _splits(grey: np.ndarray, valid: np.ndarray | None) -> Iterator[Split]:
    """Ways to tell two phases apart, with their cost by Kittler and Illingworth's criterion.

    Otsu's threshold lies midway between the means of the two phases. Here those means follow
    a polynomial surface, the light, found by alternating between split and fit.
    """
    rows, columns = (
        ((np.arange(count) + 0.5) * length / count).astype(int)
        for length in grey.shape
        for count in [min(length, FIT_POINTS)]
    )
    points = np.ix_(rows, columns)
    seen = np.ones((len(rows), len(columns)), bool) if valid is None else valid[points]
    if not seen.any():
        return
    values = grey[points][seen].astype(float)
    surfaces = _polynomials(seen)
    terms = surfaces[:, seen]
    gram, moments = terms @ terms.T, terms @ values
    even = _solve(gram, moments)
    flat = values - even @ terms
    yield Split(np.inf, np.tensordot(even, surfaces, 1), 0, flat.std())  # if there is no other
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
            yield Split(cost, np.tensordot(light, surfaces, 1), contrast, flat.std())


def _starts(values: np.ndarray, flat: np.ndarray) -> Iterator[np.ndarray]:
    """Otsu's split before and after flattening, and the outliers, as sparse particles are."""
    for levels in (values, flat):
        scaled = cv2.normalize(levels, levels.copy(), 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
        yield cv2.threshold(scaled, 0, 1, cv2.THRESH_OTSU)[1].ravel() > 0
    yield flat > 5 * flat.std()


def _polynomials(seen: np.ndarray) -> np.ndarray:
    """The light's terms, each a surface. Small specimens get fewer, lest they fit a particle."""
    ys, xs = (
        legvander(np.linspace(-1, 1, len(line)), min(LIGHT_DEGREE, line.sum() // 24)).T
        for line in (seen.max(axis=1), seen.max(axis=0))
    )
    pairs = ((y, x) for degree, y in enumerate(ys) for x in xs[: LIGHT_DEGREE + 1 - degree])
    return np.array([np.outer(y, x) for y, x in pairs])


def _solve(normal: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(normal, moments, rcond=None)[0]

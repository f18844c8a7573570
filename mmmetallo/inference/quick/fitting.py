"""From painted pixels to a model."""

from collections.abc import Sequence

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.inference.familiarity import reference_of
from mmmetallo.inference.quick.exposure import Exposure
from mmmetallo.inference.quick.features import Examples, Pixels, joined
from mmmetallo.inference.quick.maps import CREDIT, FEATURES, FILTERS, LICENCE
from mmmetallo.inference.quick.model import QuickModel
from mmmetallo.sampling import evenly
from mmmetallo.tasks import Masks, ModelCard

MOST_OF_A_CLASS, MOST_RANDOM = 1000, 2400  # pixels; they bound the time that a stroke takes
TOTAL_WEIGHT = 6  # of all samples, against the penalty on the slopes
FILTER_GAIN = 2.5  # the filters are few, and would be drowned by the trunk's channels
ROUNDS, SURE = 2, 0.6  # refits, and the chance above which a random pixel takes part in one
RAREST, COMMON = 0.02, 0.15  # shares of the area
FOLDS = 4  # of the views; leaving out one of so few images would let any other pass as familiar
NEVER = -1e9  # the bias of a class that was not painted


def fit(
    examples: Sequence[Examples], classes: Sequence[str], background: str = "matrix"
) -> QuickModel:
    """Mask index 0 is the background, and k + 1 class k. One that is not painted is never found."""
    painted, random = joined([e.painted for e in examples]), joined([e.random for e in examples])
    present = np.unique(painted.labels)
    if len(present) < 2:
        raise InputError("Only one class is painted, or none. Paint at least two.")
    by_class = [_thinned(painted, painted.labels == label, MOST_OF_A_CLASS) for label in present]
    random = _thinned(random, np.ones(len(random.labels), bool), MOST_RANDOM)
    weights = np.zeros((len(classes) + 1, FEATURES), np.float32)
    biases = np.full(len(weights), NEVER, np.float32)
    weights[present], biases[present] = _regress(joined(by_class), random)
    traits = np.vstack([each.traits for each in examples])
    card = ModelCard(
        Masks.task,
        tuple(classes),
        background,
        description="A quick model: a linear classifier on filters and pretrained features.",
        credit=CREDIT,
        licence=LICENCE,
        familiarity=reference_of([traits[fold::FOLDS] for fold in range(FOLDS)]),
    )
    levels, contrasts = zip(*(each.exposure for each in examples), strict=True)
    usual = Exposure(np.median(levels, axis=0), float(np.median(contrasts)))
    return QuickModel(card, weights, biases, usual)


def _regress(painted: Pixels, random: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression in which every class weighs the same, however much of it was painted.

    It is then refitted with the random pixels that it is sure of. They bring in the rims of the
    regions, and how common each class really is.
    """
    from sklearn.linear_model import LogisticRegression  # a second to import, and only fits need it
    from threadpoolctl import threadpool_limits

    both = np.vstack([painted.vectors, random.vectors])
    centre, spread = both.mean(axis=0), _spread(both)
    strokes, others = np.split((both - centre) / spread, [len(painted.labels)])
    counts = np.bincount(painted.labels)
    shares = 1 / (counts[painted.labels] * np.count_nonzero(counts))
    classifier = LogisticRegression(tol=1e-3, max_iter=500)
    with threadpool_limits(1):  # NumPy's threads and SciPy's would take turns to spin
        classifier.fit(strokes, painted.labels, TOTAL_WEIGHT * shares)
        for _ in range(ROUNDS if len(others) else 0):
            chances, is_known = classifier.predict_proba(others), random.labels != IGNORED
            labels = np.where(is_known, random.labels, classifier.classes_[chances.argmax(axis=1)])
            sure = is_known | (chances.max(axis=1) > SURE)
            weights = np.r_[shares, np.full(sure.sum(), 1 / max(sure.sum(), 1))] / 2
            vectors = np.vstack([strokes, others[sure]])
            classifier.fit(vectors, np.r_[painted.labels, labels[sure]], TOTAL_WEIGHT * weights)
    slopes = classifier.coef_ / spread
    biases = classifier.intercept_ - slopes @ centre
    if len(slopes) == 1:  # of two classes it gives only the second, against the first
        slopes, biases = np.vstack([0 * slopes, slopes]), np.r_[0, biases]
    return slopes, biases + _log_rarity(random.vectors @ slopes.T + biases)


def _log_rarity(logits: np.ndarray) -> np.ndarray:
    """A rare class that weighs as much as the others takes in too much: hold it back a little."""
    counts = np.bincount(logits.argmax(axis=1), minlength=logits.shape[1])
    return np.log((counts / max(len(logits), 1)).clip(RAREST, COMMON) / COMMON) / 2


def _spread(vectors: np.ndarray) -> np.ndarray:
    """Standard deviations, with a floor that keeps a near-constant feature from blowing up."""
    filters, trunk = np.split(vectors.var(axis=0), [FILTERS])
    return np.sqrt(np.r_[(filters + 1e-3) / FILTER_GAIN**2, trunk + 0.02 * trunk.mean() + 1e-6])


def _thinned(pixels: Pixels, among: np.ndarray, most: int) -> Pixels:
    kept = evenly(np.flatnonzero(among).tolist(), most)
    return Pixels(pixels.vectors[kept], pixels.labels[kept])

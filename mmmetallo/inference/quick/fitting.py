"""From painted pixels to a model."""

from collections.abc import Sequence

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.inference.quick.features import Examples
from mmmetallo.inference.quick.model import QuickModel
from mmmetallo.tasks import Masks, ModelCard


def fit(
    examples: Sequence[Examples], classes: Sequence[str], background: str = "matrix"
) -> QuickModel:
    """Mask index 0 is the background, and k + 1 class k. One that is not painted is never found."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    painted = sorted({label for each in examples for label in np.unique(each.labels)})
    if len(painted) < 2:
        raise InputError("Only one class is painted, or none. Paint at least two.")
    vectors, labels = map(np.concatenate, zip(*examples, strict=True))
    priors = np.full(len(painted), 1 / len(painted))
    found = LinearDiscriminantAnalysis("lsqr", 0.01, priors).fit(vectors, labels)
    weights = np.zeros((len(classes) + 1, vectors.shape[1]), np.float32)
    biases = np.full(len(weights), -1e9, np.float32)
    biases[painted[0]] = 0
    rows = painted[-len(found.coef_) :]
    weights[rows], biases[rows] = found.coef_, found.intercept_
    return QuickModel(ModelCard(Masks.task, tuple(classes), background), weights, biases)

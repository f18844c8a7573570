"""A picture of how the loss and the scores of a run went."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mmmetallo.files import atomic_path
from mmmetallo.training.progress_bar import History


def draw_curves(history: History, keys: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    loss, scores = figure.subplots(1, 2, sharex=True)
    window = max(len(history.losses) // 50, 1)
    smooth = np.convolve(history.losses, np.ones(window) / window, mode="valid")
    loss.plot(np.arange(len(smooth)) + window, smooth)
    loss.set(title="Training loss", xlabel="step")
    steps, results = list(history.validations), list(history.validations.values())
    for key in (key for key in keys if results and key in results[0]):
        scores.plot(steps, [result[key] for result in results], "o-", label=key.partition("/")[2])
        scores.legend()
    scores.set(title="Validation" if steps else "Not validated", xlabel="step", ylim=(0, 1))
    with atomic_path(path) as partial:
        figure.savefig(partial, dpi=110)

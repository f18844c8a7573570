"""Scores over the images of several folds, as if they were one test set."""

from dataclasses import replace

import numpy as np

from mmmetallo.comparison.store import Run
from mmmetallo.evaluation.boxes import box_metrics
from mmmetallo.evaluation.masks import mask_metrics, roc_metrics
from mmmetallo.measure.box_scores import BoxMatches


def pooled_scores(runs: list[Run]) -> dict[str, float]:
    results = [run.read("result") for run in runs]
    classes = results[0]["classes"]

    def joined(key: str) -> np.ndarray:
        return np.concatenate([result[key] for result in results])

    if "confusions" in results[0]:
        scores = mask_metrics(joined("confusions"), classes)
        return scores | (
            roc_metrics(joined("circularities")) if "circularities" in results[0] else {}
        )

    folds = [BoxMatches(**np.load(run.matches)) for run in runs]
    # Each fold has its own threshold; measured from there, all have the threshold 0.
    shifted = [
        replace(fold, scores=fold.scores - by_name(result["scores"])["score_threshold"])
        for fold, result in zip(folds, results, strict=True)
    ]
    ranked = box_metrics(folds, classes, 0)
    return box_metrics(shifted, classes, 0) | {key: ranked[key] for key in ("mAP", "AP50", "AP75")}


def by_name(scores: dict[str, float | None]) -> dict[str, float]:
    """The stored scores of our metrics, as their functions return them."""
    split = ((key.partition("/"), value) for key, value in scores.items())
    return {
        name: np.nan if value is None else value
        for (prefix, _, name), value in split
        if prefix in ("seg", "roc", "box")
    }

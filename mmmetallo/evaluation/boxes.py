"""Metrics for detectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric

from mmmetallo.measure.box_scores import BoxMatches, match_boxes, score_boxes
from mmmetallo.registry import METRICS


@METRICS.register_module()
class BoxDiceMetric(BaseMetric):
    """Eq 17 by class, F1 (the "Dice" of the paper's Table 5) and COCO's AP, with no cap on boxes.

    All but AP count the boxes that reach `score_threshold`. With None it is the threshold of the
    best mean F1, which tools/test.py takes from the validation set. As in mmdet's own configs,
    `LoadAnnotations` must follow `Resize`, since predictions are in the original pixels.
    """

    default_prefix = "box"

    def __init__(self, *, score_threshold: float | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.score_threshold = score_threshold

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            found, true = sample["pred_instances"], sample["gt_instances"]
            labelled = (
                [true, sample["ignored_instances"]] if "ignored_instances" in sample else [true]
            )
            classes = _column(labelled, "labels")
            matches = match_boxes(
                boxes=_column([found], "bboxes"),
                scores=_column([found], "scores"),
                classes=_column([found], "labels"),
                true_boxes=_column(labelled, "bboxes"),
                true_classes=classes,
                difficult=np.arange(len(classes)) >= len(true["labels"]),
            )
            self.results.append(matches)

    def compute_metrics(self, results: list[BoxMatches]) -> dict[str, float]:
        return box_metrics(results, self.dataset_meta["classes"], self.score_threshold)


def box_metrics(
    results: Sequence[BoxMatches], classes: Sequence[str], threshold: float | None
) -> dict[str, float]:
    scores = score_boxes(results, len(classes), threshold)
    metrics = {
        "mAP": scores.mean_ap,
        "AP50": scores.mean_ap50,
        "AP75": scores.mean_ap75,
        "F1": np.nanmean(scores.f1),
        "score_threshold": scores.score_threshold,
        "count_threshold": scores.count_threshold,
    }
    by_class = {
        "precision": scores.precision,
        "recall": scores.recall,
        "F1": scores.f1,
        "matched_dice": scores.matched_dice,
    }
    for index, name in enumerate(classes):
        metrics |= {f"{key}_{name}": values[index] for key, values in by_class.items()}
    return {key: float(value) for key, value in metrics.items()}


def _column(groups: list[dict], key: str) -> np.ndarray:
    return np.concatenate([instances[key].cpu().double().numpy() for instances in groups])

"""Metrics for segmentors. Each keeps one record an image, as `BaseMetric` requires."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric

from mmmetallo.measure import summarise_mask
from mmmetallo.measure.overlap import IGNORED, confusion_matrix, overlap_scores
from mmmetallo.measure.summary import weighted_mean
from mmmetallo.registry import METRICS


def _masks(data_samples: Sequence[dict]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for sample in data_samples:
        predicted, true = (sample[key]["data"][0] for key in ("pred_sem_seg", "gt_sem_seg"))
        yield predicted.cpu().numpy(), true.cpu().numpy()


@METRICS.register_module()
class ClassDiceMetric(BaseMetric):
    """Eq 14 and 15 by class, as fractions, with pixels pooled over the set.

    `Dice` and `IoU` average the labelled phases without the matrix, as the paper's Table 4 does;
    `mIoU` includes the matrix. A class in neither labels nor predictions stays out of both.
    """

    default_prefix = "seg"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        num_classes = len(self.dataset_meta["classes"])
        self.results += [confusion_matrix(*pair, num_classes) for pair in _masks(data_samples)]

    def compute_metrics(self, results: list[np.ndarray]) -> dict[str, float]:
        scores = overlap_scores(np.sum(results, axis=0))
        metrics = {
            "Dice": np.nanmean(scores["dice"][1:]),
            "IoU": np.nanmean(scores["iou"][1:]),
            "mIoU": np.nanmean(scores["iou"]),
            "accuracy": scores["accuracy"],
        }
        for index, name in enumerate(self.dataset_meta["classes"]):
            metrics[f"Dice_{name}"] = scores["dice"][index]
            metrics[f"IoU_{name}"] = scores["iou"][index]
        return {key: float(value) for key, value in metrics.items()}


@METRICS.register_module()
class RoCMetric(BaseMetric):
    """Eq 16, 4 pi area / perimeter^2, averaged over the particles of class `class_index`.

    Gives the predicted and the true mean, their difference, and the particles behind each.
    Particles cut by the border and those too small to have a shape stay out.
    """

    default_prefix = "roc"

    def __init__(self, *, class_index: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.class_index = class_index

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for predicted, true in _masks(data_samples):
            valid = true != IGNORED
            self.results.append(
                [summarise_mask(mask == self.class_index, valid) for mask in (predicted, true)]
            )

    def compute_metrics(self, results: list) -> dict[str, float]:
        metrics = {}
        for side, fields in zip(("predicted", "true"), zip(*results, strict=True), strict=True):
            means = np.nan_to_num([field.circularity for field in fields])
            metrics[side] = weighted_mean(means, np.array([field.shape_weight for field in fields]))
            metrics[f"{side}_count"] = sum(field.shape_count for field in fields)
        return {**metrics, "difference": metrics["predicted"] - metrics["true"]}

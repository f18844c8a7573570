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

    `image_mIoU_*` averages each class's IoU over the images, then the classes with the matrix.
    With `labelled`, an image counts for a class only where its labels hold that class. With
    `either`, it also counts where only the prediction holds it, so a false speck scores 0.
    """

    default_prefix = "seg"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        num_classes = len(self.dataset_meta["classes"])
        self.results += [confusion_matrix(*pair, num_classes) for pair in _masks(data_samples)]

    def compute_metrics(self, results: list[np.ndarray]) -> dict[str, float]:
        return mask_metrics(np.array(results), self.dataset_meta["classes"])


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
            sides = [summarise_mask(mask == self.class_index, valid) for mask in (predicted, true)]
            self.results.append(
                [(np.nan_to_num(s.circularity), s.shape_weight, s.shape_count) for s in sides]
            )

    def compute_metrics(self, results: list) -> dict[str, float]:
        return roc_metrics(np.array(results))


def mask_metrics(confusions: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """The scores of `ClassDiceMetric`, from each image's confusion matrix."""
    scores = overlap_scores(confusions.sum(axis=0))
    metrics = {
        "Dice": _known_mean(scores["dice"][1:]),
        "IoU": _known_mean(scores["iou"][1:]),
        "mIoU": _known_mean(scores["iou"]),
        "accuracy": scores["accuracy"],
    }
    for index, name in enumerate(classes):
        metrics[f"Dice_{name}"] = scores["dice"][index]
        metrics[f"IoU_{name}"] = scores["iou"][index]

    either = np.array([overlap_scores(confusion)["iou"] for confusion in confusions])
    labelled = np.where(confusions.sum(axis=2) > 0, either, np.nan)
    for rule, by_image in (("labelled", labelled), ("either", either)):
        by_class = np.array([_known_mean(column) for column in by_image.T])
        metrics[f"image_mIoU_{rule}"] = _known_mean(by_class)
        metrics |= {f"image_IoU_{rule}_{name}": by_class[k] for k, name in enumerate(classes)}
    return {key: float(value) for key, value in metrics.items()}


def roc_metrics(images: np.ndarray) -> dict[str, float]:
    """`images` is (N, 2, 3): predicted and true; the mean, its weight and the particles."""
    metrics = {}
    for index, side in enumerate(("predicted", "true")):
        means, weights, counts = images[:, index].T
        metrics[side] = weighted_mean(means, weights)
        metrics[f"{side}_count"] = int(counts.sum())
    return {**metrics, "difference": metrics["predicted"] - metrics["true"]}


def _known_mean(values: np.ndarray) -> float:
    return weighted_mean(np.nan_to_num(values), ~np.isnan(values))

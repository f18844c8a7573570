"""The tasks' scores as metrics for mmengine's evaluators. Each keeps one record an image."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.registry import METRICS
from mmmetallo.tasks.boxes.scores import BoxMatches, best_thresholds, match_boxes, score_boxes
from mmmetallo.tasks.instances.maps import NO_LABEL
from mmmetallo.tasks.instances.scores import match_objects, score_objects
from mmmetallo.tasks.instances.stitching import objects_in
from mmmetallo.tasks.masks.scores import (
    confusion_matrix,
    mean_circularity,
    score_circularity,
    score_masks,
)
from mmmetallo.tasks.result import flat_scores


@METRICS.register_module()
class ClassDiceMetric(BaseMetric):
    """Dice and IoU by class, as fractions: see `score_masks`."""

    default_prefix = "seg"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        num_classes = len(self.dataset_meta["classes"])
        self.results += [confusion_matrix(*pair, num_classes) for pair in _masks(data_samples)]

    def compute_metrics(self, results: list[np.ndarray]) -> dict[str, float]:
        return flat_scores(score_masks(results, self.dataset_meta["classes"]))


@METRICS.register_module()
class RoCMetric(BaseMetric):
    """The mean circularity of the particles of class `class_index`: see `score_circularity`."""

    default_prefix = "roc"

    def __init__(self, *, class_index: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.class_index = class_index

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for pair in _masks(data_samples):
            valid = pair[1] != IGNORED
            self.results.append([mean_circularity(m == self.class_index, valid) for m in pair])

    def compute_metrics(self, results: list) -> dict[str, float]:
        return score_circularity(results)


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
        classes = self.dataset_meta["classes"]
        if self.score_threshold is not None:
            return flat_scores(score_boxes(results, classes, self.score_threshold))
        best = best_thresholds(results, len(classes))
        return flat_scores(score_boxes(results, classes, best["score_threshold"])) | best


@METRICS.register_module()
class InstanceMetric(BaseMetric):
    """Object Jaccard, F1, panoptic quality and count of `MAUNetInstanceHead`: see `score_objects`.

    The pipeline must end with `mmmetallo.PackObjectInputs`.
    """

    default_prefix = "objects"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        count = len(self.dataset_meta["classes"]) - 1
        for sample in data_samples:
            found = objects_in(sample["seg_logits"]["data"].float().cpu().numpy())
            ids = sample["gt_ids"].astype(np.int32)
            true = ids.clip(0), sample["gt_classes"]
            self.results.append(match_objects(*found, *true, count, ids != NO_LABEL))

    def compute_metrics(self, results: list[np.ndarray]) -> dict[str, float]:
        return flat_scores(score_objects(results, self.dataset_meta["classes"][1:]))


def _masks(data_samples: Sequence[dict]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for sample in data_samples:
        predicted, true = (sample[key]["data"][0] for key in ("pred_sem_seg", "gt_sem_seg"))
        yield predicted.cpu().numpy(), true.cpu().numpy()


def _column(groups: list[dict], key: str) -> np.ndarray:
    return np.concatenate([instances[key].cpu().double().numpy() for instances in groups])

"""Running totals over the fields of a set, for masks and for boxes."""

from typing import Any

import numpy as np

from mmmetallo.inference import ModelCard, Prediction
from mmmetallo.labels import Sample
from mmmetallo.measure.box_scores import BoxMatches, match_boxes, score_boxes
from mmmetallo.measure.overlap import IGNORED, confusion_matrix, overlap_scores
from mmmetallo.scoring.lab_units import Figures, box_figures, compare, mask_figures


class Scorer:
    def __init__(self, card: ModelCard, in_micrometres: bool) -> None:
        self.card, self.in_micrometres = card, in_micrometres
        self.fields: dict[str, list[tuple[Figures, Figures]]] = {name: [] for name in card.classes}

    def _pixel_size(self, sample: Sample) -> float | None:
        return sample.pixel_size_um if self.in_micrometres else None

    def _lab_units(self, name: str) -> dict[str, Any]:
        if name not in self.fields:
            return {}
        counts = [true["count"] for _, true in self.fields[name]]
        amounts = {"objects": int(sum(counts)), "images": int(np.count_nonzero(counts))}
        return amounts | {"lab_units": compare(self.fields[name])}


class MaskScorer(Scorer):
    def __init__(self, card: ModelCard, in_micrometres: bool) -> None:
        super().__init__(card, in_micrometres)
        self.confusions: list[np.ndarray] = []

    def add(self, sample: Sample, prediction: Prediction) -> None:
        assert prediction.mask is not None
        true = sample.read_mask()
        self.confusions.append(confusion_matrix(prediction.mask, true, len(self.card.classes) + 1))
        setting = true != IGNORED, self._pixel_size(sample)
        for index, fields in enumerate(self.fields.values(), 1):
            pair = (mask_figures(mask == index, *setting) for mask in (prediction.mask, true))
            fields.append((next(pair), next(pair)))

    def scores(self) -> dict[str, Any]:
        pooled = overlap_scores(np.sum(self.confusions, axis=0))
        by_image = np.ma.masked_invalid([overlap_scores(each)["iou"] for each in self.confusions])
        image_mean = by_image.mean(axis=0).filled(np.nan)
        classes = {
            name: {"IoU": iou, "Dice": dice, "IoU_by_image": mean} | self._lab_units(name)
            for name, iou, dice, mean in zip(
                (self.card.background, *self.card.classes),
                *(values.tolist() for values in (pooled["iou"], pooled["dice"], image_mean)),
                strict=True,
            )
        }
        mean_iou = float(np.nanmean(pooled["iou"]))
        return {"mIoU": mean_iou, "accuracy": pooled["accuracy"], "classes": classes}


class BoxScorer(Scorer):
    def __init__(self, card: ModelCard, in_micrometres: bool) -> None:
        super().__init__(card, in_micrometres)
        self.matches: list[BoxMatches] = []

    def add(self, sample: Sample, prediction: Prediction) -> None:
        """`prediction` also holds boxes below the card's threshold, which AP needs."""
        boxes, scores, classes = prediction.boxes, prediction.scores, prediction.box_classes
        assert boxes is not None and scores is not None and classes is not None
        true_boxes, true_classes, difficult = sample.read_boxes()
        self.matches.append(
            match_boxes(boxes, scores, classes, true_boxes, true_classes, difficult)
        )
        setting = sample.size, self._pixel_size(sample)
        for index, fields in enumerate(self.fields.values()):
            found = boxes[(classes == index) & (scores >= self.card.score_threshold)]
            labelled = true_boxes[true_classes == index]
            fields.append((box_figures(found, *setting), box_figures(labelled, *setting)))

    def scores(self) -> dict[str, Any]:
        scores = score_boxes(self.matches, len(self.card.classes), self.card.score_threshold)
        by_class = {
            "AP": scores.ap,
            "AP50": scores.ap50,
            "precision": scores.precision,
            "recall": scores.recall,
            "F1": scores.f1,
        }
        classes = {
            name: {key: float(values[index]) for key, values in by_class.items()}
            | self._lab_units(name)
            for index, name in enumerate(self.card.classes)
        }
        return {
            "mAP": scores.mean_ap,
            "AP50": scores.mean_ap50,
            "AP75": scores.mean_ap75,
            "score_threshold": scores.score_threshold,
            "classes": classes,
        }

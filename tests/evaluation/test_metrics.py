import math

import numpy as np
import pytest
import torch

from mmmetallo.evaluation.metrics import BoxDiceMetric, ClassDiceMetric, RoCMetric


def score(metric, classes, samples):
    metric.dataset_meta = {"classes": classes}
    metric.process(None, samples)
    assert len(metric.results) == len(samples)
    return metric.evaluate(len(samples))


def masks(predicted, true):
    pair = {"pred_sem_seg": predicted, "gt_sem_seg": true}
    return {key: {"data": torch.tensor(np.array(mask)).long()[None]} for key, mask in pair.items()}


def test_dice_pools_pixels_and_leaves_out_the_matrix_ignored_pixels_and_absent_classes():
    samples = [masks([[1, 1, 0, 1]], [[1, 0, 0, 255]]), masks([[1, 0, 0, 0]], [[1, 1, 0, 0]])]
    scores = score(ClassDiceMetric(), ("matrix", "carbide", "pore"), samples)
    assert scores["seg/IoU"] == scores["seg/IoU_carbide"] == 2 / 4
    assert scores["seg/Dice"] == pytest.approx(4 / 6)
    assert scores["seg/mIoU"] == pytest.approx((2 / 4 + 3 / 5) / 2)
    assert scores["seg/accuracy"] == pytest.approx(5 / 7)
    assert math.isnan(scores["seg/IoU_pore"])


def test_iou_over_images_with_and_without_false_specks():
    samples = [masks([[1, 1, 1, 0]], [[1, 1, 0, 0]]), masks([[1, 0, 0, 0]], [[0, 0, 0, 0]])]
    scores = score(ClassDiceMetric(), ("matrix", "carbide", "pore"), samples)
    matrix = (1 / 2 + 3 / 4) / 2
    assert scores["seg/IoU_by_labelled_image_carbide"] == pytest.approx(2 / 3)
    assert scores["seg/IoU_by_image_carbide"] == pytest.approx((2 / 3 + 0) / 2)
    assert scores["seg/image_mIoU_labelled"] == pytest.approx((matrix + 2 / 3) / 2)
    assert scores["seg/image_mIoU_either"] == pytest.approx((matrix + 1 / 3) / 2)
    assert math.isnan(scores["seg/IoU_by_image_pore"])


def test_roc_compares_an_ellipse_with_a_disc():
    y, x = np.ogrid[-60:60, -60:60]
    empty = np.zeros((120, 120))
    samples = [masks(x**2 + 4 * y**2 <= 50**2, x**2 + y**2 <= 50**2), masks(empty, empty)]
    scores = score(RoCMetric(), ("matrix", "carbide"), samples)
    assert scores["roc/true"] == pytest.approx(1, abs=0.02)
    assert scores["roc/predicted"] == pytest.approx(0.841, abs=0.02)
    assert scores["roc/difference"] == pytest.approx(-0.159, abs=0.02)
    assert scores["roc/true_count"] == scores["roc/predicted_count"] == 1


def test_box_scores_by_class():
    def instances(boxes, labels, **more):
        return {"bboxes": torch.tensor(boxes).float(), "labels": torch.tensor(labels), **more}

    true = [[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]]
    found = [[0, 0, 10, 8], [60, 0, 70, 10], [40, 0, 50, 10], [80, 0, 90, 10], true[1]]
    sample = {
        "gt_instances": instances(true, [0, 0, 1]),
        "ignored_instances": instances([[80, 0, 90, 10]], [1]),
        "pred_instances": instances(
            found, [0, 0, 1, 1, 0], scores=torch.tensor([0.9, 0.8, 0.7, 0.9, 0.2])
        ),
    }
    scores = score(BoxDiceMetric(score_threshold=0.5), ("ferrite", "pearlite"), [sample])
    assert [scores[f"box/{key}_ferrite"] for key in ("precision", "recall", "F1")] == [0.5] * 3
    assert scores["box/matched_dice_ferrite"] == pytest.approx(160 / 180)
    assert scores["box/F1_pearlite"] == 1
    assert scores["box/AP50"] == pytest.approx(((51 + 50 * 2 / 3) / 101 + 1) / 2)

import numpy as np
import pytest

from mmmetallo.tasks.boxes.scores import best_thresholds, match_boxes, score_boxes
from mmmetallo.tasks.result import flat_scores


def score(records, threshold=0.0, names="a"):
    return flat_scores(score_boxes(records, names, threshold))


def random_image(rng, count):
    corner = rng.integers(0, 150, (count, 2))
    truth = np.hstack([corner, corner + rng.integers(8, 40, (count, 2))]).astype(float)
    true_classes = rng.integers(0, 2, count)
    source = rng.integers(0, count, 2 * count)
    boxes = truth[source] + rng.integers(-3, 4, (2 * count, 4))
    classes = np.where(rng.random(2 * count) < 0.8, true_classes[source], 2)
    return boxes, rng.random(2 * count).round(2), classes, truth, true_classes


@pytest.mark.parametrize("seed", range(3))
def test_ap_equals_pycocotools(seed):
    coco = pytest.importorskip("pycocotools.coco")
    cocoeval = pytest.importorskip("pycocotools.cocoeval")
    rng = np.random.default_rng(seed)
    images = [random_image(rng, count) for count in (3, 20, 70)]

    def entry(image, box, k, **more):
        bbox = [*box[:2], *(box[2:] - box[:2])]
        return {"image_id": image, "category_id": int(k), "bbox": bbox, "area": 1, **more}

    truths, found = [], []
    for i, (boxes, scores, classes, true_boxes, true_classes) in enumerate(images):
        found += [entry(i, b, k, score=s) for b, s, k in zip(boxes, scores, classes, strict=True)]
        truths += [entry(i, b, k, iscrowd=0) for b, k in zip(true_boxes, true_classes, strict=True)]
    truth = coco.COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": i} for i in range(3)],
        "categories": [{"id": k} for k in range(3)],
        "annotations": [{"id": i + 1, **one} for i, one in enumerate(truths)],
    }
    truth.createIndex()
    peer = cocoeval.COCOeval(truth, truth.loadRes(found), "bbox")
    peer.params.maxDets = [1000]
    peer.evaluate()
    peer.accumulate()
    expected = peer.eval["precision"][:, :, :2, 0, 0].mean(axis=1)

    scores = score([match_boxes(*image) for image in images], names="abc")
    np.testing.assert_allclose([scores[f"AP_{k}"] for k in "abc"], [*expected.mean(axis=0), np.nan])
    assert (scores["AP50"], scores["AP75"]) == pytest.approx(expected[[0, 5]].mean(axis=1))


def test_three_thousand_perfect_boxes_score_one():
    corner = np.mgrid[:50, :60].reshape(2, -1).T * 12.0
    boxes, classes = np.hstack([corner, corner + 10]), np.zeros(3000, int)
    scores = score([match_boxes(boxes, np.ones(3000), classes, boxes, classes)])
    assert (scores["mAP"], scores["F1"], scores["matched_dice_a"]) == (1, 1, 1)


def test_duplicates_miss_and_the_best_threshold_drops_them():
    truth = [[0, 0, 10, 10], [20, 0, 30, 10]]
    boxes = [[0, 0, 10, 8], [0, 0, 10, 10], [20, 0, 30, 5]]  # the last has an IoU of exactly 0.5
    record = match_boxes(boxes, [0.9, 0.4, 0.3], [0, 0, 0], truth, [0, 0])
    low = score([record], 0.3)
    assert (low["precision_a"], low["recall_a"], low["F1"]) == (1 / 3, 1 / 2, 2 / 5)
    assert low["matched_dice_a"] == pytest.approx(160 / 180)
    best = best_thresholds([record], 1)["score_threshold"]
    assert (best, score([record], best)["F1"]) == (0.9, 2 / 3)


def test_difficult_boxes_count_neither_way():
    truth = [[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]]
    boxes = [truth[1], truth[1], truth[0]]
    record = match_boxes(boxes, [0.9, 0.8, 0.7], [0] * 3, truth, [0] * 3, [False, True, True])
    scores = score([record])
    assert (scores["precision_a"], scores["recall_a"], scores["mAP"]) == (1, 1, 1)


def test_images_without_predictions_or_without_truth():
    box = [[0, 0, 5, 5]]
    missed, invented = match_boxes([], [], [], box, [0]), match_boxes(box, [1], [0], [], [])
    assert score([missed])["mAP"] == 0
    assert score([missed, invented])["F1"] == 0
    assert np.isnan(score([invented])["mAP"])


def test_the_count_threshold_gives_up_a_little_f1_for_a_true_count():
    def thresholds(hits, missed):
        truth = [[20 * i, 0, 20 * i + 10, 10] for i in range(hits + missed)]
        boxes = truth[:hits] + [[0, 50, 10, 60]] * 2
        scores = [0.9] * hits + [0.5, 0.2]
        record = match_boxes(boxes, scores, [0] * len(boxes), truth, [0] * len(truth))
        result = best_thresholds([record], 1)
        return result["score_threshold"], result["count_threshold"]

    assert thresholds(hits=39, missed=1) == (0.9, 0.5)  # F1 78/79 against 78/80
    assert thresholds(hits=4, missed=1) == (0.9, 0.9)  # 8/9 against 8/10 is too dear

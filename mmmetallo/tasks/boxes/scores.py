"""Precision, recall, F1 and COCO's average precision of boxes, with no cap on their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmmetallo.measure.summary import known_mean
from mmmetallo.tasks.result import scores_by_class

# COCO's ten thresholds, which an IoU may equal; then F1's, which it must exceed.
IOU_THRESHOLDS = np.append(np.linspace(0.5, 0.95, 10), np.nextafter(0.5, 1))
RECALL_STEPS = np.linspace(0, 1, 101)
F1_TOLERANCE = 0.02  # F1 is flat around its best, where the count still changes by a fifth
MISS, HIT, DIFFICULT = 0, 1, 2


@dataclass(frozen=True)
class BoxMatches:
    """One image's N predictions, best score first, and what each one matched."""

    scores: np.ndarray  # (N,)
    classes: np.ndarray  # (N,)
    outcomes: np.ndarray  # (N, len(IOU_THRESHOLDS)) of MISS, HIT or DIFFICULT
    iou: np.ndarray  # (N,) with the box matched at F1's threshold
    true_classes: np.ndarray  # of the true boxes that are not difficult


def match_boxes(
    boxes: np.ndarray,
    scores: np.ndarray,
    classes: np.ndarray,
    true_boxes: np.ndarray,
    true_classes: np.ndarray,
    difficult: np.ndarray | None = None,
) -> BoxMatches:
    """Match one to one: in order of score, each box takes the free true box it overlaps most.

    As in VOC, a difficult box need not be found, and finding it is neither right nor wrong.
    """
    scores, true_classes = np.asarray(scores, float), np.asarray(true_classes, int)
    order = np.argsort(-scores, kind="stable")
    boxes, classes = np.asarray(boxes, float).reshape(-1, 4)[order], np.asarray(classes, int)[order]
    hard = np.zeros(len(true_classes), bool) if difficult is None else np.asarray(difficult, bool)

    box, truth, iou = close_pairs(boxes, np.asarray(true_boxes, float).reshape(-1, 4))
    preferred = np.lexsort((-truth, -iou, hard[truth], box))
    preferred = preferred[(classes[box] == true_classes[truth])[preferred]]
    box, truth, iou = box[preferred], truth[preferred], iou[preferred]

    outcomes = np.full((len(boxes), len(IOU_THRESHOLDS)), MISS, np.int8)
    for column, threshold in enumerate(IOU_THRESHOLDS):
        close = np.flatnonzero(iou >= threshold)
        pairs = close[_greedy(box[close], truth[close], hard)]
        outcomes[box[pairs], column] = np.where(hard[truth[pairs]], DIFFICULT, HIT)
    matched_iou = np.zeros(len(boxes))
    matched_iou[box[pairs]] = iou[pairs]
    return BoxMatches(scores[order], classes, outcomes, matched_iou, true_classes[~hard])


def join_matches(records: Sequence[BoxMatches]) -> BoxMatches:
    columns = zip(*(vars(record).values() for record in records), strict=True)
    return BoxMatches(*map(np.concatenate, columns))


class _Ranking:
    """One class's predictions in all images, best score first."""

    def __init__(self, matches: BoxMatches, index: int) -> None:
        rows = np.flatnonzero(matches.classes == index)
        rows = rows[np.argsort(-matches.scores[rows], kind="stable")]
        self.scores, self.outcomes = matches.scores[rows], matches.outcomes[rows]
        self.iou, self.total = matches.iou[rows], int(np.sum(matches.true_classes == index))

    def found_and_hit(self, threshold: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        judged = self.outcomes[:, -1] != DIFFICULT
        found = np.searchsorted(-self.scores[judged], -threshold, side="right")
        return found, np.append(0, np.cumsum(self.outcomes[judged, -1] == HIT))[found]


def score_boxes(
    records: Sequence[BoxMatches], names: Sequence[str], score_threshold: float
) -> dict[str, Any]:
    """AP takes every box, and the other scores those that reach the threshold.

    A class without true boxes is NaN, and stays out of the means.
    """
    matches = join_matches(records)
    precision, recall, f1, dice, ap, ap50, ap75 = np.full((7, len(names)), np.nan)
    for k in range(len(names)):
        if not (own := _Ranking(matches, k)).total:
            continue
        found, hit = own.found_and_hit(score_threshold)
        precision[k], recall[k] = hit / max(found, 1), hit / own.total
        f1[k] = 2 * hit / (found + own.total)
        matched = own.iou[(own.outcomes[:, -1] == HIT) & (own.scores >= score_threshold)]
        dice[k] = known_mean(2 * matched / (1 + matched))
        by_iou = [_average_precision(column, own.total) for column in own.outcomes[:, :-1].T]
        ap[k], ap50[k], ap75[k] = np.mean(by_iou), by_iou[0], by_iou[5]
    by_class = {"AP": ap, "AP50": ap50, "precision": precision, "recall": recall, "F1": f1}
    return {
        "mAP": known_mean(ap),
        "AP50": known_mean(ap50),
        "AP75": known_mean(ap75),
        "F1": known_mean(f1),
        "score_threshold": score_threshold,
        "classes": scores_by_class(names, by_class | {"matched_dice": dice}),
    }


def best_thresholds(records: Sequence[BoxMatches], num_classes: int) -> dict[str, float]:
    """The score threshold with the best mean F1 and, of those nearly as good, the truest count.

    Scores on these very records would be flattered, so give validation data.
    """
    matches = join_matches(records)
    candidates = np.unique(matches.scores) if len(matches.scores) else np.zeros(1)
    rankings = [own for k in range(num_classes) if (own := _Ranking(matches, k)).total]
    mean_f1, miscount = np.zeros((2, len(candidates)))
    for own in rankings:
        found, hit = own.found_and_hit(candidates)
        mean_f1 += 2 * hit / (found + own.total) / len(rankings)
        miscount += abs(found / own.total - 1)
    miscount[mean_f1 < mean_f1.max() - F1_TOLERANCE] = np.inf
    return {
        "score_threshold": float(candidates[mean_f1.argmax()]),
        "count_threshold": float(candidates[miscount.argmin()]),
    }


def close_pairs(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, ...]:
    """The indices and IoU of all pairs whose IoU is 0.5 or more."""
    # The other's corner then lies between one side before the box's and half a side after it,
    # which rules out most pairs.
    sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 0)
    low, high = (boxes[:, :2] - 1.01 * sides).T, (boxes[:, :2] + 0.51 * sides).T
    by_left = np.argsort(others[:, 0])
    lefts, tops = others[by_left, 0], others[by_left, 1]
    first = np.searchsorted(lefts, low[0])
    counts = np.searchsorted(lefts, high[0], side="right") - first
    place = np.arange(counts.sum()) + np.repeat(first + counts - np.cumsum(counts), counts)
    top = tops[place]
    near = np.flatnonzero((np.repeat(low[1], counts) <= top) & (top <= np.repeat(high[1], counts)))
    box, other = np.searchsorted(np.cumsum(counts), near, side="right"), by_left[place[near]]

    a, b = boxes.T.take(box, axis=1), others.T.take(other, axis=1)
    shared = np.multiply(*(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    union = np.multiply(*(a[2:] - a[:2])) + np.multiply(*(b[2:] - b[:2])) - shared
    iou = np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)
    close = iou >= IOU_THRESHOLDS[0]
    return box[close], other[close], iou[close]


def _greedy(box: np.ndarray, truth: np.ndarray, reusable: np.ndarray) -> list[int]:
    """Of pairs in order of preference, the positions of those whose members were still free."""
    kept: list[int] = []
    taken: set[int] = set()
    last_matched = -1
    for position, (b, t) in enumerate(zip(box.tolist(), truth.tolist(), strict=True)):
        if b != last_matched and (t not in taken or reusable[t]):
            kept.append(position)
            taken.add(t)
            last_matched = b
    return kept


def _average_precision(outcomes: np.ndarray, total: int) -> float:
    """COCO's mean, over 101 recalls, of the best precision at that recall or above."""
    hits = np.cumsum(outcomes[outcomes != DIFFICULT] == HIT)
    precision = np.append(hits / np.arange(1, len(hits) + 1), 0)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope[np.searchsorted(hits / total, RECALL_STEPS)].mean())

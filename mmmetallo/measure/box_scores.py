"""Precision, recall, F1 and COCO's average precision of boxes, with no cap on their number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True)
class BoxScores:
    """Arrays are by class. A class without true boxes is NaN, and stays out of the means."""

    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    matched_dice: np.ndarray
    ap: np.ndarray
    ap50: np.ndarray
    ap75: np.ndarray
    mean_ap: float
    mean_ap50: float
    mean_ap75: float
    score_threshold: float
    count_threshold: float  # of those with nearly the best F1, the one that counts most truly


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


def score_boxes(
    records: Sequence[BoxMatches], num_classes: int, score_threshold: float | None = None
) -> BoxScores:
    """Pool the images' matches.

    AP takes every box; the other scores take those at or above `score_threshold`. Left out, it is
    the one with the best mean F1 on these very records, so leave it out on validation data only.
    """
    scores, classes, outcomes, iou, true_classes = (
        np.concatenate([getattr(record, name) for record in records])
        for name in ("scores", "classes", "outcomes", "iou", "true_classes")
    )
    totals = np.bincount(true_classes, minlength=num_classes)
    order = np.argsort(-scores, kind="stable")
    ranked = {k: order[classes[order] == k] for k in range(num_classes) if totals[k]}

    def found_and_hit(k: int, threshold: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        judged = ranked[k][outcomes[ranked[k], -1] != DIFFICULT]
        found = np.searchsorted(-scores[judged], -threshold, side="right")
        return found, np.append(0, np.cumsum(outcomes[judged, -1] == HIT))[found]

    candidates = np.unique(scores) if len(scores) else np.zeros(1)
    mean_f1, miscount = np.zeros((2, len(candidates)))
    for k in ranked:
        found, hit = found_and_hit(k, candidates)
        mean_f1 += 2 * hit / (found + totals[k]) / len(ranked)
        miscount += abs(found / totals[k] - 1)
    miscount[mean_f1 < mean_f1.max() - F1_TOLERANCE] = np.inf
    count_threshold = float(candidates[miscount.argmin()])
    if score_threshold is None:
        score_threshold = float(candidates[mean_f1.argmax()])

    precision, recall, f1, dice, ap, ap50, ap75 = np.full((7, num_classes), np.nan)
    for k, rows in ranked.items():
        found, hit = found_and_hit(k, score_threshold)
        precision[k], recall[k] = hit / max(found, 1), hit / totals[k]
        f1[k] = 2 * hit / (found + totals[k])
        matched = iou[rows[(outcomes[rows, -1] == HIT) & (scores[rows] >= score_threshold)]]
        dice[k] = _mean(2 * matched / (1 + matched))
        by_iou = [_average_precision(column, totals[k]) for column in outcomes[rows, :-1].T]
        ap[k], ap50[k], ap75[k] = np.mean(by_iou), by_iou[0], by_iou[5]
    means = _mean(ap), _mean(ap50), _mean(ap75)
    thresholds = score_threshold, count_threshold
    return BoxScores(precision, recall, f1, dice, ap, ap50, ap75, *means, *thresholds)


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


def _mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan

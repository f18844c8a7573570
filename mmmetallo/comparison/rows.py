"""The rows of the tables, as numbers: a mean and a deviation for each column."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.comparison.pooling import by_name, pooled_scores
from mmmetallo.comparison.store import Run


class Figure(NamedTuple):
    mean: float | None
    deviation: float | None  # the sample's, from two runs on
    decimals: int


Row = dict[str, Any]  # by column: text, a count or a Figure


def run_rows(runs: list[Run], seconds: dict[str, float]) -> list[Row]:
    """One for each model, over its seeds and folds."""
    finished = [run for run in runs if run.has("result")]
    first = finished[0].read("result") if finished else {}
    rows = []
    for name, own in _by_model([r for r in runs if r.has("result") or r.has("failure")]).items():
        done = [run for run in own if run in finished]
        results = [run.read("result") for run in done]
        row: Row = {"Model": name, "Runs": len(done)}
        if len(done) < len(own):
            row["Failed"] = len(own) - len(done)
        if done and done[0].fold is not None:
            row["Folds"] = _listed(done)
        if done:
            row |= _scores([by_name(result["scores"]) for result in results], first, pooled=False)
            row["Parameters (M)"] = _figure([results[0]["parameters"] / 1e6], 2)
            timed = [seconds[name]] if name in seconds else []
            row["Time (ms)"] = _figure([1000 * each for each in timed], 1)
            row["FPS"] = _figure([1 / each for each in timed], 1)
            row["Steps"] = _figure([result["steps"] for result in results], 0)
            row["Training (s)"] = _figure([result["training_seconds"] for result in results], 0)
        rows.append(row)
    return rows


def pooled_rows(runs: list[Run]) -> list[Row]:
    """One for each model with folds, over those of its seeds that have the most folds."""
    rows = []
    folded = [run for run in runs if run.fold is not None and run.has("result")]
    for name, own in _by_model(folded).items():
        by_seed = [
            [run for run in own if run.seed == seed] for seed in sorted({r.seed for r in own})
        ]
        fullest = max(by_seed, key=len)
        seeds = [each for each in by_seed if _listed(each) == _listed(fullest)]
        results = [run.read("result") for run in fullest]
        images = sum(len(result["test_images"]) for result in results)
        row = {"Model": name, "Seeds": len(seeds), "Folds": _listed(fullest), "Images": images}
        rows.append(row | _scores(list(map(pooled_scores, seeds)), results[0], pooled=True))
    return rows


def _scores(runs: list[dict[str, float]], result: dict, pooled: bool) -> Row:
    classes = result["classes"]
    if "confusions" in result:
        keys = {"Dice": "Dice", "IoU": "IoU"}
        if len(classes) > 2:
            keys |= {"mIoU": "mIoU"} | {f"IoU {name}": f"IoU_{name}" for name in classes}
        if len(classes) > 2 and pooled:
            for rule in ("labelled", "either"):
                keys[f"Image mIoU ({rule})"] = f"image_mIoU_{rule}"
                keys |= {f"Image IoU {n} ({rule})": f"image_IoU_{rule}_{n}" for n in classes}
        if "circularities" in result:
            keys |= {"RoC predicted": "predicted", "RoC true": "true"}
    else:
        keys = {"mAP": "mAP", "AP50": "AP50", "AP75": "AP75"}
        if len(classes) > 1:
            keys["F1"] = "F1"
        for name in classes:
            suffix = f" {name}" if len(classes) > 1 else ""
            by_class = {"Precision": "precision", "Recall": "recall", "F1": "F1"}
            keys |= {f"{title}{suffix}": f"{key}_{name}" for title, key in by_class.items()}
    return {
        title: _figure([run.get(key, np.nan) for run in runs], 3) for title, key in keys.items()
    }


def _figure(values: list[float], decimals: int) -> Figure:
    """A run in which a score is undefined, as for an absent class, stays out."""
    known = [value for value in values if not np.isnan(value)]
    mean = float(np.mean(known)) if known else None
    return Figure(mean, float(np.std(known, ddof=1)) if known[1:] else None, decimals)


def _by_model(runs: list[Run]) -> dict[str, list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run.name].append(run)
    return groups


def _listed(runs: list[Run]) -> str:
    return " ".join(map(str, sorted({run.fold or 0 for run in runs})))

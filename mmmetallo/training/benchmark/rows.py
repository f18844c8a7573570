"""The rows of the tables, as numbers: a mean and a deviation for each column."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.recipes import RECIPES
from mmmetallo.training.benchmark.store import Trial


class Figure(NamedTuple):
    mean: float | None
    deviation: float | None  # the sample's, from two runs on
    decimals: int


Row = dict[str, Any]  # by column: text, a count or a Figure


def model_rows(trials: list[Trial], seconds: dict[str, float]) -> list[Row]:
    """One for each model, over its seeds and folds."""
    finished = [trial for trial in trials if trial.has("result")]
    first = finished[0].read("result") if finished else {}
    rows = []
    for name, own in _by_model([r for r in trials if r.has("result") or r.has("failure")]).items():
        done = [trial for trial in own if trial in finished]
        results = [trial.read("result") for trial in done]
        row: Row = {"Model": name, "Runs": len(done)}
        if len(done) < len(own):
            row["Failed"] = len(own) - len(done)
        if done and done[0].fold is not None:
            row["Folds"] = _listed(done)
        if done:
            row |= _scores([result["scores"] for result in results], first, pooled=False)
            row["Parameters (M)"] = _figure([results[0]["parameters"] / 1e6], 2)
            flops = [result["flops"] / 1e9 for result in results if "flops" in result]
            row["FLOPs (G)"] = _figure(flops[:1], 1)
            timed = [seconds[name]] if name in seconds else []
            row["Time (ms)"] = _figure([1000 * each for each in timed], 1)
            row["FPS"] = _figure([1 / each for each in timed], 1)
            row["Steps"] = _figure([result["steps"] for result in results], 0)
            row["Training (s)"] = _figure([result["training_seconds"] for result in results], 0)
        rows.append(row)
    return rows


def pooled_rows(trials: list[Trial]) -> list[Row]:
    """One for each model with folds, over those of its seeds that have the most folds."""
    rows = []
    folded = [trial for trial in trials if trial.fold is not None and trial.has("result")]
    for name, own in _by_model(folded).items():
        by_seed = [
            [trial for trial in own if trial.seed == seed] for seed in sorted({r.seed for r in own})
        ]
        fullest = max(by_seed, key=len)
        seeds = [each for each in by_seed if _listed(each) == _listed(fullest)]
        results = [trial.read("result") for trial in fullest]
        images = sum(len(result["test_images"]) for result in results)
        row = {"Model": name, "Seeds": len(seeds), "Folds": _listed(fullest), "Images": images}
        rows.append(row | _scores(list(map(pooled_scores, seeds)), results[0], pooled=True))
    return rows


def pooled_scores(trials: list[Trial]) -> dict[str, float]:
    results = [trial.read("result") for trial in trials]
    return RECIPES[results[0]["recipe"]].pool(results, [trial.folder for trial in trials])


def _scores(trials: list[dict], result: dict, pooled: bool) -> Row:
    columns = RECIPES[result["recipe"]].columns(result["classes"], pooled)
    return {
        title: _figure([scores.get(key) for scores in trials], 3)
        for title, key in columns.items()
        if any(key in scores for scores in trials)
    }


def _figure(values: list, decimals: int) -> Figure:
    """A run in which a score is undefined, as for an absent class, stays out."""
    known = [value for value in values if value is not None and not np.isnan(value)]
    mean = float(np.mean(known)) if known else None
    return Figure(mean, float(np.std(known, ddof=1)) if known[1:] else None, decimals)


def _by_model(trials: list[Trial]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.name].append(trial)
    return groups


def _listed(trials: list[Trial]) -> str:
    return " ".join(map(str, sorted({trial.fold or 0 for trial in trials})))

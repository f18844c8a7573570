"""The tables, from stored results that are small enough to check by hand."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.recipes import RECIPES
from mmmetallo.tasks.boxes.scores import match_boxes
from mmmetallo.training.benchmark.rows import pooled_scores
from mmmetallo.training.benchmark.store import Trial, stored_trials
from mmmetallo.training.benchmark.tables import write_tables

STORED = json.loads(Path(__file__).with_name("result-v1.json").read_text())


def store(out, name="net", seed=0, fold=0, **changes):
    run = Trial(out, name, seed, fold)
    run.write("settings", {})
    run.write("result", STORED | {"name": name, "seed": seed, "fold": fold} | changes)
    return run


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_folds_are_averaged_in_one_table_and_pooled_in_the_other(tmp_path):
    store(tmp_path)
    store(tmp_path, seed=1)  # with only one of the folds, it is not pooled
    store(
        tmp_path,
        fold=1,
        scores={"seg/IoU": 0.0},
        confusions=[[[30, 2, 0], [0, 0, 0], [0, 0, 0]]],
        circularities=[[[0.5, 1, 1], [0, 0, 0]]],
    )
    write_tables(tmp_path, stored_trials(tmp_path), {"net": 0.02})
    (row,), (pooled,) = rows(tmp_path / "table.csv"), rows(tmp_path / "pooled.csv")
    expected = {"Runs": 3, "IoU": 0.4, "IoU sd": 0.12**0.5, "Parameters (M)": 2.5, "FPS": 50}
    assert {key: float(row[key]) for key in expected} == pytest.approx(expected)
    assert (row["IoU lath"], row["Trained on"]) == ("", STORED["hardware"])
    expected = {
        "Seeds": 1,
        "Images": 2,
        "IoU": 3 / 7,
        "Image mIoU (labelled)": ((0.6 + 30 / 32) / 2 + 0.6) / 2,
        "Image IoU network (either)": 0.3,
        "RoC predicted": (3 * 0.9 + 0.5) / 4,
        "RoC true": 0.8,
    }
    assert {key: float(pooled[key]) for key in expected} == pytest.approx(expected)
    assert "| 0.400 ± 0.346 |" in (tmp_path / "table.md").read_text(encoding="utf-8")


def test_pooled_boxes_keep_each_folds_threshold(tmp_path):
    hit, miss, runs = [0, 0, 9, 9], [20, 20, 29, 29], []
    for fold, (scores, threshold) in enumerate([([0.9, 0.7], 0.8), ([0.3, 0.1], 0.3)]):
        run = Trial(tmp_path, "net", 0, fold)
        run.write("result", {"classes": ["pool"], "scores": {"box/score_threshold": threshold}})
        matches = match_boxes(np.array([hit, miss]), scores, [0, 0], [hit], [0])
        RECIPES["sasapd"].keep({"BoxDiceMetric": [matches]}, run.folder)
        runs.append(run)
    scores = pooled_scores(runs)
    assert (scores["box/precision_pool"], scores["box/recall_pool"]) == (1, 1)
    assert scores["box/AP50"] == pytest.approx((51 + 50 * 2 / 3) / 101)  # hit, miss, hit, miss


def test_names_stay_text(tmp_path):
    name = "=1+[a](b) _c_ $^$ u_net"
    store(tmp_path, name, fold=None)
    write_tables(tmp_path, stored_trials(tmp_path), {name: 0.1})
    assert rows(tmp_path / "table.csv")[0]["Model"] == f"'{name}"
    markdown = (tmp_path / "table.md").read_text(encoding="utf-8")
    assert r"| =1+\[a\](b) \_c\_ \$^\$ u_net |" in markdown


@pytest.mark.parametrize(("text", "message"), [("{", "damaged"), ('{"format_version": 2}', "Upd")])
def test_a_result_that_cannot_be_read_is_named(tmp_path, text, message):
    store(tmp_path).path("result").write_text(text)
    with pytest.raises(InputError, match=rf"result\.json.*{message}"):
        write_tables(tmp_path, stored_trials(tmp_path), {})

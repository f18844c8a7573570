"""tools/benchmark.py from end to end."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.hooks import EMAHook
from PIL import Image

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.trained.loading import load_trained
from mmmetallo.training.benchmark import training

TOOL = Path(__file__).parents[3] / "tools/benchmark.py"
DIES_AT_STEP_3 = """
import os, runpy, sys
from mmmetallo.training.benchmark.training import StopwatchHook
StopwatchHook.after_train_iter = lambda self, runner, **_: runner.iter == 2 and os._exit(9)
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["Model"]: row for row in csv.DictReader(file)}


def result(out, run):
    return json.loads((out / "runs" / run / "result.json").read_text())


def weights(out, run):
    return dict(read_checkpoint(out / "runs" / run / "final.pth")["state_dict"])


def watch_steps(patch, watcher):
    """Call `watcher(runner, batch)` before each step."""
    original = training.StopwatchHook.before_train_iter

    def before_train_iter(self, runner, batch_idx, data_batch):
        watcher(runner, data_batch)
        original(self, runner)

    patch.setattr(training.StopwatchHook, "before_train_iter", before_train_iter)


@pytest.fixture(scope="module")
def first(bench):
    """Three segmentors, of which one fails: their folder, batches and runners."""
    out, batches, runners = bench.folder / "first", {}, {}

    def note(runner, batch):
        name = runner.cfg.work_dir.replace("\\", "/").split("/")[-2]
        batches.setdefault(name, []).append(torch.stack(batch["inputs"]))
        runners[name] = runner
        if name == "wide":  # as a model might
            np.random.rand(), torch.rand(1)

    with pytest.MonkeyPatch.context() as patch:
        watch_steps(patch, note)
        with pytest.raises(InputError, match="failed: diverging/seed0"):
            bench("masks wide diverging narrow", out)
    return out, batches, runners


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "moved")


def test_a_failure_is_shown_and_the_others_are_scored_and_timed(first):
    out = first[0]
    rows = table(out / "table.csv")
    assert (rows["diverging"]["Runs"], rows["diverging"]["Failed"]) == ("0", "1")
    assert "The loss is not a number" in (out / "table.md").read_text(encoding="utf-8")
    counts = np.sum(result(out, "narrow/seed0")["confusions"], axis=0)
    assert float(rows["narrow"]["IoU"]) == pytest.approx(counts[1, 1] / counts.ravel()[1:].sum())
    assert float(rows["narrow"]["Time (ms)"]) * float(rows["narrow"]["FPS"]) == pytest.approx(1000)
    assert rows["narrow"]["Steps"] == "4"
    assert Image.open(out / "plot.png").format == "PNG"
    assert [path.name for path in out.glob("runs/narrow/seed0/*.pth")] == ["final.pth"]
    assert load_trained(out / "runs/narrow/seed0").classes == ("matrix", "carbide")


def test_every_model_sees_the_same_crops(first):
    batches = first[1]
    assert torch.equal(torch.stack(batches["wide"]), torch.stack(batches["narrow"]))
    assert not torch.equal(*batches["wide"][:2])


def test_the_averaged_weights_are_kept(first):
    runner, key = first[2]["narrow"], "decode_head.conv_seg.weight"
    averaged = next(hook for hook in runner.hooks if isinstance(hook, EMAHook)).ema_model.module
    assert torch.equal(weights(first[0], "narrow/seed0")[key], averaged.state_dict()[key])
    assert not torch.equal(runner.model.state_dict()[key], averaged.state_dict()[key])


def test_alone_and_interrupted_a_run_ends_as_it_does_in_a_list(bench, first, tmp_path, monkeypatch):
    configs = [bench.folder / "masks.py", bench.folder / "narrow.py"]
    command = [sys.executable, "-c", DIES_AT_STEP_3, TOOL, *configs, "--out", tmp_path / "a"]
    assert subprocess.run(command, timeout=300).returncode == 9
    steps = []
    watch_steps(monkeypatch, lambda runner, batch: steps.append(runner.iter))
    out = (tmp_path / "a").rename(tmp_path / "b")
    with pytest.raises(InputError, match=r"other settings.*train_cfg\.max_iters"):
        bench("masks narrow", out, "--cfg-options", "train_cfg.max_iters=9")
    bench("masks narrow", out, "--no-timing")
    assert steps == [2, 3]
    expected = weights(first[0], "narrow/seed0")
    torch.testing.assert_close(weights(out, "narrow/seed0"), expected, rtol=0, atol=0)


def test_a_second_call_adds_seeds_and_keeps_the_other_rows(bench, out, tmp_path, monkeypatch):
    seeds = []
    watch_steps(monkeypatch, lambda runner, batch: seeds.append(runner.seed))
    data = shutil.copytree(bench.folder / "spmid", tmp_path / "elsewhere")
    bench("masks narrow", out, "--seeds", 0, 1, "--no-timing", "--data-root", data)
    assert seeds == [1] * 4
    rows = table(out / "table.csv")
    assert [rows[name]["Runs"] for name in ("narrow", "wide")] == ["2", "1"]
    assert rows["narrow"]["FPS"] == ""
    assert not (out / "plot.png").exists()


def test_changed_settings_or_labels_are_refused(bench, out, tmp_path):
    with pytest.raises(InputError, match=r"model\.decode_head\.channels"):
        bench("masks narrow", out, "--seeds", 1, "--cfg-options", "model.decode_head.channels=8")
    with pytest.raises(InputError, match=r"narrow.*optimizer\.lr"):  # nor may rows differ
        bench("masks diverging", out, "--cfg-options", "optim_wrapper.optimizer.lr=1")
    data = shutil.copytree(bench.folder / "spmid", tmp_path / "relabelled")
    mask = max(data.glob("train/masks/*.png"), key=lambda path: np.sum(Image.open(path)))
    Image.open(mask).rotate(90).save(mask)
    with pytest.raises(InputError, match=r"data\.train"):
        bench("masks narrow", out, "--data-root", data)


def test_a_failed_run_starts_again_once_it_is_mended(bench, out):
    mended = "model.decode_head.loss_decode.loss_weight=1"
    bench("masks diverging", out, "--no-timing", "--cfg-options", mended)
    assert result(out, "diverging/seed0")["scores"] == result(out, "narrow/seed0")["scores"]
    assert "Failed" not in (out / "table.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("masks narrow fcos", [], r"fcos\.py.*for masks"),
        ("masks narrow narrow", [], "Two configs are named narrow"),
        ("masks narrow absent", [], r"absent\.py cannot be used"),
        ("masks narrow unfit", [], r"unfit\.py cannot be used"),
        ("narrow wide", [], "needs `train_dataloader`"),
        ("masks narrow", ["--folds", 0], "no fold 0"),
        ("masks narrow", ["--cfg-options", "train_dataloader.dataset.split=all"], "both a train"),
        ("masks narrow", ["--cfg-options", "folds=[[test/*],[val/*,test/*]]"], "in two folds"),
        ("boxes fcos", ["--cfg-options", "val_dataloader=None"], "threshold is chosen on valid"),
    ],
)
def test_refusals_come_before_any_training(bench, tmp_path, names, options, message):
    bench.write("unfit", "_base_ = 'narrow.py'\nmodel = dict(decode_head=dict(in_channels=3))")
    with pytest.raises(InputError, match=message):
        bench(names, tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_folds_leave_a_second_data_set_alone(bench, generated, tmp_path, monkeypatch):
    names = sorted(path.name for path in bench.folder.glob("spmid/train/images/*.png"))
    bench.write(
        "folded",
        f"""
_base_ = "masks.py"
folds = {[names[:1], names[1:4]]!r}
real = dict(type="RepeatDataset", times=2, dataset=_base_.own)
other = dict(_base_.own, data_root={str(generated / "spmid")!r}, split="all")
train_dataloader = dict(dataset=dict(_delete_=True, type="ConcatDataset", datasets=[real, other]))
train_cfg = dict(_delete_=True, type="mmmetallo.TimedTrainLoop", seconds=1e-6, max_iters=99)
""",
    )
    trained = []
    watch_steps(monkeypatch, lambda runner, _: trained.append(runner.train_dataloader.dataset))
    bench("folded narrow", tmp_path, "--no-timing")
    real, other = trained[-1].datasets
    tested = len(list(bench.folder.glob("spmid/test/images/*.png")))
    assert (len(real.dataset), len(other)) == (12 - tested - 3, 12)
    results = [result(tmp_path, f"narrow/seed0-fold{fold}") for fold in (0, 1)]
    assert results[1]["test_images"] == [f"train/images/{name}" for name in names[1:4]]
    assert results[0]["steps"] == 2
    assert table(tmp_path / "pooled.csv")["narrow"]["Images"] == "4"


def test_a_detector_takes_the_protocols_limits_and_a_validated_threshold(bench, tmp_path):
    bench("boxes fcos", tmp_path)
    cfg = Config.fromfile(tmp_path / "runs/fcos/seed0/config.py")
    found = result(tmp_path, "fcos/seed0")
    assert cfg.model.bbox_head.num_classes == len(found["classes"])
    assert (cfg.model.test_cfg.max_per_img, cfg.model.test_cfg.min_bbox_size) == (100_000, 0)
    assert cfg.optim_wrapper.optimizer.lr == 0.03
    assert set(cfg.optim_wrapper.paramwise_cfg) >= {"bias_lr_mult", "norm_decay_mult"}
    assert f"Recall {found['classes'][0]}" in table(tmp_path / "table.csv")["fcos"]
    assert "flatters" not in (tmp_path / "table.md").read_text(encoding="utf-8")

    bench("boxes fcos", tmp_path, "--no-timing")  # building it has not changed its settings
    assert result(tmp_path, "fcos/seed0") == found

    # Tested on the validation images themselves, it must choose the same threshold.
    on_val = tmp_path / "on_val"
    bench("boxes fcos", on_val, "--no-timing", "--cfg-options", "test_dataloader.dataset.split=val")
    threshold = "box/score_threshold"
    assert result(on_val, "fcos/seed0")["scores"][threshold] == found["scores"][threshold]
    assert "flatters" in (on_val / "table.md").read_text(encoding="utf-8")

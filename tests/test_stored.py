"""What each release wrote still opens. stored/VERSION holds its output on generated images."""

import json
import shutil
from pathlib import Path

import pytest

from mmmetallo import analyze
from mmmetallo.cli import main
from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.scoring import evaluate


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda p: p.name)
def lab(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "lab")


def layout(value):
    return {key: layout(item) for key, item in value.items()} if isinstance(value, dict) else None


@pytest.mark.parametrize("pattern", ["model.onnx", "iter_*.pth"])
def test_a_model_scores_as_it_did(lab, pattern):
    stored = json.loads((lab / "run/scores.json").read_bytes())
    scores = evaluate(next(lab.glob(f"run/{pattern}")), lab / "data")
    assert stored["classes"]["carbide"]["IoU"] > 0.5
    assert scores["mIoU"] == pytest.approx(stored["mIoU"], abs=0.005)
    assert scores["format_version"] > stored["format_version"] or layout(scores) == layout(stored)


def test_a_run_knows_its_training_images(lab):
    assert "Left out" not in str(evaluate(lab / "run", lab / "data/test")["notes"])
    assert "flatter" in evaluate(lab / "run", lab / "data/train")["notes"][0]


def test_a_run_is_resumed_although_it_and_its_data_have_moved(lab):
    (lab / "run/scores.json").unlink()
    steps = read_checkpoint(next(lab.glob("run/iter_*.pth")))["meta"]["iter"] + 2
    command = ["train", str(lab / "data"), "--out", str(lab / "run"), "--resume"]
    assert main([*command, "--cfg-options", f"train_cfg.max_iters={steps}"]) == 0
    assert (lab / f"run/iter_{steps}.pth").is_file()
    assert json.loads((lab / "run/scores.json").read_bytes())["classes"]["carbide"]["IoU"] > 0.5


def test_a_rerun_tells_its_own_results_from_corrections(lab):
    corrected = next(lab.glob("results/labelme/*.json"))
    corrected.write_text("corrected")
    stored = json.loads((lab / "results/summary.json").read_bytes())["results"][0]
    summary = analyze(lab / "data/test/images", lab / "results", model="threshold").summary
    assert summary["results"][0]["area_fraction"] == pytest.approx(stored["area_fraction"])
    assert corrected.read_text() == "corrected"
    assert not (lab / "results/edited").exists()

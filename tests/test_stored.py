"""What each release wrote still opens. stored/VERSION holds its output on generated images."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mmmetallo import analyze
from mmmetallo.cli import main
from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.evaluation import evaluate
from mmmetallo.training import launch
from mmmetallo.training.benchmark.store import stored_trials
from mmmetallo.training.benchmark.tables import write_tables

# Each sample's headline score, and the images and the model that its results were made from.
SAMPLES = {
    "0.1.0": ("mIoU", "data/test/images", "threshold"),
    "0.1.0-detector": ("mAP", "data/test", "run"),
    "0.2.0": ("mIoU", "data/test/images", "run"),
    "0.2.0-objects": ("Jaccard", "data/test/images", "run"),
}


@pytest.fixture(params=SAMPLES)
def name(request):
    return request.param


@pytest.fixture
def lab(name, tmp_path, monkeypatch):
    lab = shutil.copytree(Path(__file__).with_name("stored") / name, tmp_path / "lab")
    monkeypatch.chdir(lab)
    return lab


def stored(path):
    return json.loads(Path(path).read_bytes())


def stored_scores(model):
    """A checkpoint alone lacks the removal of specks, where its run has chosen one."""
    own = Path("checkpoint-scores.json")
    return stored(own if model.endswith(".pth") and own.exists() else "run/scores.json")


def keys(value):
    items = value.items() if isinstance(value, dict) else []
    return {(key, *below) for key, item in items for below in [(), *keys(item)]}


@pytest.mark.parametrize("pattern", ["model.onnx", "iter_*.pth"])
def test_a_model_scores_as_it_did(lab, name, pattern):
    headline, before = SAMPLES[name][0], stored_scores(pattern)
    scores = evaluate(next(lab.glob(f"run/{pattern}")), lab / "data")
    assert before[headline] > 0.3
    assert scores[headline] == pytest.approx(before[headline], abs=0.005)
    assert keys(scores) >= keys(before)


def test_the_test_tool_gives_a_runs_own_score(lab, name):
    headline, checkpoint = SAMPLES[name][0], str(next(lab.glob("run/iter_*.pth")))
    # mmengine keeps a scope for each name, which by default is the second at which a run starts.
    options = ["--data-root", "data", "--work-dir", ".", "--cfg-options", f"experiment_name={name}"]
    scores = launch.test(["run/config.py", checkpoint, *options])
    (score,) = (value for key, value in scores.items() if key.endswith(f"/{headline}"))
    assert score == pytest.approx(stored_scores(checkpoint)[headline], abs=0.005)


def test_a_run_knows_its_training_images(lab):
    everything = evaluate(lab / "run", lab / "data", split="all")["notes"][0]
    names = {line.split()[1] for line in Path("run/trained_on.txt").read_text().splitlines()}
    assert f"trained on {len(names)} of" in everything
    assert not any("flatter" in note for note in evaluate(lab / "run", lab / "data")["notes"])


def test_a_finished_run_shows_its_scores_again(lab, name, capsys):
    headline = SAMPLES[name][0]
    assert main(["train", "data", "--out", "run", "--resume"]) == 0
    assert f"{headline} {stored('run/scores.json')[headline]:.3f}" in capsys.readouterr().out


def test_a_run_is_resumed_although_it_and_its_data_have_moved(lab, name):
    headline, before = SAMPLES[name][0], stored("run/scores.json")
    (lab / "run/scores.json").unlink()
    steps = read_checkpoint(next(lab.glob("run/iter_*.pth")))["meta"]["iter"] + 2
    command = ["train", "data", "--out", "run", "--resume"]
    assert main([*command, "--cfg-options", f"train_cfg.max_iters={steps}"]) == 0
    assert (lab / f"run/iter_{steps}.pth").is_file()
    assert stored("run/scores.json")[headline] == pytest.approx(before[headline], abs=0.05)


@pytest.mark.parametrize(
    "line",
    [
        "open('ran', 'w')",
        "custom_hooks = [dict(type='builtins.open', file='ran', mode='w')]",
        "default_scope = 'this'",
    ],
)
def test_resuming_runs_nothing_that_a_config_holds(lab, line, capsys):
    (lab / "run/scores.json").unlink()
    with (lab / "run/config.py").open("a") as config:
        print(line, file=config)
    assert main(["train", "data", "--out", "run", "--resume"]) == 1
    assert "is refused" in capsys.readouterr().err
    assert not (lab / "ran").exists()


def test_a_rerun_takes_up_the_corrections_of_stored_results(lab, name):
    _, images, model = SAMPLES[name]
    file = min(lab.glob("results/labelme/*.json"))
    content = stored(file)
    content["shapes"] = content["shapes"][:1]
    file.write_text(json.dumps(content))
    results = analyze(images, "results", model=model)
    assert results.summary["corrected"] == [f"{file.stem}.png"]
    assert np.count_nonzero(results.particles["image"] == f"{file.stem}.png") == 1
    assert stored(file)["shapes"] == content["shapes"]
    assert not list(lab.glob("results/edited/*/*"))


def test_a_stored_benchmark_gives_its_table_again(tmp_path):
    out = shutil.copytree(Path(__file__).with_name("stored") / "0.1.0-benchmark", tmp_path / "out")
    write_tables(out, stored_trials(out), {})
    row = "| unet_narrow_spmid | 1 | 0.540 | 0.370 |  | 0.741 | 1.94 |"
    assert row in (out / "table.md").read_text(encoding="utf-8")

import json
import subprocess
import sys

import numpy as np
import pytest

from mmmetallo import analyze
from mmmetallo.cli import main
from mmmetallo.evaluation import evaluate
from mmmetallo.imaging import write_image

TRAIN = ["train", "data", "--out", "run", "--model", "quick"]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """Four fields whose middle quarter is pearlite, with a stroke on each phase."""
    monkeypatch.chdir(tmp_path)
    clean, strokes = np.full((96, 128), 180), np.full((96, 128), 255, np.uint8)
    clean[24:72, 32:96] = 100
    strokes[10:15, 20:110] = strokes[20:80, 18:23] = 0
    strokes[30:35, 38:90] = strokes[30:66, 84:89] = 1
    for seed in range(4):
        image = np.random.default_rng(seed).normal(clean, 8)
        write_image(tmp_path / f"data/images/f{seed}.png", image.astype(np.uint8))
        write_image(tmp_path / f"data/masks/f{seed}.png", strokes)
    declared = "background: ferrite\nclasses: {pearlite: 1}\nignore: [255]"
    (tmp_path / "data/labels.yaml").write_text(declared)
    return tmp_path


def test_a_run_is_made_without_torch_and_is_used_like_any_other(lab):
    code = f"import sys; from mmmetallo.cli import main; main({TRAIN}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "mmengine", "matplotlib"} & set(loaded)
    names = {path.name for path in (lab / "run").iterdir()}
    assert names == {"quick.json", "scores.json", "labels.yaml", "trained_on.txt", "overlays"}
    scores = json.loads((lab / "run/scores.json").read_bytes())
    assert scores["mIoU"] == 1
    assert "learnt from 3 image(s). The saved model then learnt from all 4" in scores["notes"][-1]
    assert "trained on 4 of the 4" in evaluate(lab / "run", lab / "data")["notes"][0]
    fields = analyze("data/images", "out", model="run").fields
    assert fields["area_fraction"] == pytest.approx([0.25] * 4, abs=0.02)


@pytest.mark.parametrize("model", ["quick", "maunet"])
def test_images_that_are_all_declared_as_tests_are_not_learnt_from(lab, capsys, model):
    with (lab / "data/labels.yaml").open("a") as file:
        file.write("\ntest: ['*']")
    assert main(["check", "data"]) == 0
    assert main([*TRAIN[:-1], model]) != 0
    assert "is kept aside under `val` or `test`" in capsys.readouterr().err


def test_a_declared_split_is_not_learnt_from(lab):
    with (lab / "data/labels.yaml").open("a") as file:
        file.write("\nval: [f1]")
    assert main(TRAIN) == 0
    assert "f1.png" not in (lab / "run/trained_on.txt").read_text()


def test_one_painted_field_is_enough(lab, capsys):
    for path in lab.glob("data/*/f[123].png"):
        path.unlink()
    assert main(TRAIN) == 0
    assert "trained on 1 of the 1" in capsys.readouterr().out


def test_a_class_without_a_stroke_is_named_and_nothing_is_written(lab, capsys):
    (lab / "data/labels.yaml").write_text("classes: {pearlite: 1, pore: 2}\nignore: [255]")
    assert main(TRAIN) == 1
    assert "labelled 'pore'" in capsys.readouterr().err
    assert not (lab / "run").exists()


def test_a_folder_in_use_is_left_alone(lab, capsys):
    (lab / "run").mkdir()
    (lab / "run/notes.txt").write_text("mine")
    assert main(TRAIN) == 1
    assert "is not empty" in capsys.readouterr().err

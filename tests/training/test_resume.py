"""`mmmetallo train` is interrupted, and finished with the installed command alone."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from mmmetallo.cli import main
from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.files import locked
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.labels.discovery import reading

STORED = Path(__file__).parents[1] / "stored/0.1.0"
TRAIN = [
    *["train", "data", "--out", "run", "--model", str(STORED / "run/config.py"), "--cfg-options"],
    *["train_cfg.max_iters=6", "train_cfg.validations=3", "default_hooks.checkpoint.interval=2"],
    "default_hooks.checkpoint.max_keep_ckpts=1",
]
KILLED_WHILE_SAVING = """
import os, signal, sys
from pathlib import Path
from mmengine.fileio import LocalBackend
from mmmetallo.cli import main

def put(backend, content, path):
    is_last = Path("run/iter_4.pth").exists()
    Path(path).write_bytes(content[: len(content) // 2] if is_last else content)
    if is_last:
        os.kill(os.getpid(), signal.SIGKILL)

LocalBackend.put = put
main(sys.argv[1:])
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    shutil.copytree(STORED / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_run_that_is_killed_while_saving_is_finished(capsys):
    Path("data/labels.yaml").write_text("classes: [碳化物]", "utf-8")
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    command = [sys.executable, "-c", KILLED_WHILE_SAVING, *TRAIN]
    killed = subprocess.run(command, env=os.environ | ascii_only, capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert b"Traceback" not in killed.stderr

    assert main(TRAIN) == 1
    assert "Add --resume" in capsys.readouterr().err
    shutil.copytree("data", "other")
    next(Path("other/train/images").iterdir()).write_bytes(
        next(Path("data/val/images").iterdir()).read_bytes()
    )
    assert main(["train", "other", "--out", "run", "--resume"]) == 1
    assert "not those" in capsys.readouterr().err

    first = read_checkpoint("run/iter_4.pth")["message_hub"]["log_scalars"]["train/loss"].data[0]
    assert main(["train", "data", "--out", "run", "--resume"]) == 0
    hub = read_checkpoint("run/iter_6.pth")["message_hub"]
    assert hub["log_scalars"]["train/loss"].data[0][:-2].tolist() == first.tolist()
    assert min(hub["runtime_info"]["validations"]) < 4  # for the curves
    assert [path.name for path in Path("run").glob("*.pth")] == ["iter_6.pth"]
    assert "碳化物" in json.loads(Path("run/scores.json").read_bytes())["classes"]
    assert Path("run/model.onnx").is_file()


def test_a_run_that_is_stopped_after_its_last_step_is_finished_once(monkeypatch, capsys):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("mmmetallo.training.run.export", interrupt)
        assert main([*TRAIN, "--resume"]) == 130
    curves = Path("run/curves.png").read_bytes()
    assert main([*TRAIN, "--resume"]) == 0
    assert Path("run/curves.png").read_bytes() == curves
    Path("run/curves.png").unlink()
    assert main([*TRAIN, "--resume"]) == 0
    assert "finished already" in capsys.readouterr().err
    assert not Path("run/curves.png").exists()


def test_two_trainings_never_share_a_folder(capsys):
    with locked(Path("run"), ""):
        assert main(TRAIN) == 1
    assert "right now" in capsys.readouterr().err
    assert not Path("run/config.py").exists()


def test_a_run_reads_once_predicts_each_image_once_and_can_be_repeated(monkeypatch):
    calls = []
    for owner, name in ((reading, "find_pairs"), (TiledModel, "predict")):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *args, real=real: calls.append(real.__name__) or real(*args)
        )
    assert main(TRAIN) == 0
    # The validation image chooses the removal of specks, and the test image is scored.
    assert calls == ["find_pairs", "predict", "predict"]
    assert len(list(Path("run/overlays").iterdir())) == 1

    Path("run").rename("first")
    assert main(TRAIN) == 0
    weights = (dict(read_checkpoint(f"{run}/iter_6.pth")["state_dict"]) for run in ("first", "run"))
    torch.testing.assert_close(*weights, rtol=0, atol=0)

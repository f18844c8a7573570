import os
import pickle
import subprocess
import sys
import zipfile
from collections import Counter

import numpy as np
import pytest
import torch
from mmengine import ConfigDict
from mmengine.logging import HistoryBuffer
from mmengine.model import BaseModel
from mmengine.runner import Runner
from mmengine.runner.checkpoint import CheckpointLoader

from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.errors import InputError


class Call:
    """Pickles as a call."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


class Line(BaseModel):
    def __init__(self):
        super().__init__()
        self.slope = torch.nn.Parameter(torch.zeros(1))

    def forward(self, x, mode):
        return {"loss": (self.slope * x - 1).square().mean()}


def train(folder, epochs, resume=False):
    runner = Runner(
        Line(),
        str(folder),
        train_dataloader=torch.utils.data.DataLoader([{"x": 2.0}]),
        train_cfg={"by_epoch": True, "max_epochs": epochs},
        optim_wrapper={"optimizer": {"type": "AdamW", "lr": 0.1}},
        param_scheduler={"type": "MultiStepLR", "milestones": [1, 3], "end": 4},
        resume=resume,
        log_level="ERROR",
        default_scope=None,
    )
    return runner.train().slope.item()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    halfway = train(tmp_path / "broken", 2)
    (tmp_path / "broken" / "epoch_1.pth").unlink()
    resumed = train(tmp_path / "broken", 4, resume=True)
    assert resumed == train(tmp_path / "whole", 4) != halfway
    assert not (tmp_path / "broken" / "epoch_1.pth").exists()  # it did not start again


@pytest.mark.parametrize("zipped", [True, False])
def test_data_comes_back_unchanged(tmp_path, zipped):
    plain = {
        "set": {1},
        "bytes": b"\xff",
        "count": Counter("aab"),
        "config": ConfigDict(a={"b": 1}),
    }
    plain |= {"scalar": np.float32(0.1), "text": np.str_("µm"), "size": torch.Size([2])}
    arrays = [np.arange(6).reshape(2, 3).T, np.empty(0), np.array(["ab", "c"])]
    tensors = [torch.ones(2).bfloat16(), torch.nn.Parameter(torch.rand(3))]
    content = {"plain": plain, "arrays": arrays, "tensors": tensors}
    content["log"] = HistoryBuffer([1.0, 4.0], [1, 1])
    torch.save(content, tmp_path / "é.pth", _use_new_zipfile_serialization=zipped)

    loaded = read_checkpoint(tmp_path / "é.pth")
    assert loaded["plain"] == plain
    np.testing.assert_equal(loaded["arrays"], arrays)
    torch.testing.assert_close(loaded["tensors"], tensors)
    assert loaded["log"].statistics("mean") == 2.5


@pytest.mark.parametrize("zipped", [True, False])
def test_code_is_refused_and_not_run(tmp_path, zipped):
    path, mark = tmp_path / "bad.pth", tmp_path / "mark"
    torch.save({"x": Call(os.mkdir, (str(mark),))}, path, _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match=r"bad\.pth is refused.*mkdir"):
        CheckpointLoader.load_checkpoint(str(path))
    assert not mark.exists()


@pytest.mark.parametrize(
    "content",
    [
        Call(getattr, (HistoryBuffer, "__init__")),
        Call(getattr, (Counter, "max")),
        Call(getattr, (HistoryBuffer, "min"), {"mark": 1}),  # would alter the method
        np.array([None]),
        torch.nn.ReLU(),
    ],
)
def test_allowed_names_lead_nowhere_else(tmp_path, content):
    torch.save({"x": content}, tmp_path / "bad.pth")
    with pytest.raises(InputError, match="is refused"):
        read_checkpoint(tmp_path / "bad.pth")


@pytest.mark.filterwarnings("ignore")
def test_torchscript_is_refused(tmp_path):
    torch.save({}, tmp_path / "script.pth")
    with zipfile.ZipFile(tmp_path / "script.pth", "a") as archive:
        archive.writestr("script/constants.pkl", b"")  # by which torch knows TorchScript
    with pytest.raises(InputError, match="holds TorchScript"):
        read_checkpoint(tmp_path / "script.pth")


def test_downloads_are_checked_too(tmp_path, monkeypatch):
    def download(url, target, progress):
        torch.save({"x": Call(print, ())}, target)

    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setattr(torch.hub, "download_url_to_file", download)
    with pytest.raises(InputError, match="is refused"):
        CheckpointLoader.load_checkpoint("torchvision://resnet18")


def test_what_is_not_a_checkpoint_is_named(tmp_path):
    path = tmp_path / "other.pth"
    torch.save(torch.ones(99), path)
    whole = path.read_bytes()
    for content in (whole, whole[:-50], b"", b"<html>", pickle.dumps({}, protocol=2)):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"other\.pth is .*not a checkpoint"):
            read_checkpoint(path)


@pytest.mark.parametrize("imports", ["mmmetallo, mmengine.runner", "mmengine.runner, mmmetallo"])
def test_importing_the_package_is_enough_in_either_order(tmp_path, imports):
    torch.save({"x": Call(print, ())}, tmp_path / "bad.pth")
    code = f"import {imports}; mmengine.runner.load_checkpoint(None, 'bad.pth')"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "bad.pth is refused" in run.stderr


def test_only_a_file_that_the_user_names_as_trusted_may_hold_objects(tmp_path, monkeypatch):
    for name in ("own.pth", "other.pth"):
        torch.save({"layer": torch.nn.ReLU()}, tmp_path / name)
    monkeypatch.setenv("MMMETALLO_TRUSTED_CHECKPOINTS", str(tmp_path / "own.pth"))
    loaded = CheckpointLoader.load_checkpoint(str(tmp_path / "own.pth"))
    assert isinstance(loaded["layer"], torch.nn.ReLU)
    with pytest.raises(InputError, match="set MMMETALLO_TRUSTED_CHECKPOINTS to its path"):
        CheckpointLoader.load_checkpoint(str(tmp_path / "other.pth"))

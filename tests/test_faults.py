"""Every command that writes, on a full disk, an unwritable folder and a damaged model."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from mmmetallo.cli import main

resource = pytest.importorskip("resource")

COMMANDS = [
    "analyze data/test/images --model run --out OUT",
    "measure data/test/masks --out OUT",
    "check data --draw OUT",
    "convert data --to coco --out OUT",
    "evaluate run data --out OUT/scores.json",
    "export run --out OUT/model.onnx",
    "preprocess data/test/images --chain sharpen --out OUT",
    "synth spmid OUT --count 3 --size 64",
    "train data --model run/config.py --out OUT --cfg-options train_cfg.max_iters=1",
]
every_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda line: line.split()[0])


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(
        shutil.copytree(Path(__file__).with_name("stored") / "0.1.0", tmp_path / "lab")
    )


def run(command, out):
    return main(command.replace("OUT", out).split())


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def room_for(size):
    """The system itself fails a write half way, when a file outgrows `size` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # Python would keep half a .pyc
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@every_command
def test_a_full_disk_loses_nothing_and_the_same_command_works_later(command, capsys):
    before = contents()
    with room_for(500):
        assert run(command, "out") == 1
    assert "space" in capsys.readouterr().err.splitlines()[-1]
    after = contents()
    assert before.items() <= after.items()
    assert not [path for path in after.keys() - before.keys() if len(after[path]) == 500]
    assert run(command, "out") == 0


@every_command
def test_a_folder_that_cannot_be_made_is_named(command, capsys):
    Path("file").write_text("mine")
    before = contents()
    assert run(command, "file/out") == 1
    assert "file/out" in capsys.readouterr().err.splitlines()[-1]
    assert contents() == before


@every_command
def test_an_output_among_the_inputs_replaces_none(command):
    before = {path: content for path, content in contents().items() if path.parts[0] == "data"}
    run(command, "data/test")
    assert before.items() <= contents().items()


@pytest.mark.parametrize(
    ("command", "model"),
    [
        ("analyze data/test/images --model run --out OUT", "model.onnx"),
        ("evaluate run data --out OUT/scores.json", "model.onnx"),
        ("export run --out OUT/model.onnx", "iter_240.pth"),
        ("train data --out run --resume", "iter_240.pth"),
    ],
)
def test_a_damaged_model_is_named(command, model, capsys):
    Path("run/scores.json").unlink()
    Path("run", model).write_bytes(Path("run", model).read_bytes()[:-1000])
    assert run(command, "out") == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert model in message
    assert "damaged" in message
    assert not Path("out").exists()

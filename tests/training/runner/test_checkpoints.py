import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pytest
import torch
from mmengine.config import Config
from mmengine.model import BaseModel

from mmmetallo.compat.checkpoints import last_checkpoint, read_checkpoint
from mmmetallo.errors import InputError
from mmmetallo.training.runner import Runner

FILE_CALLS = {"open", "write", "replace", "rename", "unlink", "remove"}


class Counter(BaseModel):
    """Each step adds 1 to its weight. At `spoilt_at` its loss is finite, but not its gradient."""

    def __init__(self, spoilt_at=None):
        super().__init__()
        self.weight, self.spoilt_at = torch.nn.Parameter(torch.zeros(())), spoilt_at

    def forward(self, inputs, mode):
        is_spoilt = self.weight == self.spoilt_at
        return {"loss": (0 * self.weight).sqrt() if is_spoilt else -self.weight}


def runner(folder, steps, model=None, **settings):
    checkpoint = {"type": "CheckpointHook", "by_epoch": False, "interval": 1, "max_keep_ckpts": 1}
    return Runner(
        model or Counter(),
        str(folder),
        train_dataloader={"dataset": [{"inputs": 0}], "sampler": {"type": "InfiniteSampler"}},
        train_cfg={"by_epoch": False, "max_iters": steps},
        optim_wrapper={"optimizer": {"type": "SGD", "lr": 1.0}},
        default_hooks={"checkpoint": checkpoint},
        experiment_name=str(uuid4()),
        **settings,
    )


def saved_steps(folder):
    last = last_checkpoint(folder)
    return read_checkpoint(last)["state_dict"]["weight"].item() if last else 0


def watch_files(work, look):
    """Call `look` after each operation on a file: it sees what a kill just then would leave."""
    sys.setprofile(
        lambda _, event, called: event == "c_return" and called.__name__ in FILE_CALLS and look()
    )
    try:
        work()
    finally:
        sys.setprofile(None)


def test_at_every_moment_the_latest_whole_checkpoint_is_there(tmp_path):
    seen, pointer = [], tmp_path / "last_checkpoint"

    def look():
        seen.append(saved_steps(tmp_path))
        assert not pointer.exists() or Path(pointer.read_text()).is_file()

    watch_files(runner(tmp_path, 3).train, look)
    assert seen == sorted(seen)
    assert set(seen) == {0, 1, 2, 3}
    assert [path.name for path in tmp_path.glob("*.pth")] == ["iter_3.pth"]


def test_at_every_moment_a_resumed_runs_config_is_whole(tmp_path):
    config, sizes = tmp_path / "config.py", set()
    config.write_text("seed = 1\n")
    resumed = runner(tmp_path, 1, cfg=Config.fromfile(config))
    watch_files(resumed.dump_config, lambda: sizes.add(config.stat().st_size))
    assert sizes == {len("seed = 1\n")}


@pytest.mark.parametrize("pointer", [None, "", r"D:\lab\iter_2.pth"])
def test_a_copied_run_resumes_from_its_own_checkpoint(tmp_path, pointer):
    runner(tmp_path / "first", 2).train()
    copy = shutil.copytree(tmp_path / "first", tmp_path / "copy")
    (tmp_path / "first/iter_2.pth").write_text("not the copy's")
    (copy / ".partial-1.pth").write_text("left by a kill")
    if pointer is not None:
        (copy / "last_checkpoint").write_text(pointer)
    model = Counter(spoilt_at=0)  # so it cannot start again
    runner(copy, 3, model, resume=True).train()
    assert model.weight == 3
    assert [path.name for path in copy.glob("*.pth")] == ["iter_3.pth"]


def test_spoilt_weights_never_replace_a_checkpoint(tmp_path):
    with pytest.raises(InputError, match="weight in weight is not a number"):
        runner(tmp_path, 5, Counter(spoilt_at=2)).train()
    assert saved_steps(tmp_path) == 2

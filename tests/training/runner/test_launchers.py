"""The shell scripts, with stand-ins for the programs that they call."""

import os
import socket
import subprocess
from unittest import mock

import mmengine.device.utils
import pytest
import torch
from mmengine.device import get_device

from mmmetallo.compat import configs_dir
from mmmetallo.compat.devices import choose_device
from mmmetallo.training import launch

TOOLS = configs_dir().parent / "tools"
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs bash")


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def make(name, line='printf "%s\\n" "$@"'):
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)

    with mock.patch.dict(os.environ):
        yield make


def called(script, *arguments, **variables):
    command, environment = ["bash", TOOLS / script, *arguments], os.environ | variables
    return subprocess.check_output(command, env=environment, text=True).splitlines()


@pytest.mark.parametrize("work_dir", [["my run"], ["--work-dir=my run"]])
def test_slurm_train_takes_either_toolboxs_arguments(stand_in, work_dir):
    stand_in("srun")
    arguments = "gpu", "job", "a b.py", *work_dir, "--cfg-options", "x=[1, 2]"
    assert called("slurm_train.sh", *arguments, GPUS="16", SRUN_ARGS="--qos=low --mem=8G") == [
        *["--partition=gpu", "--job-name=job", "--ntasks=16", "--cpus-per-task=5"],
        *["--gres=gpu:8", "--ntasks-per-node=8", "--kill-on-bad-exit=1", "--qos=low", "--mem=8G"],
        *["python", "-u", f"{TOOLS}/train.py", "a b.py", "--work-dir=my run"],
        *["--cfg-options", "x=[1, 2]", "--launcher", "slurm"],
    ]


def test_slurm_test_can_do_without_gpus(stand_in):
    stand_in("srun")
    assert called("slurm_test.sh", "cpu", "job", "a.py", "b.pth", GPUS="2", GPUS_PER_NODE="0") == [
        *["--partition=cpu", "--job-name=job", "--ntasks=2", "--cpus-per-task=5"],
        *["--kill-on-bad-exit=1", "python", "-u", f"{TOOLS}/test.py", "a.py", "b.pth"],
        *["--launcher", "slurm"],
    ]


@pytest.mark.parametrize(("tool", "files"), [("train", ["a b.py"]), ("test", ["a.py", "b.pth"])])
def test_dist_scripts_call_torchrun(stand_in, tool, files):
    stand_in("python")
    assert called(f"dist_{tool}.sh", *files, "2", "--amp", PORT="1234") == [
        *["-m", "torch.distributed.run", "--nproc-per-node=2", "--nnodes=1", "--node-rank=0"],
        *["--master-addr=127.0.0.1", "--master-port=1234", f"{TOOLS}/{tool}.py", *files],
        *["--launcher", "pytorch", "--amp"],
    ]


@pytest.mark.skipif(torch.cuda.is_available(), reason="mmengine's own launcher takes over")
def test_a_slurm_task_trains_on_a_cpu(stand_in, tiny_config, tmp_path, monkeypatch):
    stand_in("scontrol", 'test "$3" = "node[1-2]" && echo 127.0.0.1 && echo second')
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("MASTER_PORT", str(free.getsockname()[1]))
    slurm = {"PROCID": "0", "LOCALID": "0", "NTASKS": "1", "NODELIST": "node[1-2]"}
    os.environ.update({f"SLURM_{name}": value for name, value in slurm.items()})
    options = ["--launcher", "slurm", "--cfg-options", "train_cfg.max_epochs=1"]
    try:
        launch.train([tiny_config["mpmid"], "--work-dir", str(tmp_path), *options])
        backend = torch.distributed.get_backend()
    finally:
        torch.distributed.destroy_process_group()
    assert (backend, os.environ["MASTER_ADDR"]) == ("gloo", "127.0.0.1")
    assert (tmp_path / "epoch_1.pth").is_file()


def test_a_mac_trains_on_its_cpu(monkeypatch):
    monkeypatch.setattr(mmengine.device.utils, "DEVICE", "mps")
    assert choose_device() == get_device() == "cpu"

"""Setting up a training process where there is no GPU."""

import ctypes
import os
import platform
import subprocess

import torch


def join_on_cpu(launcher: str) -> None:
    """Start the process group on gloo. mmengine's launchers would ask for a GPU."""
    if launcher == "slurm":
        os.environ.update(
            RANK=os.environ["SLURM_PROCID"],
            LOCAL_RANK=os.environ["SLURM_LOCALID"],
            WORLD_SIZE=os.environ["SLURM_NTASKS"],
        )
        command = ["scontrol", "show", "hostname", os.environ["SLURM_NODELIST"]]
        os.environ.setdefault("MASTER_ADDR", subprocess.check_output(command).split()[0].decode())
        os.environ.setdefault("MASTER_PORT", "29500")
    if launcher in ("pytorch", "slurm"):
        torch.distributed.init_process_group("gloo")


def keep_freed_memory() -> None:
    """glibc returns each large tensor to the system, and a CPU step then faults it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for setting in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, 2**30)

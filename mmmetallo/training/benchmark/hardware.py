"""The machine, in words."""

import platform
import re
from pathlib import Path

import torch

from mmmetallo.compat.devices import choose_device


def hardware() -> str:
    if choose_device() == "cuda":
        return f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    info = Path("/proc/cpuinfo")  # Linux's `platform.processor()` gives only the architecture
    names = re.findall(r"model name\s*: (.+)", info.read_text()) if info.exists() else []
    processor = names[0] if names else platform.processor() or platform.machine()
    return f"{processor}, {torch.get_num_threads()} thread(s), torch {torch.__version__}"

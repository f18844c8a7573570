"""Checks of the environment. Only the standard library is imported ahead of the checks."""

import platform
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module, metadata
from typing import Literal

from mmmetallo import __version__

# The module to import, and the distributions that may provide it, ours first.
BASE = {
    "numpy": ["numpy"],
    "scipy.ndimage": ["scipy"],
    "cv2": [
        "opencv-python",
        "opencv-python-headless",
        "opencv-contrib-python",
        "opencv-contrib-python-headless",
    ],
    "PIL.Image": ["pillow"],
    "skimage": ["scikit-image"],
    "tifffile": ["tifffile"],
    "imagecodecs": ["imagecodecs"],
    "onnxruntime": ["onnxruntime", "onnxruntime-gpu"],
    "filelock": ["filelock"],
    "flask": ["flask"],
    "waitress": ["waitress"],
    "jinja2": ["jinja2"],
    "platformdirs": ["platformdirs"],
    "yaml": ["pyyaml"],
    "tqdm": ["tqdm"],
}
TRAINING = {
    "torch": ["torch"],
    "torchvision": ["torchvision"],
    "mmengine.runner": ["mmengine", "mmengine-lite"],
    "mmcv.ops": ["mmcv-lite", "mmcv", "mmcv-full"],
    "mmdet.models": ["mmdet"],
    "mmseg.models": ["mmsegmentation"],
}
PLUGIN = {
    "onnx": ["onnx"],
    "huggingface_hub": ["huggingface_hub"],
    "safetensors": ["safetensors"],
    "setuptools": ["setuptools"],
}

ADD_PLUGIN = 'in the mmmetallo folder: pip install ".[plugin]"'
ADD_TRAINING = 'in the mmmetallo folder: pip install ".[train]"'
OLDER_NUMPY = 'a package was built for NumPy 1: pip install "numpy<2", or upgrade that package'
# Words of an error, and its usual cure.
CURES = {
    "libGL.so": "sudo apt-get install libgl1 libglib2.0-0 (Fedora: sudo dnf install mesa-libGL)",
    "libgthread": "sudo apt-get install libglib2.0-0",
    "libglib": "sudo apt-get install libglib2.0-0",
    "Numpy is not available": OLDER_NUMPY,
    "numpy.core.multiarray failed": OLDER_NUMPY,
    "numpy.dtype size changed": OLDER_NUMPY,
    "torchvision::nms": "reinstall torch and torchvision as a pair, from one source",
    "mmcv/_ext": "built for another torch: pip uninstall mmcv; pip install mmcv-lite==2.1.0",
    "MMCV==": "mmdet and mmseg need mmcv or mmcv-lite 2.1.0: install that version",
    "'ftfy'": ADD_PLUGIN,
    "'regex'": ADD_PLUGIN,
}


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "absent", "PROBLEM"]
    what: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.status:9}{self.what}" + (f"\n{'':9}fix: {self.fix}" if self.fix else "")


def examine() -> Iterator[Finding]:
    yield Finding("ok", f"mmmetallo {__version__}, Python {platform.python_version()}")
    yield from clashes()
    for module, providers in BASE.items():
        yield try_import(module, providers)

    if not installed(TRAINING["mmcv.ops"] + TRAINING["mmdet.models"] + TRAINING["mmseg.models"]):
        yield Finding("absent", "OpenMMLab, which only training needs", ADD_TRAINING)
        return
    for module, providers in (TRAINING | PLUGIN).items():
        if installed(providers) or module not in ("mmdet.models", "mmseg.models"):
            yield try_import(module, providers)
        else:  # each half of the package works without the other's toolbox
            yield Finding("absent", providers[0], f"if you need it: pip install {providers[0]}")
    yield from abilities()


def installed(distributions: list[str]) -> dict[str, str]:
    """The versions of those that are installed."""
    return {
        name: found.version for name in distributions for found in metadata.distributions(name=name)
    }


def clashes() -> Iterator[Finding]:
    """Distributions that overwrite each other's files, which pip does not notice."""
    mmcvs, opencvs = installed(TRAINING["mmcv.ops"]), installed(BASE["cv2"])
    if len(mmcvs) > 1:
        yield _overwriting(mmcvs, "mmcv-lite==2.1.0 (or your compiled mmcv)")
    if len(set(opencvs.values())) > 1:  # conda lists its one OpenCV under two names
        yield _overwriting(opencvs, "opencv-python")
    if installed(["mmseg"]):
        yield Finding(
            "PROBLEM",
            "the package named mmseg splits Chinese text, and hides MMSegmentation",
            "pip uninstall mmseg; pip install --force-reinstall --no-deps mmsegmentation==1.2.2",
        )


def try_import(module: str, providers: list[str]) -> Finding:
    found = installed(providers)
    label = ", ".join(f"{name} {version}" for name, version in found.items()) or providers[0]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            imported = import_module(module)
            if module == "torch":
                imported.zeros(1).numpy()  # torch imports even beside a NumPy that it cannot use
    except Exception as error:  # a broken package can raise anything
        cause = f"{type(error).__name__}: {error}"
        if found:
            name, version = next(iter(found.items()))
            plain_fix = f"pip install --force-reinstall --no-deps {name}=={version}"
        else:
            plain_fix = (
                ADD_PLUGIN if module in PLUGIN else f"pip install {_requirement(providers[0])}"
            )
        fix = next((cure for words, cure in CURES.items() if words in cause), plain_fix)
        return Finding("PROBLEM", f"{label} does not load. {cause}", fix)
    return Finding("ok", label)


def abilities() -> Iterator[Finding]:
    """What the parts that loaded will run on."""
    if ops := sys.modules.get("mmcv._ext"):
        kind = "mmmetallo's stand-in" if str(ops.__file__).endswith(".py") else "compiled"
        yield Finding("ok", f"mmcv's ops: {kind}")
    if (torch := sys.modules.get("torch")) and "mmengine.runner" in sys.modules:
        from mmmetallo.compat.devices import gpu_fault

        if fault := gpu_fault():
            yield Finding("PROBLEM", fault, "install a torch that is built for this GPU")
        has_gpu = torch.cuda.is_available() and not fault
        device = torch.cuda.get_device_name() if has_gpu else "the CPU"
        yield Finding("ok", f"training runs on {device}")


def _requirement(name: str) -> str:
    return "mmcv-lite==2.1.0" if name == "mmcv-lite" else name


def _overwriting(versions: dict[str, str], keep: str) -> Finding:
    return Finding(
        "PROBLEM",
        f"{' and '.join(versions)} are installed together and overwrite each other",
        f"pip uninstall {' '.join(versions)}; pip install {keep}",
    )

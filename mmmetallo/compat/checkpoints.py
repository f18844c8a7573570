"""Finding checkpoints, and reading them without running any code that they hold."""

import os
import warnings
from pathlib import Path, PureWindowsPath
from typing import Any

import torch

from mmmetallo.compat import unpickler
from mmmetallo.errors import InputError

POINTER = "last_checkpoint"  # mmengine's file with the path of the checkpoint to resume from
# A variable of the environment, and no setting of a config, since a run's config may be anyone's.
TRUSTED = "MMMETALLO_TRUSTED_CHECKPOINTS"
TORCHSCRIPT = "TorchScript archive"  # as torch's warning or error names one


def last_checkpoint(folder: Path) -> Path | None:
    """The one that the folder's pointer names, else its newest, if it has any.

    The folder's own files come first, since the run may have been copied or moved, even from
    another operating system.
    """
    pointer = folder / POINTER
    named = pointer.read_text("utf-8", "replace").strip() if pointer.is_file() else ""
    saved = [*folder.glob("iter_*.pth"), *folder.glob("epoch_*.pth")]
    saved.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    candidates = folder / PureWindowsPath(named).name, *saved, Path(named)
    return next((path for path in candidates if path.is_file()), None)


def read_checkpoint(path: str | Path, map_location: Any = "cpu") -> dict:
    """Load an mmengine checkpoint or a state dict. Raise InputError if it is anything else."""
    path = Path(path).expanduser()
    trusted = filter(None, os.environ.get(TRUSTED, "").split(os.pathsep))
    if path.resolve() in [Path(each).expanduser().resolve() for each in trusted]:
        return torch.load(path, map_location, weights_only=False)
    with path.open("rb") as file, warnings.catch_warnings():
        # TorchScript is code, which an older torch would hand to another loader after a warning.
        warnings.filterwarnings("error", f".*{TORCHSCRIPT}")
        try:
            checkpoint = torch.load(file, map_location, pickle_module=unpickler)
        except unpickler.ForbiddenContent as error:
            raise _refusal(path, str(error)) from error
        except Exception as error:  # a damaged pickle can raise nearly anything
            if TORCHSCRIPT in str(error):
                raise _refusal(path, "TorchScript") from error
            raise InputError(
                f"{path} is damaged or is not a checkpoint ({error}). Copy or download it again."
            ) from error
    if not isinstance(checkpoint, dict):
        raise InputError(f"{path} is not a checkpoint: it holds a {type(checkpoint).__name__}.")
    return checkpoint


def _refusal(path: Path, content: str) -> InputError:
    return InputError(
        f"{path} is refused: it holds {content}, and loading that could run code. "
        "Ask its author for a checkpoint with weights and plain data only. If you trust "
        f"it as you would a program, set {TRUSTED} to its path."
    )

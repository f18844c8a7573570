"""Finding checkpoints, and reading them without running any code that they hold."""

import warnings
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any
from urllib.parse import urlparse

import torch

from mmmetallo.compat import unpickler
from mmmetallo.errors import InputError

POINTER = "last_checkpoint"  # mmengine's file with the path of the checkpoint to resume from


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
    with path.open("rb") as file, warnings.catch_warnings():
        # torch would hand a TorchScript archive, which is code, to another loader after a warning.
        warnings.filterwarnings("error", ".*TorchScript archive")
        try:
            checkpoint = torch.load(file, map_location, pickle_module=unpickler)
        except (unpickler.ForbiddenContent, UserWarning) as error:
            content = "TorchScript" if isinstance(error, UserWarning) else error
            raise InputError(
                f"{path} is refused: it holds {content}, and loading that could run code. "
                "Ask its author for a checkpoint with weights and plain data only."
            ) from error
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise InputError(
                f"{path} is damaged or is not a checkpoint ({error}). Copy or download it again."
            ) from error
    if not isinstance(checkpoint, dict):
        raise InputError(f"{path} is not a checkpoint: it holds a {type(checkpoint).__name__}.")
    return checkpoint


def secure_mmengine(reader: ModuleType) -> None:
    """Send the files and downloads of `mmengine.runner.checkpoint` through `read_checkpoint`."""
    reader.CheckpointLoader.register_scheme("", load_from_local, force=True)
    reader.load_url = _load_url  # type: ignore[attr-defined]


def load_from_local(filename: str, map_location: Any) -> dict:
    """mmengine takes the name of the backend that it logs from this function's name."""
    return read_checkpoint(filename, map_location)


def _load_url(url: str, model_dir: str | None, map_location: Any, progress: bool) -> dict:
    folder = Path(model_dir or Path(torch.hub.get_dir(), "checkpoints"))
    cached = folder / Path(urlparse(url).path).name
    if not cached.exists():
        folder.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(cached), progress=progress)
    return read_checkpoint(cached, map_location)

"""Finding the model that a name or a path stands for."""

from collections.abc import Callable
from pathlib import Path

from mmmetallo.errors import InputError
from mmmetallo.inference.cast_iron import CastIronModel
from mmmetallo.inference.model import Model
from mmmetallo.inference.quick.model import FILE_NAME as QUICK_FILE
from mmmetallo.inference.quick.model import load_quick
from mmmetallo.inference.threshold import ThresholdModel
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.ready import READY
from mmmetallo.stack import require_stack

_WITHOUT_WEIGHTS: dict[str, Callable[[], Model]] = {
    "threshold": ThresholdModel,
    "cast-iron": CastIronModel,
}


def load_model(spec: str | Path) -> Model:
    """Load a ready model by its name, an exported file, a run's folder or a checkpoint.

    No code that a model file, a checkpoint or a run's config holds is ever run.
    """
    if isinstance(spec, str) and spec in READY:
        file = READY[spec].file
        return _load_exported(file, spec) if file else _WITHOUT_WEIGHTS[spec]()
    path = Path(spec).expanduser()
    if not path.exists():
        raise InputError(
            f"There is no model at {path}. Name {', '.join(READY)}, an .onnx file, "
            "a run's folder or a .pth checkpoint."
        )
    name = path.resolve().name
    if (path / QUICK_FILE).is_file():
        path = path / QUICK_FILE
    if path.is_file() and path.suffix == ".json":
        return load_quick(path, name)
    if (path / "model.onnx").is_file():
        path = path / "model.onnx"
    if path.is_file() and path.suffix.lower() not in (".pth", ".pt"):
        return _load_exported(path, name)

    require_stack(
        f"{path} is not an exported model, so it", "Or run `mmmetallo export` where it was trained."
    )
    from mmmetallo.trained import open_checkpoint

    network, card, sha256 = open_checkpoint(path)
    return TiledModel(network, card, name, sha256)


def _load_exported(path: Path, name: str) -> Model:
    from mmmetallo.inference.onnx_file import load_onnx  # the threshold starts faster without it

    return load_onnx(path, name)

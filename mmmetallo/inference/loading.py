"""Finding the model that a name or a path stands for."""

from pathlib import Path

from mmmetallo.errors import InputError
from mmmetallo.inference.model import Model
from mmmetallo.inference.threshold import ThresholdModel
from mmmetallo.stack import require_stack

SHIPPED = Path(__file__).with_name("weights") / "carbides.onnx"


def load_model(spec: str | Path) -> Model:
    """Load "carbides", "threshold", an exported file, a run's folder or a checkpoint.

    No code that a model file, a checkpoint or a run's config holds is ever run.
    """
    if spec == "threshold":
        return ThresholdModel()
    path = SHIPPED if spec == "carbides" else Path(spec).expanduser()
    if not path.exists():
        raise InputError(
            f"There is no model at {path}. Name carbides, threshold, an .onnx file, "
            "a run's folder or a .pth checkpoint."
        )
    name = path.stem if path == SHIPPED else path.resolve().name
    if (path / "model.onnx").is_file():
        path = path / "model.onnx"
    if path.is_file() and path.suffix.lower() not in (".pth", ".pt"):
        from mmmetallo.inference.onnx_file import load_onnx

        return load_onnx(path, name)

    require_stack(
        f"{path} is not an exported model, so it", "Or run `mmmetallo export` where it was trained."
    )
    from mmmetallo.deploy import load_checkpoint_model

    return load_checkpoint_model(path)

"""For the commands that the base install cannot run."""

from importlib.util import find_spec

from mmmetallo.errors import InputError


def require_training_stack() -> None:
    if missing := [name for name in ("torch", "mmengine", "mmcv") if not find_spec(name)]:
        raise InputError(
            f"Training needs {', '.join(missing)}. In the project's folder, run "
            "`pip install '.[train]'`."
        )

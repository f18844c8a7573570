"""The check that torch and OpenMMLab are installed, which the base install lacks."""

from importlib.util import find_spec

from mmmetallo.errors import InputError


def require_stack(work: str, otherwise: str = "") -> None:
    """Say what `work` lacks and how to install that, before an import fails."""
    if missing := [name for name in ("torch", "mmengine", "mmcv") if not find_spec(name)]:
        raise InputError(
            f"{work} needs {', '.join(missing)}. In the mmmetallo folder, run "
            f'`pip install ".[train]"`. {otherwise}'.rstrip()
        )

"""What OpenMMLab needs in order to run on a current Python and torch, installed with pip alone.

`finders` is free of torch. It brings in the other modules when mmcv or mmengine asks for them:
`mmcv_ext` stands in for mmcv's compiled ops, `checkpoints` loads weights without running code,
`pretrained` adds places to load them from, `names` lets mmengine find our configs by name, and
`lookups` lets it find other packages.
"""

from pathlib import Path


def configs_dir() -> Path:
    """The shipped configs: in a wheel where `mim` looks for them, in a checkout at its top."""
    package = Path(__file__).resolve().parents[1]
    in_wheel = package / ".mim" / "configs"
    return in_wheel if in_wheel.is_dir() else package.parent / "configs"

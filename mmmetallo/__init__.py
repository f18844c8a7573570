"""Quantitative metallography as plugins for OpenMMLab.

Importing the package is instant and loads no torch. It also mends OpenMMLab where that is
installed: see `mmmetallo.compat`.
"""

import os
from typing import TYPE_CHECKING, Any

from mmmetallo.compat.finders import install_finders

if TYPE_CHECKING:
    from mmmetallo.analysis import analyze
__version__ = "0.2.0"

install_finders()
# conda's OpenCV would let OpenMP drop threads under load, and torch's convolutions then deadlock.
os.environ.setdefault("OPENCV_FOR_OPENMP_DYNAMIC_DISABLE", "1")


def __getattr__(name: str) -> Any:
    if name == "analyze":
        from mmmetallo.analysis import analyze

        return analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Quantitative metallography as plugins for OpenMMLab.

Importing the package is instant and loads no torch. It also mends OpenMMLab where that is
installed: see `mmmetallo.compat`.
"""

from typing import TYPE_CHECKING, Any

from mmmetallo.compat.finders import install_finders

if TYPE_CHECKING:
    from mmmetallo.analysis import analyze

__all__ = ["analyze"]
__version__ = "0.1.0"

install_finders()


def __getattr__(name: str) -> Any:
    if name == "analyze":
        from mmmetallo.analysis import analyze

        return analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

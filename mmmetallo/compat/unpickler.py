"""A pickle module for `torch.load` that builds only the data an mmengine checkpoint holds.

torch's `weights_only` cannot serve: its allow-list cannot be extended before torch 2.4, and it is
open to code in old file formats before 2.6.
"""

import pickle
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import IO, Any, ClassVar

import numpy as np
import torch
from mmengine.config import ConfigDict
from mmengine.logging import HistoryBuffer


class ForbiddenContent(pickle.UnpicklingError):
    """The pickle asks for something that is not plain data. The message names it."""


def _statistic(owner: object, name: str) -> Callable:
    """Replaces `getattr`, which would reach any code from any allowed object."""
    if owner is not HistoryBuffer or name not in ("min", "max", "current", "mean"):
        raise ForbiddenContent(f"the attribute {name!r}")
    return getattr(HistoryBuffer, name)


def _plain_dtype(code: str, *_: object) -> np.dtype:
    """Replaces `numpy.dtype`, whose object kinds would turn a file's bytes into pointers."""
    dtype = np.dtype(code)
    if dtype.kind not in "biufcSU":
        raise ForbiddenContent(f"a NumPy array of {dtype}")
    return dtype


def _blank_array(*_: object) -> np.ndarray:
    return np.empty(0)


def _scalar(dtype: np.dtype, data: bytes) -> np.generic:
    return np.frombuffer(data, dtype)[0]


_ALLOWED: dict[str, Any] = {
    "__builtin__.bytes": lambda: b"",
    "__builtin__.getattr": _statistic,
    "__builtin__.set": set,
    "_codecs.encode": str.encode,
    "collections.Counter": Counter,
    "collections.OrderedDict": OrderedDict,
    "mmengine.config.config.ConfigDict": ConfigDict,
    "mmengine.logging.history_buffer.HistoryBuffer": HistoryBuffer,
    "numpy.dtype": _plain_dtype,
    "numpy.ndarray": None,  # only ever an argument of _reconstruct
    "numpy.core.multiarray._reconstruct": _blank_array,  # written by NumPy 1
    "numpy.core.multiarray.scalar": _scalar,
    "numpy._core.multiarray._reconstruct": _blank_array,  # written by NumPy 2
    "numpy._core.multiarray.scalar": _scalar,
    "torch.Size": torch.Size,
    "torch.FloatTensor": torch.FloatTensor,  # named in torchvision's oldest weights
    "torch.nn.parameter.Parameter": torch.nn.Parameter,
    "torch._utils._rebuild_parameter": torch._utils._rebuild_parameter,
    "torch._utils._rebuild_tensor": torch._utils._rebuild_tensor,
    "torch._utils._rebuild_tensor_v2": torch._utils._rebuild_tensor_v2,
}
_HAVE_STATE = (OrderedDict, ConfigDict, HistoryBuffer, np.ndarray, torch.nn.Parameter)


class Unpickler(pickle._Unpickler):
    """Built on the pure-Python unpickler, the one whose opcodes can be overridden."""

    stack: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _ALLOWED:
            raise ForbiddenContent(f"{module}.{name}")
        return _ALLOWED[f"{module}.{name}"]

    def load_build(self) -> None:
        """Set the state of data only: the stock opcode would also alter classes and functions."""
        target, state = self.stack[-2:]
        if isinstance(target, np.dtype) and state[1] != ">":
            self.stack.pop()  # a little-endian plain dtype is complete without its state
        elif type(target) in _HAVE_STATE:
            super().load_build()  # type: ignore[misc]
        else:
            raise ForbiddenContent(f"a change to {target!r}")

    dispatch: ClassVar[dict[int, Any]] = {**pickle._Unpickler.dispatch, pickle.BUILD[0]: load_build}


def load(file: IO[bytes], **options: Any) -> Any:
    return Unpickler(file, **options).load()

"""Import hooks, so that `import mmmetallo` can mend OpenMMLab without importing it."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

COMPILED_OPS = "mmcv._ext"
CHECKPOINT_READER = "mmengine.runner.checkpoint"


class StandInFinder:
    """Provides mmcv's ops. It is asked last, so the compiled module wins wherever it exists."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != COMPILED_OPS:
            return None
        return spec_from_file_location(name, Path(__file__).with_name("mmcv_ext.py"))


class CheckpointFinder:
    """Has mmengine's checkpoint reader secured as soon as it is imported."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != CHECKPOINT_READER:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _SecuringLoader(name, spec.origin)
        return spec


class _SecuringLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _secure(module)


def _secure(reader: ModuleType) -> None:
    import_module("mmmetallo.compat.checkpoints").secure_mmengine(reader)


def install_finders() -> None:
    sys.meta_path.append(StandInFinder())
    if CHECKPOINT_READER in sys.modules:
        _secure(sys.modules[CHECKPOINT_READER])
    else:
        sys.meta_path.insert(0, CheckpointFinder())

"""Import hooks, so that `import mmmetallo` can mend OpenMMLab without importing it."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

COMPILED_OPS = "mmcv._ext"
# A module of OpenMMLab, and the functions of this package to call with it once it is imported.
MENDS = {
    "mmcv.utils.ext_loader": ["lookups:replace_find_loader"],
    "mmengine.config.config": ["lookups:replace_pkg_resources", "names:allow_as_bases"],
    "mmengine.hub.hub": ["lookups:replace_pkg_resources"],
    "mmengine.infer.infer": ["names:allow_in_inferencers"],
    "mmengine.runner.checkpoint": ["pretrained:register_loaders"],
    "mmengine.utils.dl_utils.misc": ["lookups:replace_find_loader"],
    "mmengine.utils.package_utils": ["lookups:replace_pkg_resources"],
}


class StandInFinder:
    """Provides mmcv's ops. It is asked last, so the compiled module wins wherever it exists."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != COMPILED_OPS:
            return None
        return spec_from_file_location(name, Path(__file__).with_name("mmcv_ext.py"))


class MendingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MENDS:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _MendingLoader(name, spec.origin)
        return spec


class _MendingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _mend(module)


def _mend(module: ModuleType) -> None:
    for mend in MENDS[module.__name__]:
        resolve_name(f"{__package__}.{mend}")(module)


def install_finders() -> None:
    imported = [sys.modules[name] for name in MENDS if name in sys.modules]
    sys.meta_path.append(StandInFinder())
    sys.meta_path.insert(0, MendingFinder())
    for module in imported:
        _mend(module)

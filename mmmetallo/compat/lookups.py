"""How OpenMMLab finds packages, without what Python 3.14 and setuptools have since removed."""

from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace


def replace_find_loader(module: ModuleType) -> None:
    """It only asks `pkgutil.find_loader` whether mmcv's ops exist."""
    vars(module).update(pkgutil=SimpleNamespace(find_loader=find_spec))


def replace_pkg_resources(module: ModuleType) -> None:
    """Bases such as `mmdet::fcos/...` go through these two functions."""
    vars(module).update(is_installed=_is_installed, get_installed_path=_installed_path)


def _is_installed(package: str) -> bool:
    return _origin(package) is not None


def _installed_path(package: str) -> str:
    if origin := _origin(package):
        return str(Path(origin).parent)
    raise ModuleNotFoundError(f"{package} is not installed.")


def _origin(package: str) -> str | None:
    """mmengine gives the name of a distribution, which need not be that of its module."""
    from mmengine.config.utils import MODULE2PACKAGE

    module = next((key for key, name in MODULE2PACKAGE.items() if name == package), package)
    return spec.origin if (spec := find_spec(module)) else None

"""Our configs by name, as mmengine offers those of the projects that it lists itself.

mmengine would also build them in the scope `mmmetallo`. Ours name stock classes without a prefix,
so they keep the scope of their toolbox.
"""

from types import ModuleType
from typing import Any

from mmmetallo.compat import configs_dir
from mmmetallo.errors import InputError

PREFIX = "mmmetallo::"


def allow_as_bases(config: ModuleType) -> None:
    """`_base_ = "mmmetallo::maunet/maunet_spmid.py"`, given `mmengine.config.config`."""
    from mmengine.config.utils import MODULE2PACKAGE

    MODULE2PACKAGE["mmmetallo"] = "mmmetallo"
    find_stock = config.Config._get_cfg_path

    def find(base: str, filename: str) -> tuple[str, str | None]:
        if base.startswith(PREFIX):
            return str(configs_dir() / base.removeprefix(PREFIX)), None
        return find_stock(base, filename)

    config.Config._get_cfg_path = staticmethod(find)


def allow_in_inferencers(infer: ModuleType) -> None:
    """`MMSegInferencer("carbides")`, given `mmengine.infer.infer`."""
    from mmengine import Config, init_default_scope

    load_stock = infer.BaseInferencer._load_model_from_metafile

    def load(inferencer: Any, name: str) -> tuple[Config, str | None]:
        top = configs_dir().parent
        for model in inferencer._get_models_from_metafile(top):
            if name.lower() in (model["Name"], model.get("Alias")):
                cfg = Config.fromfile(top / model["Config"])
                init_default_scope(cfg.default_scope)
                return cfg, model.get("Weights")
        if inferencer.scope == "mmmetallo":
            raise InputError(f"mmmetallo has no model {name!r}. The metafiles in {top} list them.")
        return load_stock(inferencer, name)

    infer.BaseInferencer._load_model_from_metafile = load

"""Children of mmengine's root registries. Configs name their entries `mmmetallo.<Name>`."""

import mmengine.registry as root
from mmengine.registry import Registry


def _child(parent: Registry, *locations: str) -> Registry:
    return Registry(parent.name, parent=parent, scope="mmmetallo", locations=list(locations))


MODELS = _child(root.MODELS, "mmmetallo.models", "mmmetallo.ops.dcn")
TASK_UTILS = _child(root.TASK_UTILS, "mmmetallo.models")
DATASETS = _child(root.DATASETS, "mmmetallo.datasets")
TRANSFORMS = _child(root.TRANSFORMS, "mmmetallo.datasets")
METRICS = _child(root.METRICS, "mmmetallo.evaluation.metrics")
RUNNERS = _child(root.RUNNERS, "mmmetallo.training.runner")
LOOPS = _child(root.LOOPS, "mmmetallo.training.runner")
OPTIMIZERS = _child(root.OPTIMIZERS, "mmmetallo.training.runner")
OPTIM_WRAPPERS = _child(root.OPTIM_WRAPPERS, "mmmetallo.training.runner")
PARAM_SCHEDULERS = _child(root.PARAM_SCHEDULERS, "mmmetallo.training.runner")

"""Refusing a head that has more or fewer outputs than the data has classes."""

from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.runner import Runner

from mmmetallo.errors import InputError


class HeadSizeHook(Hook):
    """For stock datasets, whose classes the config must state twice."""

    def before_train(self, runner: Runner) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        classes = getattr(runner.train_dataloader.dataset, "metainfo", {}).get("classes")
        for name in ("decode_head", "bbox_head"):
            outputs = getattr(getattr(model, name, None), "num_classes", None)
            is_sigmoid = name == "decode_head" and outputs == 1
            if classes and outputs and outputs + is_sigmoid != len(classes):
                raise InputError(
                    f"model.{name}.num_classes is {outputs}, but the training set has "
                    f"{len(classes)} classes. Change it, or the dataset's metainfo."
                )

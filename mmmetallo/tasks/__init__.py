"""The kinds of result. Each owns all that differs between them, and is free of torch."""

from mmmetallo.tasks.boxes import Boxes
from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.instances import Instances
from mmmetallo.tasks.masks import Masks
from mmmetallo.tasks.result import Result

TASKS: dict[str, type[Result]] = {each.task: each for each in (Masks, Instances, Boxes)}


def task_for(kind: str) -> type[Result]:
    """The task that suits a labelled set of this kind."""
    return next(task for task in TASKS.values() if task.kind == kind)

"""A schedule that anneals fully within a given time, however fast the machine is."""

import math
import time
from collections.abc import Sequence
from typing import Any

from mmengine.dist import broadcast_object_list
from mmengine.optim import _ParamScheduler
from mmengine.runner import IterBasedTrainLoop

from mmmetallo.models.progress import training_progress
from mmmetallo.registry import LOOPS, PARAM_SCHEDULERS


@LOOPS.register_module()
class TimedTrainLoop(IterBasedTrainLoop):
    """Ends after `max_iters` or `seconds`, whichever comes first.

    After each step `max_iters` becomes the number of steps that the pace so far allows, so
    whatever follows `training_progress` follows the clock. Validation runs `validations` times,
    the last at the end.
    """

    def __init__(self, *args: Any, seconds: float, validations: int = 1, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.seconds, self.validations = seconds, validations
        self._most_iters = self.max_iters
        self._clock: float | None = None

    def run_iter(self, data_batch: Sequence[dict]) -> None:
        hub, done = self.runner.message_hub, self._iter + 1
        stage = int(training_progress() * self.validations)
        fitting = math.ceil(done * self.seconds / max(self._count_time(), 1e-9))
        self._max_iters = min(max(fitting, done), self._most_iters)
        hub.update_info("max_iters", self._max_iters)
        super().run_iter(data_batch)
        begins_stage = int(training_progress() * self.validations) > stage
        self.val_interval = 1 if begins_stage else self._most_iters

    def _decide_current_val_interval(self) -> None:
        """`run_iter` has decided."""

    def _count_time(self) -> float:
        """Seconds spent so far: kept in checkpoints for a resume, and the same on every rank."""
        hub, now = self.runner.message_hub, time.monotonic()
        spent = [hub.get_info("seconds_spent", 0.0) + now - (self._clock or now)]
        broadcast_object_list(spent)
        self._clock = now
        hub.update_info("seconds_spent", spent[0])
        return spent[0]


@PARAM_SCHEDULERS.register_module()
class CosineByProgress(_ParamScheduler):
    """Learning rate: a linear rise over the first `warm_up` of the schedule, then a cosine to 0."""

    def __init__(self, optimizer: Any, *, warm_up: float = 0.04, **kwargs: Any) -> None:
        self.warm_up = warm_up
        kwargs.pop("end", None)  # the Runner fills in a number of epochs
        super().__init__(optimizer, "lr", by_epoch=False, **kwargs)

    def _get_value(self) -> list[float]:
        progress = training_progress()
        factor = min(0.02 + progress / self.warm_up, (1 + math.cos(math.pi * progress)) / 2)
        return [value * factor for value in self.base_values]

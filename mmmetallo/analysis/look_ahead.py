"""Finding the next field's objects while those of this one are measured and written."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, image_size

MOST_PIXELS = 16e6  # larger fields are taken one at a time, to bound the memory


class LookAhead:
    """Stands in for `observe`, which it calls for one field at a time, in the `expected` order."""

    def __init__(self, observe: Callable[[Field], Observation], expected: Sequence[Field]) -> None:
        self._observe, self._following = observe, dict(pairwise(expected))
        self._is_small = cache(_is_small)
        self._worker = ThreadPoolExecutor(1)
        self._started: tuple[Field, Future[Observation]] | None = None

    def __call__(self, field: Field) -> Observation:
        if self._started:
            (expected, work), self._started = self._started, None
            if expected == field:
                self._start_after(field)
                return work.result()
            wait([work])
        seen = self._observe(field)
        self._start_after(field)
        return seen

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _start_after(self, field: Field) -> None:
        following = self._following.get(field)
        if following and self._is_small(field) and self._is_small(following):
            self._started = following, self._worker.submit(self._observe, following)


def _is_small(field: Field) -> bool:
    try:
        height, width = image_size(field.path, field.page)
    except InputError:  # reading it will name the cause
        return False
    return height * width <= MOST_PIXELS

"""Undo and redo."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

_DEPTH = 200


class Part(NamedTuple):
    """Something on disk that a step may change."""

    read: Callable[[], Any]
    write: Callable[[Any], None]


class Step(NamedTuple):
    label: str
    field: str | None
    states: list[tuple[Part, Any]]  # to go back to


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=_DEPTH)
        self.undone: deque[Step] = deque(maxlen=_DEPTH)

    @contextmanager
    def step(self, label: str, field: str | None, parts: Sequence[Part]) -> Iterator[None]:
        before = [(part, part.read()) for part in parts]
        yield
        if changed := [(part, state) for part, state in before if part.read() != state]:
            self.done.append(Step(label, field, changed))
            self.undone.clear()

    def undo(self) -> Step | None:
        return _move(self.done, self.undone)

    def redo(self) -> Step | None:
        return _move(self.undone, self.done)


def _move(source: deque[Step], target: deque[Step]) -> Step | None:
    if not source:
        return None
    step = source[-1]
    now = [(part, part.read()) for part, _ in step.states]
    for part, state in step.states:
        part.write(state)
    target.append(step._replace(states=now))
    return source.pop()

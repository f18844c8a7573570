"""A cache for the server's threads."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The last few values. Unlike `lru_cache`, it lets no two threads make one at the same time."""

    def __init__(self, count: int) -> None:
        self._count, self._making = count, RLock()
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._making:
            value = self._values[key] if key in self._values else make()
            others = [entry for entry in self._values.items() if entry[0] != key]
            self._values = dict([*others, (key, value)][-self._count :])
            return value

    def peek(self, key: Hashable) -> Value | None:
        """Without waiting for what is being made."""
        return self._values.get(key)

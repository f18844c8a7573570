"""Choosing an even sample of a sequence."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def evenly(items: Sequence[T], most: int) -> list[T]:
    """At most `most` of the items, in their order and spread over all of them."""
    count = min(most, len(items))
    return [items[step * len(items) // count] for step in range(count)]

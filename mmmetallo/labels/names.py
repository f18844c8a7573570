"""Comparing and ordering the names of classes and files."""

import difflib
import re
from collections.abc import Iterable
from functools import lru_cache

from mmmetallo.files import caseless

# LabelMe's own names for what is no class.
BACKGROUND = "_background_"
IGNORE = "__ignore__"

MAX_CLASSES = 254


@lru_cache(maxsize=1024)
def class_key(name: str) -> str:
    """Equal for spellings of one class, such as "Upper Bainite " and "upper_bainite"."""
    return " ".join(re.sub(r"_|(?<=\w)-(?=\w)", " ", caseless(name)).split())


def natural_order(name: str) -> list[str]:
    """A sort key that puts field 2 before field 10."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", caseless(name))
    ]


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"Did you mean {close[0]!r}? " if close else ""

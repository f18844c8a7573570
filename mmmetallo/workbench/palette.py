"""The classes that a person paints."""

from collections import OrderedDict
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import IGNORED, class_colours
from mmmetallo.labels.declaration import Declaration, read_declaration, write_declaration
from mmmetallo.labels.names import BACKGROUND, IGNORE, class_key

MOST_CLASSES, LONGEST_NAME = 13, 40  # the matrix, and a class for each colour
MATRIX_COLOUR = (120, 94, 240)  # not among the classes' colours


@dataclass(frozen=True)
class Palette:
    """A class keeps its value in the masks for good, so that no change here has to rewrite them."""

    values: OrderedDict[str, int]  # by name, the matrix first
    retired: tuple[int, ...] = ()  # of deleted classes

    @classmethod
    def read(cls, file: Path) -> "Palette":
        if not file.exists():
            return cls(OrderedDict(matrix=0, phase=1))
        declared = read_declaration(file)
        values: dict = {n: declared.values.get(n) for n in (declared.background, *declared.classes)}
        if not all(isinstance(value, int) and value < IGNORED for value in values.values()):
            raise InputError(f"{file}: each class needs a value from 0 to 254. Restore the file.")
        retired = (value for value in declared.ignore if isinstance(value, int))
        return cls(OrderedDict(values), tuple(value for value in retired if value != IGNORED))

    def write(self, file: Path) -> None:
        matrix, *classes = self.values
        ignore = (*self.retired, IGNORED)
        declared = Declaration(file, matrix, tuple(classes), dict(self.values), ignore=ignore)
        write_declaration(file, replace(declared, marks="classes"))

    @property
    def matrix_value(self) -> int:
        return next(iter(self.values.values()))

    def value_of(self, name: str) -> int:
        if name not in self.values:
            raise InputError(f"There is no class {name!r} any more.")
        return self.values[name]

    def indices(self) -> np.ndarray:
        """The mask index of each value."""
        indices = np.full(256, IGNORED, np.uint8)
        indices[list(self.values.values())] = range(len(self.values))
        return indices

    def colours(self) -> np.ndarray:
        """The RGBA colour of each value."""
        colours = np.zeros((256, 4), np.uint8)
        colours[list(self.values.values())] = [
            (*colour, 255) for colour in index_colours(len(self.values))
        ]
        return colours

    def added(self, name: str) -> "Palette":
        value = next(n for n in count() if n not in (*self.values.values(), *self.retired))
        if len(self.values) >= MOST_CLASSES or value >= IGNORED:
            raise InputError(f"There is room for {MOST_CLASSES} classes.")
        return replace(self, values=self.values | {self._checked(name): value})

    def renamed(self, name: str, to: str) -> "Palette":
        self.value_of(name)
        to = self._checked(to, instead_of=name)
        entries = ((to if other == name else other, value) for other, value in self.values.items())
        return replace(self, values=OrderedDict(entries))

    def without(self, name: str) -> "Palette":
        if len(self.values) <= 2:
            raise InputError("At least two classes are needed.")
        kept = {other: value for other, value in self.values.items() if other != name}
        return Palette(OrderedDict(kept), (*self.retired, self.value_of(name)))

    def with_matrix(self, name: str) -> "Palette":
        return replace(self, values=OrderedDict({name: self.value_of(name)}) | self.values)

    def _checked(self, name: str, instead_of: str = "") -> str:
        name = " ".join(name.split())
        if not (name.isprintable() and class_key(name) and len(name) <= LONGEST_NAME):
            raise InputError(f"Give the class a name of up to {LONGEST_NAME} letters.")
        taken = (*self.values.keys() - {instead_of}, BACKGROUND, IGNORE)
        if class_key(name) in map(class_key, taken):
            raise InputError(f"The name {name!r} is taken. Choose another.")
        return name


def index_colours(length: int) -> list[list[int]]:
    """RGB by mask index."""
    return [list(MATRIX_COLOUR), *class_colours(length - 1).tolist()]

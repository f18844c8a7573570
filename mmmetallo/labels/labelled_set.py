"""A folder of labelled images, whatever format and layout it came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.formats.mask_file import value_name
from mmmetallo.labels.names import class_key, suggestion
from mmmetallo.labels.problems import LabelError, Problem
from mmmetallo.labels.sample import Sample

_MOST_SHOWN = 5


@dataclass(frozen=True)
class LabelledSet:
    root: Path
    kind: Literal["masks", "boxes"]  # what the labels are best suited for; both can be read
    samples: list[Sample]
    problems: list[Problem]
    declaration: Declaration  # as given, completed with the classes and values that were found

    @property
    def classes(self) -> tuple[str, ...]:
        """Without the background: box class k and mask index k + 1 are `classes[k]`."""
        return self.declaration.classes

    @property
    def background(self) -> str:
        return self.declaration.background

    def raise_if_fatal(self) -> None:
        fatal = [str(problem) for problem in self.problems if problem.fatal]
        if len(fatal) > _MOST_SHOWN:
            fatal[_MOST_SHOWN:] = [f"`mmmetallo check` lists all {len(fatal)} errors."]
        if fatal:
            raise InputError("\n".join(fatal))

    def with_classes(self, classes: Sequence[str], background: str) -> "LabelledSet":
        """The same labels in a model's class order, matched by name or by stored value."""
        wanted = (background, *classes)
        positions = {class_key(name): index for index, name in enumerate(wanted)}
        stored = {name: value_name(value) for name, value in self.declaration.values.items()}
        order = [positions.get(class_key(self.background), 0)]
        order += [
            positions.get(class_key(name), positions.get(stored.get(name, ""), -1))
            for name in self.classes
        ]
        problems = self.problems
        if -1 in order:
            order = self._order_unnamed(classes, missing=self.classes[order.index(-1) - 1])
            pairs = zip(self.classes, order[1:], strict=True)
            message = ", ".join(f"{name} is taken as {wanted[index]!r}" for name, index in pairs)
            fix = "If that is wrong, declare `classes` with their values."
            problems = [*problems, Problem(self.declaration.path, message, fix)]

        moved = dict(enumerate(order)) | {IGNORED: IGNORED}
        own = self.samples[0].indices if self.samples else {}
        indices = {name: moved[index] for name, index in own.items()}
        renamed = zip((self.background, *self.classes), order, strict=True)
        values = {wanted[i]: self.declaration.values[name] for name, i in renamed if name in stored}
        return replace(
            self,
            samples=[replace(sample, indices=indices) for sample in self.samples],
            problems=problems,
            declaration=replace(
                self.declaration, background=background, classes=tuple(classes), values=values
            ),
        )

    def _order_unnamed(self, classes: Sequence[str], missing: str) -> list[int]:
        """Undeclared values go to a model's named classes as they would to a declared list."""
        values = [self.declaration.values.get(name) for name in self.classes]
        numbers = [value for value in values if isinstance(value, int)]
        if list(self.classes) == [value_name(value) for value in values if value is not None]:
            if len(classes) == len(values) == 1:
                return [0, 1]
            if len(numbers) == len(values) and not classes[0].startswith(("value ", "#")):
                if set(numbers) <= set(range(1, len(classes) + 1)):
                    return [0, *numbers]
                if len(numbers) == len(classes):
                    return list(range(len(classes) + 1))
        raise LabelError(
            self.root,
            f"the model has no class {missing!r}; it knows {', '.join(map(repr, classes))}",
            f"{suggestion(missing, classes)}Rename the class, or declare `classes` with the"
            " model's names and their mask values.",
        )

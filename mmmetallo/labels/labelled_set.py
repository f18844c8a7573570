"""A folder of labelled images, whatever format and layout it came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mmmetallo.errors import InputError
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.formats.mask_file import value_name
from mmmetallo.labels.names import class_key, suggestion
from mmmetallo.labels.problems import LabelError, Problem
from mmmetallo.labels.sample import Sample

Kind = Literal["masks", "boxes", "instances"]

_MOST_SHOWN = 5


@dataclass(frozen=True)
class LabelledSet:
    root: Path
    kind: Kind  # what the labels are best suited for; all three can be read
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
        problems = self.problems
        renamed = self._match_names(classes, background)
        if missing := [name for name in self.classes if name not in renamed]:
            renamed = self._match_unnamed(classes, missing[0])
            message = ", ".join(f"{old} is taken as {new!r}" for old, new in renamed.items())
            fix = "If that is wrong, declare `classes` with their values."
            problems = [*problems, Problem(self.declaration.path, message, fix)]
        renamed.setdefault(self.background, background)

        new_names = (background, *classes)
        new_index = {
            index: new_names.index(renamed[name])
            for index, name in enumerate((self.background, *self.classes))
        }
        old_indices = self.samples[0].indices if self.samples else {}
        indices = {name: new_index.get(index, index) for name, index in old_indices.items()}
        values = {renamed.get(name, name): own for name, own in self.declaration.values.items()}
        return replace(
            self,
            samples=[replace(sample, indices=indices) for sample in self.samples],
            problems=problems,
            declaration=replace(
                self.declaration, background=background, classes=tuple(classes), values=values
            ),
        )

    def _match_names(self, classes: Sequence[str], background: str) -> dict[str, str]:
        """The model's name for each of ours that it knows, if only as "value 85"."""
        known = {class_key(name): name for name in (background, *classes)}
        renamed = {
            name: known[value_name(value)]
            for name, value in self.declaration.values.items()
            if name != self.background and value_name(value) in known
        }
        for name in (self.background, *self.classes):
            if class_key(name) in known:
                renamed[name] = known[class_key(name)]
        return renamed

    def _match_unnamed(self, classes: Sequence[str], missing: str) -> dict[str, str]:
        """Undeclared values go to a model's named classes as they would to a declared list."""
        values = [self.declaration.values.get(name) for name in self.classes]
        are_unnamed = list(self.classes) == [value_name(own) for own in values if own is not None]
        if len(classes) == len(values) == 1 and (are_unnamed or self.kind == "instances"):
            return {self.classes[0]: classes[0]}
        numbers = [value for value in values if isinstance(value, int)]
        model_has_names = not classes[0].startswith(("value ", "#"))
        if are_unnamed and model_has_names and len(numbers) == len(values):
            if set(numbers) <= set(range(1, len(classes) + 1)):
                return {value_name(number): classes[number - 1] for number in numbers}
            if len(numbers) == len(classes):
                return dict(zip(self.classes, classes, strict=True))
        raise LabelError(
            self.root,
            f"the model has no class {missing!r}; it knows {', '.join(map(repr, classes))}",
            f"{suggestion(missing, classes)}Rename the class, or declare `classes` with the"
            " model's names and their mask values.",
        )

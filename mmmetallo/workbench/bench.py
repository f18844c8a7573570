"""All that the page can change. Each change is on disk when its method returns."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any

from mmmetallo.analysis.method_file import Options
from mmmetallo.analysis.run import Outcome, Progress, run_analysis
from mmmetallo.analysis.settings import Settings
from mmmetallo.errors import InputError
from mmmetallo.imaging import parse_length
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.tasks import TASKS, Masks
from mmmetallo.workbench.album import Album
from mmmetallo.workbench.choices import Choices, for_classes, with_scale
from mmmetallo.workbench.gesture import Gesture
from mmmetallo.workbench.history import History, Part, Step
from mmmetallo.workbench.palette import Palette
from mmmetallo.workbench.reporting import Reporting
from mmmetallo.workbench.reviewer import Reviewer
from mmmetallo.workbench.strokes import Strokes
from mmmetallo.workbench.views import Views

_SHORTEST_BAR = 5  # pixels


class Bench:
    def __init__(self, folder: Path, out: Path) -> None:
        self.out, self.album, self.choices = out, Album(folder), Choices(folder, out)
        self.strokes = Strokes(self.album, out)
        self.views = Views(self.album, self.choices, self.strokes, out)
        self.reviewer = Reviewer(self.album, self.views, out)
        self.history, self.reporting = History(), Reporting()
        self.revision = 0  # by which a second tab notices changes
        self.notes: list[str] = []  # that the page has yet to show
        self._changing = RLock()
        self._options = Part(self.choices.read, self.choices.write)

    def look_again(self) -> None:
        """Take in what has changed outside the page."""
        if not self.reporting.is_running:
            with self._change():
                self.album.look_again()
                self.notes += self.reviewer.follow_images()

    def choose(self, changes: Mapping[str, Any]) -> None:
        """Change entries of the method."""
        with self._step("the change of method", None, self._options):
            asked = options = self.choices.with_changes(changes)
            if "model" in options:
                task, classes = self._task_and_classes(options)
                if "model" in changes:
                    options = for_classes(
                        options, {c: c for c in classes}, TASKS[task].has_outlines
                    )
                Settings.of(options).for_method({"task": task, "classes": classes})
            self.album.with_settings(Settings.of(options))
            self.choices.write(options)
            self.reporting.doubted = []
        if lost := [key.replace("_", " ") for key in asked if asked[key] != options.get(key)]:
            self.notes.append(f"Dropped, as it does not suit this model: {', '.join(lost)}.")

    def set_scale(self, name: str, length: str, pixels: float, reach: str) -> None:
        """`reach` is field, specimen or all. A typed pixel size is the length of 1 pixel."""
        if pixels != 1 and not pixels >= _SHORTEST_BAR:
            raise InputError("That line is too short. Drag along the whole scale bar.")
        size = float(f"{parse_length(length) / pixels:.6g}")
        with self._step("the scale", name, self._options):
            specimen = self.album.fields[name].specimen
            own = [f for f in self.album.fields.values() if f.specimen == specimen]
            replaced = [text for field in own for text in (field.name, field.file)]
            options = {
                "field": with_scale(self.choices.read(), size, name, []),
                "specimen": with_scale(self.choices.read(), size, specimen, replaced),
                "all": self.choices.read() | {"pixel_size": size, "pixel_sizes": {}},
            }
            self.choices.write(options[reach])

    def paint(self, name: str, gesture: Gesture, class_name: str | None) -> None:
        """Without a class, erase."""
        strokes = Part(partial(self.strokes.read, name), partial(self.strokes.write, name))
        with self._step("the stroke", name, strokes):
            value = IGNORED if class_name is None else self.strokes.palette().value_of(class_name)
            strokes.write(self.strokes.painted(name, replace(gesture, index=value)))

    def change_classes(self, change: Callable[[Palette], Palette]) -> None:
        palette = Part(self.strokes.palette, self.strokes.set_palette)
        with self._step("the change of classes", None, palette, self._options):
            before, options = palette.read(), self.choices.read()
            after = change(before)
            # Stored outlines are read as the model's one class, which would now be the other phase.
            has_new_matrix = after.matrix_value != before.matrix_value
            if has_new_matrix and (held := self.reviewer.labelled_fields()):
                raise InputError(
                    f"{held[0]} is accepted or corrected with the present matrix."
                    " Give it back to the model first."
                )
            palette.write(after)
            if self.views.is_painted(options):
                now = {value: name for name, value in list(after.values.items())[1:]}
                names = {name: now[value] for name, value in before.values.items() if value in now}
                self.choices.write(for_classes(options, names, has_outlines=True))

    @contextmanager
    def reviewing(self, label: str, name: str) -> Iterator[Reviewer]:
        review = Part(partial(self.reviewer.review, name), self.reviewer.put)
        with self._change():
            self.reviewer.gather()  # first, or undoing this step would take a LabelMe edit with it
            with self.history.step(label, name, [review]):
                yield self.reviewer

    def undo(self) -> Step | None:
        with self._change():
            return self.history.undo()

    def redo(self) -> Step | None:
        with self._change():
            return self.history.redo()

    def start_report(self) -> None:
        with self._change():
            self.album.look_again()
            self.reporting = Reporting()
            self.reporting.start(self._analyse)

    def _task_and_classes(self, options: Options) -> tuple[str, list[str]]:
        if self.views.is_painted(options):
            return Masks.task, list(self.strokes.palette().values)[1:]
        card = self.views.source(options).model.card
        return card.task, list(card.classes)

    def _analyse(self, progress: Progress) -> Outcome:
        options = self.choices.read()
        source, settings = self.views.source(options), Settings.of(options)
        return run_analysis([self.album.folder], self.out, source, settings, progress)

    @contextmanager
    def _change(self) -> Iterator[None]:
        with self._changing:
            if self.reporting.is_running:
                raise InputError("The report is being made. Wait for it, or stop it.")
            try:
                yield
            finally:
                self.revision += 1

    @contextmanager
    def _step(self, label: str, name: str | None, *parts: Part) -> Iterator[None]:
        with self._change(), self.history.step(label, name, parts):
            yield

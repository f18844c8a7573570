"""What a run has found, gathered into the rows of fields.csv and into summary.json."""

import math
import platform
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mmmetallo import __version__
from mmmetallo.analysis.record import Record
from mmmetallo.analysis.settings import Settings
from mmmetallo.measure.tally import Tally
from mmmetallo.tasks import TASKS

FORMAT_VERSION = 1
MAX_LABELME_OBJECTS = 20_000  # far past what anyone corrects by hand
SPREADSHEET_ROWS = 1_048_575
_ONLY_OVER_FIELDS = ("_ci95", "relative_accuracy_percent", "fields_needed")


class Findings:
    def __init__(self, method: dict[str, Any], settings: Settings, failed: dict[str, str]) -> None:
        self.method, self.settings, self.failed = method, settings, failed
        self.task = TASKS[method["task"]]
        self.fields: list[dict[str, Any]] = []
        self.field_rows: list[dict[str, Any]] = []
        self.tallies: dict[tuple[str, str], list[Tally]] = defaultdict(list)  # by specimen, class
        self._corrected: list[str] = []
        self._crowded: list[str] = []

    def add(self, record: Record, corrected: bool) -> None:
        facts = record.facts
        self.fields.append(facts)
        if corrected:
            self._corrected.append(facts["image"])
        if self.method["model"] and len(record.objects["class"]) > MAX_LABELME_OBJECTS:
            self._crowded.append(facts["image"])
        for name, tally in record.tallies(self.task).items():
            self.tallies[facts["specimen"], name].append(tally)
            row = {"specimen": facts["specimen"], "image": facts["image"], "class": name}
            row |= {"area_fraction": None, "count": None, "pixel_size_um": None, "unfamiliar": ""}
            figures = self._figures([tally], name)
            row |= {key: figures[key] for key in figures if not key.endswith(_ONLY_OVER_FIELDS)}
            self.field_rows.append(row | facts)

    def summary(self, source_warnings: Sequence[str]) -> dict[str, Any]:
        specimens = defaultdict(list)
        for facts in self.fields:
            specimens[facts["specimen"]].append(facts)
        results = [
            {
                "specimen": specimen,
                "class": name,
                "fields": len(tallies),
                "unfamiliar_fields": len(_names(specimens[specimen], "unfamiliar")),
                **self._figures(tallies, name),
            }
            for (specimen, name), tallies in self.tallies.items()
        ]
        settings = asdict(self.settings)
        if settings["pixel_size"] is not None:  # of a table, the name without its folder
            size = str(settings["pixel_size"])
            settings["pixel_size"] = Path(size).name if Path(size).is_file() else size
        return {
            "format_version": FORMAT_VERSION,
            "unfamiliar": _names(self.fields, "unfamiliar"),
            "failed": [
                {"image": name, "reason": self.failed[name]} for name in sorted(self.failed)
            ],
            "warnings": [*source_warnings, *self._warnings(specimens)],
            "notes": list(self._notes()),
            "results": results,
            "method": self.method,
            "settings": settings,
            "versions": {
                "mmmetallo": __version__,
                "Python": platform.python_version(),
                "NumPy": np.__version__,
                "OpenCV": cv2.__version__,
            },
            "fields": self.fields,
        }

    def _figures(self, tallies: Sequence[Tally], name: str) -> dict[str, Any]:
        figures = self.task.summarise(tallies, self.settings.asked_of(name))
        return {
            key: None if isinstance(value, float) and math.isnan(value) else value
            for key, value in figures.items()
        }

    def _warnings(self, specimens: dict[str, list[dict[str, Any]]]) -> Iterator[str]:
        """What changes how the figures should be read."""
        unscaled = [facts["image"] for facts in self.fields if not facts["pixel_size_um"]]
        if unscaled and len(unscaled) == len(self.fields):
            asked = self.settings.grain_size or self.settings.nodularity
            lacking = ", and there is no grain size number or nodularity" if asked else ""
            yield f"No scale is known: sizes are in pixels{lacking}. Give one with --pixel-size."
        elif unscaled:
            yield (
                f"No scale is known for {_some(unscaled)}. Such fields count in fractions and"
                " shapes, but in no figure given in micrometres. Give a table with --pixel-size."
            )
        if overruled := _names(self.fields, "scale_overrules_file"):
            yield f"The given pixel size overrules another in the metadata of {_some(overruled)}."
        chosen = self.method.get("particles", "auto")
        if chosen != "auto" and self.fields and not _names(self.fields, "polarity"):
            yield f"--particles {chosen} had no effect: the model took the images as they are."
        for specimen, fields in specimens.items():
            if {"bright", "dark"} <= {facts["polarity"] for facts in fields}:
                yield (
                    f"In {specimen}, particles were taken as bright in some fields and as dark in"
                    " others. If they are one phase, choose with --particles."
                )
            sizes = [facts["pixel_size_um"] for facts in fields if facts["pixel_size_um"]]
            if sizes and max(sizes) > 1.05 * min(sizes):
                yield (
                    f"The fields of {specimen} differ in magnification. Each counts equally in the"
                    " means, and finer pixels show smaller particles."
                )

    def _notes(self) -> Iterator[str]:
        """What concerns the files, and not the report's reader."""
        if self._corrected:
            yield (
                f"Kept your corrected LabelMe files for {_some(self._corrected)}."
                " The figures are the model's, without the corrections."
            )
        if self._crowded:
            yield f"Too many objects for a LabelMe file in {_some(self._crowded)}."
        if sum(row["count"] for row in self.field_rows) > SPREADSHEET_ROWS:
            yield "particles.csv has more rows than a spreadsheet shows. Read it with a script."


def _names(fields: Sequence[dict[str, Any]], having: str) -> list[str]:
    return [facts["image"] for facts in fields if facts[having]]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")

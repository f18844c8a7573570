"""What a run has found, gathered into the rows of fields.csv and into summary.json."""

import math
import platform
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mmmetallo import __version__
from mmmetallo.analysis import remarks
from mmmetallo.analysis.differences import differences
from mmmetallo.analysis.record import Record
from mmmetallo.analysis.report.figures import Row
from mmmetallo.analysis.reviews import Review
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.verdicts import judge, read_limits
from mmmetallo.labels.names import class_key
from mmmetallo.measure.particles import Table, with_least_size
from mmmetallo.measure.tally import ParticleTally, Tally
from mmmetallo.tasks import TASKS
from mmmetallo.tasks.result import Measured

FORMAT_VERSION = 1
_NAMELESS = ("matrix", "background")  # a matrix with a name is a phase, and gets its fraction
_ONLY_OVER_FIELDS = ("_ci95", "_low", "_high", "relative_accuracy_percent", "fields_needed")


class Findings:
    def __init__(
        self,
        method: dict[str, Any],
        settings: Settings,
        failed: dict[str, str],
        specimen_of: dict[str, str],
    ) -> None:
        self.method, self.settings, self.failed = method, settings, failed
        self._specimen_of = specimen_of
        self._specimens = list(dict.fromkeys(specimen_of.values()))
        self._about = settings.heading.about(self._specimens)
        self.task = TASKS[method["task"]]
        self.fields: list[dict[str, Any]] = []
        self.field_rows: list[dict[str, Any]] = []
        # By specimen and class, of the fields that count in the means.
        self.tallies: dict[tuple[str, str], list[Tally]] = {}
        self._examples: dict[tuple[str, str], Tally] = {}

    def add(self, record: Record, review: Review) -> Table:
        """Return the field's rows of particles.csv."""
        doubt = "" if review.is_vouched_for else record.facts["unfamiliar"]
        why_not = review.reason if review.state == "excluded" else doubt
        state: dict[str, Any] = {"state": review.state, "in_means": not why_not, "reason": why_not}
        facts = record.facts | state
        self.fields.append(facts)
        pixel_size = facts["pixel_size_um"]
        objects = self.objects_of(record, facts)
        graphite = [objects["area_px"][objects["class"] == n] for n in self.settings.nodularity]
        graphite_px = sum(int(areas.sum()) for areas in graphite)
        for name, totals in record.totals.items():
            rows = objects["class"] == name
            measured = Measured({key: column[rows] for key, column in objects.items()}, totals)
            tally = self.task.tally(measured, facts["measured_px"], pixel_size)
            if isinstance(tally, ParticleTally):
                matrix_px = _matrix_px(facts, objects)
                tally = replace(tally, graphite_px=graphite_px, matrix_px=matrix_px)
            self._examples[facts["specimen"], name] = tally
            self.tallies.setdefault((facts["specimen"], name), []).extend(
                [] if why_not else [tally]
            )
            row = {"specimen": facts["specimen"], "image": facts["image"], "class": name}
            row |= {"area_fraction": None, "count": None, "pixel_size_um": None, "unfamiliar": ""}
            figures = self._figures([tally], name)
            row |= {key: figures[key] for key in figures if not key.endswith(_ONLY_OVER_FIELDS)}
            self.field_rows.append(row | facts)
        return objects

    def objects_of(self, record: Record, facts: dict[str, Any]) -> Table:
        least = self.settings.min_size_px(facts["pixel_size_um"])
        objects = with_least_size(record.objects, self.task.size_column, least)
        return objects | {"in_means": np.full(len(objects["class"]), facts["in_means"])}

    def summary(self, warnings: Sequence[str], notes: Sequence[str]) -> dict[str, Any]:
        specimens = _by_specimen(self.fields)
        results = [self._result(*key, specimens[key[0]]) for key in self.tallies]
        failed = [
            {"image": name, "reason": self.failed[name], "specimen": self._specimen_of[name]}
            for name in sorted(self.failed)
        ]
        failures = Counter(each["specimen"] for each in failed)
        verdicts = self._verdicts(results, failures)
        settings = asdict(self.settings)
        del settings["heading"]
        if settings["pixel_size"] is not None:  # of a table, the name without its folder
            size = str(settings["pixel_size"])
            settings["pixel_size"] = Path(size).name if Path(size).is_file() else size
        summary: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "unfamiliar": [facts["image"] for facts in self.fields if facts["unfamiliar"]],
            "failed": failed,
            "left_out": [
                {"image": facts["image"], "reason": facts["reason"]}
                for facts in self.fields
                if not facts["in_means"]
            ],
            **{
                state: [facts["image"] for facts in self.fields if facts["state"] == state]
                for state in ("accepted", "corrected", "excluded")
            },
            "heading": self.settings.heading.facts,
            "specimens": [
                {"specimen": name, "failed": failures[name], "about": self._about.get(name, {})}
                for name in self._specimens
            ],
            "results": results,
            "verdicts": verdicts,
            "differences": list(differences(results, self.field_rows, self.task.share)),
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
        return summary | {
            "warnings": [*warnings, *remarks.warnings(summary)],
            "notes": [*notes, *remarks.notes(summary, self.field_rows)],
        }

    def _verdicts(self, results: list[Row], failures: Counter[str]) -> list[dict[str, Any]]:
        """Each result also gets its specimen's verdict."""
        if not (limits := read_limits(self.settings.limits)):
            return []
        own_results, own_fields = _by_specimen(results), _by_specimen(self.field_rows)
        verdicts = []
        for name in self._specimens:
            rows = own_results[name], own_fields[name]
            judged = judge(limits, self.settings.decision_rule, *rows, failures[name])
            verdicts.append({"specimen": name} | judged)
            for result in own_results[name]:
                result["verdict"] = judged["verdict"]
        return verdicts

    def _result(self, specimen: str, name: str, fields: list[dict[str, Any]]) -> dict[str, Any]:
        tallies = self.tallies[specimen, name]
        figures = self._figures(tallies or [self._examples[specimen, name]], name)
        if not tallies:  # the same columns, but empty
            figures = dict.fromkeys(figures) | {"unit": figures["unit"]}
        states = [facts["state"] for facts in fields]
        left_out = sum(not facts["in_means"] for facts in fields)
        return {
            "specimen": specimen,
            "class": name,
            "fields": len(tallies),
            "unfamiliar_fields": left_out - states.count("excluded"),
            **figures,
            "corrected_fields": states.count("corrected"),
            "excluded_fields": states.count("excluded"),
        }

    def _figures(self, tallies: Sequence[Tally], name: str) -> dict[str, Any]:
        is_named = class_key(self.method.get("background", "matrix")) not in _NAMELESS
        asked = self.settings.asked_of(name)._replace(matrix_fraction=is_named)
        figures = self.task.summarise(tallies, asked)
        return {
            key: None if isinstance(value, float) and math.isnan(value) else value
            for key, value in figures.items()
        }


def _matrix_px(facts: dict[str, Any], objects: Table) -> float:
    return math.nan if facts.get("unseen") else facts["measured_px"] - int(objects["area_px"].sum())


def _by_specimen(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["specimen"]].append(row)
    return groups

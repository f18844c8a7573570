"""All that is measured in one field, and how it is stored for a rerun."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.fields import Field
from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path
from mmmetallo.measure.boxes import covered_pixels, measure_boxes
from mmmetallo.measure.overlap import IGNORED
from mmmetallo.measure.particles import Table, join_tables, measure_particles, with_micrometres
from mmmetallo.measure.stereology import count_interceptions
from mmmetallo.measure.tally import Tally, tally_boxes, tally_particles
from mmmetallo.report.pictures import Pictures, draw_pictures


@dataclass(frozen=True)
class Record:
    facts: dict[str, Any]  # the field's entry in summary.json
    totals: dict[str, dict[str, Any]]  # by class, what `objects` does not tell
    objects: Table  # the field's rows of particles.csv
    pictures: Pictures

    def tallies(self) -> dict[str, Tally]:
        field_px, pixel_size = self.facts["measured_px"], self.facts["pixel_size_um"]
        tallies = {}
        for name, totals in self.totals.items():
            rows = self.objects["class"] == name
            table = {key: column[rows] for key, column in self.objects.items()}
            if "chords" in totals:
                tallies[name] = tally_particles(table, field_px, totals["chords"], pixel_size)
            else:
                tallies[name] = tally_boxes(table, field_px, totals["covered_px"], pixel_size)
        return tallies


def measure_field(
    field: Field, seen: Observation, classes: Sequence[str], scale: dict[str, Any]
) -> Record:
    found = seen.found
    shape = (len(seen.frame) - seen.data_bar, seen.frame.shape[1])
    valid = None
    if found.mask is not None and found.mask.max() == IGNORED:
        valid = found.mask != IGNORED
        if not valid.any():
            raise InputError("all of its pixels are declared as ignored. Leave it out.")

    tables = []
    totals: dict[str, dict[str, Any]] = {}
    for index, name in enumerate(classes):
        if found.mask is not None:
            mask = found.mask == index + 1
            table = measure_particles(mask, valid=valid)
            totals[name] = {"chords": count_interceptions(mask, valid)}
        else:
            assert found.boxes is not None and found.scores is not None
            own = found.box_classes == index
            table = {"score": found.scores[own], **measure_boxes(found.boxes[own], shape)}
            totals[name] = {"covered_px": covered_pixels(found.boxes[own], shape)}
        count = len(table["weight"])
        names = {"specimen": field.specimen, "image": field.name, "class": name}
        labels = {key: np.full(count, text, object) for key, text in names.items()}
        tables.append(labels | {"particle": np.arange(1, count + 1)} | table)

    facts = {
        "specimen": field.specimen,
        "image": field.name,
        **scale,
        "width_px": shape[1],
        "height_px": shape[0],
        "measured_px": shape[0] * shape[1] if valid is None else int(np.count_nonzero(valid)),
        "data_bar_rows": int(seen.data_bar),
        "polarity": found.polarity or "",
        "unfamiliar": found.unfamiliar or "",
        "overlay": f"overlays/{field.stem}.jpg",
    }
    objects = with_micrometres(join_tables(tables), scale["pixel_size_um"] or np.nan)
    pictures = draw_pictures(seen.frame, seen.data_bar, found.mask, found.boxes, found.box_classes)
    return Record(facts, totals, objects, pictures)


def save_record(path: Path, record: Record, receipt: dict[str, Any]) -> None:
    """Store arrays and JSON, never pickles: a results folder may come from anyone."""
    numbers = {key: column for key, column in record.objects.items() if column.dtype != object}
    counts = [int(np.count_nonzero(record.objects["class"] == name)) for name in record.totals]
    layout = [(key, column.dtype) for key, column in numbers.items()]
    with atomic_path(path) as partial:
        np.savez(
            partial,
            receipt=json.dumps(receipt),
            about=json.dumps([record.facts, record.totals, counts]),
            objects=np.rec.fromarrays(numbers.values(), dtype=layout),
            original=np.frombuffer(record.pictures.original, np.uint8),
            overlay=np.frombuffer(record.pictures.overlay, np.uint8),
        )


def load_receipt(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return json.loads(stored["receipt"].item())


def load_pictures(path: Path) -> Pictures:
    with np.load(path) as stored:
        return Pictures(stored["original"].tobytes(), stored["overlay"].tobytes())


def load_record(path: Path) -> Record:
    with np.load(path) as stored:
        facts, totals, counts = json.loads(stored["about"].item())
        numbers = stored["objects"]
    objects = {key: np.full(len(numbers), facts[key], object) for key in ("specimen", "image")}
    objects["class"] = np.repeat(np.array(list(totals), object), counts)
    objects |= {key: numbers[key] for key in numbers.dtype.names}
    return Record(facts, totals, objects, load_pictures(path))

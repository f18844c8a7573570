"""All that is measured in one field, and how it is stored for a rerun."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.report.pictures import Pictures, draw_pictures
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path
from mmmetallo.imaging import Field
from mmmetallo.measure.particles import Table, join_tables, with_micrometres


@dataclass(frozen=True)
class Record:
    facts: dict[str, Any]  # the field's entry in summary.json
    totals: dict[str, dict[str, Any]]  # by class, what `objects` does not tell
    objects: Table  # the field's rows of particles.csv
    pictures: Pictures


def measure_field(
    field: Field,
    stem: str,
    seen: Observation,
    classes: Sequence[str],
    scale: dict[str, Any],
    settings: Settings,
) -> Record:
    picture, found = seen
    shape, valid = picture.image.shape[:2], picture.valid
    if valid is not None and not valid.any():
        raise InputError("all of its pixels are transparent or ignored. Leave it out.")

    least_px = settings.min_size_px(scale["pixel_size_um"])
    tables = []
    totals: dict[str, dict[str, Any]] = {}
    for index, name in enumerate(classes):
        table, own = found.measure(index, shape, valid)
        if index in found.unseen and not len(table["weight"]):  # unless a person has drawn it
            continue
        totals[name] = own
        if name in settings.grain_size:
            totals[name] |= found.measure_grains(index, valid, least_px)
        if name in settings.layer:
            totals[name] |= found.measure_layer(index, valid)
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
        "data_bar_rows": int(picture.bar_rows),
        "polarity": found.polarity or "",
        "unfamiliar": found.unfamiliar or "",
        "unseen": ", ".join(name for name in classes if name not in totals),
        "overlay": f"overlays/{stem}.jpg",
    }
    objects = with_micrometres(join_tables(tables), scale["pixel_size_um"] or np.nan)
    pictures = draw_pictures(picture, found)
    return Record(facts, totals, objects, pictures)


def save_record(path: Path, record: Record, receipt: dict[str, Any]) -> None:
    """Store arrays and JSON, never pickles: a results folder may come from anyone."""
    numbers = {key: column for key, column in record.objects.items() if column.dtype != object}
    counts = [int(np.count_nonzero(record.objects["class"] == name)) for name in record.totals]
    layout = [(key, column.dtype) for key, column in numbers.items()]
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            receipt=json.dumps(receipt),
            about=json.dumps([record.facts, record.totals, counts]),
            objects=np.rec.fromarrays(numbers.values(), dtype=layout),
            original=np.frombuffer(record.pictures.original, np.uint8),
            overlay=np.frombuffer(record.pictures.overlay, np.uint8),
        )


def load_receipt(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return json.loads(stored["receipt"].item())


def load_facts(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return json.loads(stored["about"].item())[0]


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

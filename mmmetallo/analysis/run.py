"""One run, field by field, so that memory does not grow with their number."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from mmmetallo import __version__
from mmmetallo.analysis.output import OutputFolder, Writers, is_output
from mmmetallo.analysis.record import Record, load_pictures, measure_field
from mmmetallo.analysis.report.page import write_page
from mmmetallo.analysis.report.pictures import write_overlay
from mmmetallo.analysis.report.tables import open_table, write_columns, write_rows
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import Observation, Source
from mmmetallo.analysis.summary import MAX_LABELME_OBJECTS, Findings
from mmmetallo.errors import InputError
from mmmetallo.files import file_digest
from mmmetallo.imaging import IMAGE_SUFFIXES, Field, find_images, write_image
from mmmetallo.imaging.listing import absolute, common_folder, list_fields, reason
from mmmetallo.labels.formats.labelme_writer import write_labelme
from mmmetallo.labels.names import natural_order
from mmmetallo.tasks import TASKS


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    field_rows: list[dict[str, Any]]
    records: list[Path]
    reused: int


def run_analysis(
    inputs: Sequence[Path],
    out: Path,
    source: Source,
    settings: Settings,
    progress: Callable[[list[Field]], Iterable[Field]] = iter,
) -> Outcome:
    inputs = absolute(inputs)
    fields, failed = _find_fields(inputs)
    settings.apply_to(fields)
    method = source.prepare(fields)
    settings.check_classes(method["classes"], TASKS[method["task"]].has_outlines)
    folder = OutputFolder(out)
    findings = Findings(method, settings, failed)
    measurer = _Measurer(source, method, settings, folder)
    records: dict[str, Path] = {}
    with folder.writing(
        fields, [*inputs, settings.scale_table] if settings.scale_table else inputs
    ) as paths:
        with open_table(paths["particles.csv"]) as particles:
            for field in progress(fields):
                try:
                    record = measurer.record(field)
                except (InputError, MemoryError) as error:
                    failed[field.name] = reason(error, field.path) or "too large for the memory."
                    folder.discard(folder.record_path(field))
                    continue
                write_columns(particles, record.objects, header=not records)
                findings.add(record, corrected=folder.is_corrected(field))
                records[field.name] = folder.record_path(field)

        summary = findings.summary(source.warnings)
        write_rows(paths["fields.csv"], findings.field_rows)
        write_rows(paths["specimens.csv"], summary["results"])
        write_page(
            paths["report.html"],
            summary,
            findings.field_rows,
            findings.tallies,
            lambda name: load_pictures(records[name]),
        )
        paths["summary.json"].write_bytes(json.dumps(summary, indent=1, allow_nan=False).encode())
    return Outcome(summary, findings.field_rows, list(records.values()), measurer.reused)


def _find_fields(inputs: Sequence[Path]) -> tuple[list[Field], dict[str, str]]:
    images = [image for image in find_images(inputs) if not is_output(image, inputs)]
    if not images:
        raise InputError(
            f"{', '.join(map(str, inputs))}: no images found ({' '.join(IMAGE_SUFFIXES)})."
            " An earlier run's masks are read only if you name their folder."
        )
    return list_fields(
        sorted(images, key=lambda path: natural_order(path.as_posix())), common_folder(inputs)
    )


class _Measurer:
    """Gives each field's record: the stored one if that is up to date, else a new one."""

    def __init__(
        self,
        source: Source,
        method: dict[str, Any],
        settings: Settings,
        folder: OutputFolder,
    ) -> None:
        self.source, self.settings, self.folder = source, settings, folder
        self.classes = method["classes"]
        # Banding, grain size and nodularity are worked out afresh from the records at every run.
        self.recipe = json.dumps([__version__, method, settings.data_bar])
        self.digest = lru_cache(maxsize=1)(file_digest)  # once for all pages of a file
        self.reused = 0

    def record(self, field: Field) -> Record:
        scale, stem = field.scale(), self.folder.stems[field]
        scale_facts = {
            "pixel_size_um": scale.um_per_px if scale else None,
            "scale_origin": scale.origin if scale else "",
            "scale_overrules_file": field.overrules_own_scale(),
        }
        made_from = {
            "path": str(field.path),
            "sha256": self.digest(field.path),
            "names": [field.name, field.specimen, str(self.folder.root.resolve())],
            "scale": scale_facts,
            "recipe": self.recipe,
        }
        if record := self.folder.reuse(field, made_from):
            self.reused += 1
            return record
        seen = self.source.observe(field)
        record = measure_field(field, stem, seen, self.classes, scale_facts)
        writers: Writers = {
            record.facts["overlay"]: partial(write_overlay, record.pictures, record.facts)
        }
        if self.source.writes_labels:
            writers |= self._label_writers(field, seen, len(record.objects["class"]))
        self.folder.store(field, made_from, record, writers)
        return record

    def _label_writers(self, field: Field, seen: Observation, objects: int) -> Writers:
        stem, image_path = self.folder.stems[field], field.path
        writers: Writers = {
            name.format(stem): partial(write_image, image=image)
            for name, image in seen.found.label_images(seen.picture.valid).items()
        }
        if objects > MAX_LABELME_OBJECTS:
            return writers
        if field.pages > 1:  # LabelMe opens only a file's first page
            writers[f"labelme/{stem}.png"] = partial(write_image, image=seen.picture.frame)
            image_path = self.folder.root.absolute() / f"labelme/{stem}.png"
        writers[f"labelme/{stem}.json"] = partial(
            write_labelme,
            image_path=image_path,
            size=seen.picture.frame.shape[:2],
            shapes=seen.found.shapes(self.classes),
        )
        return writers

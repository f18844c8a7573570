"""One run, field by field, so that memory does not grow with their number."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mmmetallo.analysis.layout import LABELME, input_images
from mmmetallo.analysis.look_ahead import LookAhead
from mmmetallo.analysis.measurer import Measurer
from mmmetallo.analysis.method_file import save_method
from mmmetallo.analysis.output import OutputFolder, open_folder
from mmmetallo.analysis.record import Record, load_pictures, load_record
from mmmetallo.analysis.report.page import write_page
from mmmetallo.analysis.report.tables import open_table, write_columns, write_rows
from mmmetallo.analysis.report.workbook import write_workbook
from mmmetallo.analysis.reviews import Review
from mmmetallo.analysis.scope import Scope, settle_scope
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import Source
from mmmetallo.analysis.store import Receipt, content_key
from mmmetallo.analysis.summary import Findings
from mmmetallo.analysis.training_facts import training_facts
from mmmetallo.errors import InputError
from mmmetallo.files import file_digest
from mmmetallo.imaging import IMAGE_SUFFIXES, Field
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.listing import absolute, list_fields, output_stems, reason
from mmmetallo.imaging.scale_table import write_scale_table
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, write_declaration
from mmmetallo.labels.names import natural_order
from mmmetallo.measure.particles import Table

Progress = Callable[[list[Field]], Iterable[Field]]


@dataclass(frozen=True)
class Outcome:
    summary: dict[str, Any]
    field_rows: list[dict[str, Any]]
    reused: int
    is_written: bool  # if not, every field failed, and the earlier results are as they were


def run_analysis(
    inputs: Sequence[Path],
    out: Path,
    source: Source,
    settings: Settings,
    progress: Progress = iter,
    collect: Callable[[Table], None] = lambda objects: None,
) -> Outcome:
    """`collect` is given each field's rows of particles.csv."""
    inputs = absolute(inputs)
    images = source.choose(_find_images(inputs))
    heading, options = settings.heading, source.options | settings.options
    logo, tables = heading.logo_address(), filter(None, [settings.scale_table])
    with open_folder(out, [*inputs, *tables, *heading.files]) as folder:
        digest = cache(_digest_if_readable)
        scope = settle_scope(out, inputs, images, folder.fields.receipts, digest)
        fields, failed = list_fields(images, scope.root)
        settings.apply_to(fields)
        method = source.prepare(fields)
        settings = settings.for_method(method)
        run = _Run(Measurer(source, method, settings, folder, digest), scope, fields)
        findings = Findings(method, settings, failed, _specimens(run.fields, failed, scope))

        with open_table(folder.staging / "particles.csv") as particles, closing(run.observe):
            for record, review in run.records(progress, failed):
                objects = findings.add(record, review)
                write_columns(particles, objects, header=len(findings.fields) == 1)
                collect(objects)
        is_written = run.measured > 0 or not folder.has_tables
        if is_written:
            folder.begin_changes()
            run.discard_outdated()
            folder.fields.set_aside += filter(None, [save_method(out, options)])
        summary = findings.summary(source.warnings, _notes(folder))
        summary["training"] = training_facts(options.get("model"), method)
        if is_written:
            _write_tables(folder.staging, summary, findings, run.paths, logo)
            if source.writes_labels:
                _describe_labels(folder.staging, findings)
            folder.publish()
    return Outcome(summary, findings.field_rows, run.measurer.reused, is_written)


class _Run:
    """The given fields, and among them the earlier ones that stay."""

    def __init__(self, measurer: Measurer, scope: Scope, fields: list[Field]) -> None:
        self.measurer, self.folder = measurer, measurer.folder
        self.paths: dict[str, Path] = {}  # of the records, by name
        self.measured = 0
        self._earlier: dict[Field, Path] = {}
        for path in scope.others:
            receipt = self.folder.fields.receipts[path]
            if receipt.made_from["recipe"] != measurer.recipe:
                raise InputError(
                    f"{self.folder.root}: it holds the results of {receipt.name} by another model"
                    " or other settings, which must not be mixed with these. Name all the images,"
                    " or give --out another folder."
                )
            self._earlier[receipt.field(scope.root, measurer.settings.data_bar)] = path
        self.fields = sorted(
            [*fields, *self._earlier], key=lambda f: (natural_order(f.file), f.page)
        )
        self._stems = output_stems(self.fields)
        store = self.folder.fields
        current = {store.path_for(self._stems[field]) for field in fields}
        self.folder.stale = store.receipts.keys() - current - set(scope.others)
        self._contents = {f.name: content_key(measurer.digest(f.path), f.page) for f in fields}
        self.folder.reviews.follow(self._contents, {field.name for field in self._earlier})
        self.observe = LookAhead(measurer.observe, list(filter(self._is_new, self.fields)))

    def _is_new(self, field: Field) -> bool:
        """Whether nothing is stored that could spare the model this field."""
        store = self.folder.fields
        receipt = store.receipts.get(store.path_for(self._stems[field]))
        is_stored = receipt and receipt.made_from["recipe"] == self.measurer.recipe
        return not (is_stored or field in self._earlier)

    def records(
        self, progress: Progress, failed: dict[str, str]
    ) -> Iterator[tuple[Record, Review]]:
        store, reviews = self.folder.fields, self.folder.reviews
        for field in progress(list(self._stems)):
            receipt = store.receipts[self._earlier[field]] if field in self._earlier else None
            review = reviews.of(
                field.name, receipt.content if receipt else self._contents[field.name]
            )
            if receipt and _was_measured_with(review, receipt):
                self.paths[field.name] = self._earlier[field]
                yield load_record(self._earlier[field]), review
                continue
            if receipt and receipt.made_from["sha256"] != self.measurer.digest(field.path):
                failed[field.name] = "its review has changed, but its image is not where it was."
                continue
            if review.mark == "accepted" and not review.labels:
                self._drop_if_outdated(review)
            try:
                record = self.measurer.record(field, self._stems[field], review, self.observe)
            except (InputError, MemoryError) as error:
                failed[field.name] = reason(error, field.path) or "too large for the memory."
                continue
            self.paths[field.name] = store.path_for(self._stems[field])
            self.measured += 1
            yield record, review

    def discard_outdated(self) -> None:
        """What was found in a field that now fails stays, unless its image has changed."""
        store, listed = self.folder.fields, set(self.paths.values())
        for path, receipt in list(store.receipts.items()):
            content = self._contents.get(receipt.name, receipt.content)
            if path not in listed and content != receipt.content:
                store.discard(path)

    def _drop_if_outdated(self, review: Review) -> None:
        """An acceptance without stored labels holds only for the method whose result was seen."""
        if review.method != self.measurer.method:
            review.mark = ""
            self.folder.reviews.notes.append(f"{review.image} has a new result, not yet accepted.")
            self.folder.reviews.save()


def _was_measured_with(review: Review, receipt: Receipt) -> bool:
    made_from = receipt.made_from
    return made_from["labels"] == review.labels and made_from.get("left_out", []) == review.left_out


def _find_images(inputs: Sequence[Path]) -> list[Path]:
    if not (images := input_images(inputs)):
        raise InputError(
            f"{', '.join(map(str, inputs))}: no images found ({' '.join(IMAGE_SUFFIXES)})."
            " An earlier run's masks are read only if you name their folder."
        )
    return images


def _specimens(fields: Sequence[Field], failed: Iterable[str], scope: Scope) -> dict[str, str]:
    """The specimen of each field, and of each file that cannot be opened."""
    top = next((field.specimen for field in fields if "/" not in field.file), scope.root.name)
    unopened = {name: name.rpartition("/")[0] or top for name in failed}
    return {field.name: field.specimen for field in fields} | unopened


def _digest_if_readable(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError:  # opening it as an image will name the cause
        return ""


def _notes(folder: OutputFolder) -> list[str]:
    kept = [f"A file that may hold your changes is kept as {n}." for n in folder.fields.set_aside]
    return folder.reviews.notes + kept


def _write_tables(
    folder: Path,
    summary: dict[str, Any],
    findings: Findings,
    records: dict[str, Path],
    logo: str | None,
) -> None:
    write_rows(folder / "fields.csv", findings.field_rows)
    write_rows(folder / "specimens.csv", _specimen_rows(summary))

    def objects() -> Iterator[Table]:
        for facts in findings.fields:
            yield findings.objects_of(load_record(records[facts["image"]]), facts)

    write_workbook(folder / "results.xlsx", summary, findings.field_rows, objects)
    write_page(
        folder / "report.html",
        summary,
        findings.field_rows,
        findings.tallies,
        lambda name: load_pictures(records[name]),
        findings.settings.heading,
        logo,
    )
    (folder / "summary.json").write_bytes(json.dumps(summary, indent=1, allow_nan=False).encode())


def _specimen_rows(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """With the spreadsheet's columns last, where they cannot displace a figure."""
    about = {each["specimen"]: each["about"] for each in summary["specimens"]}
    return [row | about[row["specimen"]] | row for row in summary["results"]]


def _describe_labels(folder: Path, findings: Findings) -> None:
    """Masks and LabelMe pictures hold no scale and no class names, which other commands need."""
    sizes = {
        Path(facts["overlay"]).relative_to("overlays").with_suffix(".png").as_posix(): size
        for facts in findings.fields
        for size in [facts["pixel_size_um"]]
    }
    for name in ("masks", LABELME):
        write_scale_table(folder / name, sizes)
    if marks := findings.task.marks:
        names: dict = {"classes": tuple(findings.method["classes"]), "ignore": (IGNORED,)}
        for name, entries in (("masks", names), (LABELME, {})):  # a person may add a class there
            path = folder / name / DECLARATION_NAME
            write_declaration(path, Declaration(path, marks=marks, **entries))

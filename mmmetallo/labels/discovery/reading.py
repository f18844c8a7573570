"""From a folder as a lab keeps it to a `LabelledSet`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mmmetallo.imaging import Field
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.scale_rows import give_scales
from mmmetallo.imaging.scale_table import SCALE_TABLE
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, read_declaration
from mmmetallo.labels.discovery.finding import find_pairs
from mmmetallo.labels.discovery.fitting import Fit, fit_pair
from mmmetallo.labels.discovery.grouping import listed_splits, specimens
from mmmetallo.labels.discovery.mask_classes import mask_indices, settle_mask_classes
from mmmetallo.labels.discovery.pairing import label_split, place_in
from mmmetallo.labels.discovery.results import labels_folder, own_files
from mmmetallo.labels.discovery.shape_classes import settle_shape_classes
from mmmetallo.labels.discovery.shape_coverage import settle_coverage
from mmmetallo.labels.discovery.shape_marks import mostly_boxes, often_touch
from mmmetallo.labels.formats.labelme import embedded_image
from mmmetallo.labels.labelled_set import Kind, LabelledSet
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.names import MAX_CLASSES, natural_order
from mmmetallo.labels.problems import LabelError, Problem, noting
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.shapes import Annotation, ShapeLabels

_kept: dict[tuple[Path, Path | None], LabelledSet] = {}  # by folder and declaration


@contextmanager
def read_once(root: Path, declaration: Path | None) -> Iterator[LabelledSet]:
    """Within the block `read_labelled` gives this very set, such as to each dataset of a config.

    That saves time, and labels that are added in the meantime cannot change the split.
    """
    key = _key(root, declaration)
    _kept[key] = read_labelled(root, declaration)
    try:
        yield _kept[key]
    finally:
        del _kept[key]


def read_labelled(
    root: Path, declaration: Path | None = None, fallback: Path | None = None
) -> LabelledSet:
    """Read the labels below `root`. What is wrong with them is listed in `problems`.

    The declaration is the one given, else `root`/labels.yaml, else `fallback`, which is meant
    for that of a model's training set. Only a bad declaration or a folder with no labels raises.
    """
    if kept := _kept.get(_key(root, declaration)):
        return kept
    root = Path(root).resolve()
    if not root.is_dir():
        raise LabelError(root, "no such folder", "Name the folder that holds images and labels.")
    root = labels_folder(root)
    problems: list[Problem] = []
    files = own_files(root, problems)
    known = len(problems)
    declared = _find_declaration(root, files, declaration, fallback)
    pairs = find_pairs(root, files, declared, problems)
    if not pairs and len(problems) == known:
        raise LabelError(
            root,
            "found no images with LabelMe, COCO, CVAT, VIA, Pascal VOC, YOLO or mask labels",
            "Name the folder that holds both. Put masks in a folder `masks`, or name them like"
            " x_mask.png for x.png. Export masks as PNG or TIFF, not as HDF5."
            + "".join(f" {problem}" for problem in problems),
        )
    fits = [fit for pair in pairs for fit in fit_pair(pair, declared, problems)]

    labelled = LabelledSet(root, "masks", [], problems, declared)
    with noting(problems, root):
        labelled = _assemble(labelled, fits, files)
    if not (labelled.samples and labelled.classes) and not any(p.fatal for p in problems):
        message = "the labels hold no object" if labelled.samples else "no labels have an image"
        problems.append(Problem(root, message, "Label at least one object.", fatal=True))
    return labelled


def _key(root: Path, declaration: Path | None) -> tuple[Path, Path | None]:
    return Path(root).resolve(), Path(declaration).resolve() if declaration else None


def _find_declaration(
    root: Path, files: list[Path], given: Path | None, fallback: Path | None
) -> Declaration:
    spellings = DECLARATION_NAME, "labels.yml", f"{DECLARATION_NAME}.txt"  # the last by Notepad
    own = (path for path in files if path.name.lower() in spellings and path.parent == root)
    path = given or next(own, fallback)
    return read_declaration(Path(path)) if path else Declaration(root / DECLARATION_NAME)


def _assemble(empty: LabelledSet, fits: list[Fit], files: list[Path]) -> LabelledSet:
    root, problems = empty.root, empty.problems
    fits = sorted(fits, key=lambda fit: (natural_order(_image_name(root, fit)), fit.page))
    declared, labels, indices = _settle_classes(fits, empty.declaration, problems)
    names = [_image_name(root, fit) for fit in fits]
    kind = _kind(fits, declared)
    listed = listed_splits(names, files, kind, declared, problems)
    fields = [
        Field(
            fit.image,
            name,
            fit.page,
            fit.pages,
            specimen,
            bar_rows=fit.bar_rows,
            unpack=embedded_image if fit.image == own.path else None,
        )
        for fit, own, name, specimen in zip(
            fits, labels, names, specimens(names, declared, problems), strict=True
        )
    ]
    _give_scales(fields, root, declared, problems)
    samples = [
        Sample(
            field,
            own,
            indices,
            fit.frame,
            declared.ignore_margin,
            split=listed.get(field.file) or _given_split(root, fit),
        )
        for field, fit, own in zip(fields, fits, labels, strict=True)
    ]
    unreadable = {problem.file for problem in problems if problem.fatal}
    samples = [sample for sample in samples if sample.labels.path not in unreadable]
    return LabelledSet(root, kind, samples, problems, declared)


def _settle_classes(
    fits: list[Fit], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, list[MaskLabels | ShapeLabels], dict[str, int]]:
    labels: list[MaskLabels | ShapeLabels]
    if masks := [(fit.labels, fit.page) for fit in fits if isinstance(fit.labels, Path)]:
        declared, coding = settle_mask_classes(masks, declared, problems)
        labels = [MaskLabels(path, page, coding) for path, page in masks]
        indices = mask_indices(declared)
        if declared.partial and not declared.ignore:
            indices = {name: index or IGNORED for name, index in indices.items()}
    else:
        drawn = [fit.labels for fit in fits if isinstance(fit.labels, Annotation)]
        declared = settle_coverage(drawn, declared, problems)
        declared, indices = settle_shape_classes(drawn, declared, problems)
        if not declared.marks and often_touch(fits, indices):
            declared = replace(declared, marks="objects")
        are_objects, is_partial = declared.marks_objects, bool(declared.partial)
        labels = [
            ShapeLabels(own.file, tuple(own.shapes), are_objects, is_partial) for own in drawn
        ]
    if len(declared.classes) > MAX_CLASSES:
        message = f"{len(declared.classes)} classes are over the limit of {MAX_CLASSES}"
        raise LabelError(declared.path, message, "Give the objects of one kind one name.")
    return declared, labels, indices


def _kind(fits: list[Fit], settled: Declaration) -> Kind:
    if settled.marks:
        return "instances" if settled.marks_objects else "masks"
    return "boxes" if mostly_boxes(fits) else "masks"


def _is_inside(root: Path, path: Path) -> bool:
    return path.parts[: len(root.parts)] == root.parts


def _image_name(root: Path, fit: Fit) -> str:
    """The image's relative path; for an image elsewhere, as if it lay beside its labels."""
    path = fit.image
    if not _is_inside(root, path) and isinstance(fit.labels, Annotation):
        path = fit.labels.file.with_name(path.name)
    return "/".join(path.parts[len(root.parts) :])


def _given_split(root: Path, fit: Fit) -> str | None:
    of_labels = label_split(root, fit.labels)
    of_image = place_in(root, fit.image).split if _is_inside(root, fit.image) else None
    shares_file = isinstance(fit.labels, Annotation) and fit.labels.shares_file
    return (of_labels or of_image) if shares_file else (of_image or of_labels)


def _give_scales(
    fields: list[Field], root: Path, declared: Declaration, problems: list[Problem]
) -> None:
    if isinstance(declared.pixel_size, float):
        give_scales(fields, declared.pixel_size)
    elif (table := root / (declared.pixel_size or SCALE_TABLE)).is_file():
        with noting(problems, table):
            give_scales(fields, table)
    elif declared.pixel_size:
        message = f"the table {table} under `pixel_size` is missing"
        problems.append(Problem(declared.path, message, "Correct its name.", fatal=True))

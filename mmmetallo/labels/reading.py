"""From a folder as a lab keeps it to a `LabelledSet`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from mmmetallo.files import fold
from mmmetallo.imaging import read_scale_table
from mmmetallo.imaging.finding import files_below
from mmmetallo.imaging.scale_table import SCALE_TABLE
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, read_declaration
from mmmetallo.labels.finding import find_pairs
from mmmetallo.labels.fitting import Fit, fit_pair
from mmmetallo.labels.grouping import aliases, listed_splits, specimens
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.mask_classes import mask_indices, settle_mask_classes
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.names import MAX_CLASSES, natural_order
from mmmetallo.labels.pairing import label_split, place_in
from mmmetallo.labels.problems import LabelError, Problem, noting
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.shape_classes import settle_shape_classes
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
    files = list(files_below(root))
    declared = _find_declaration(root, files, declaration, fallback)
    problems: list[Problem] = []
    pairs = find_pairs(root, files, declared.format, problems)
    if not pairs and not problems:
        raise LabelError(
            root,
            "found no images with LabelMe, COCO, Pascal VOC or mask labels",
            "Name the folder that holds both. Put masks in a folder `masks`, or name them like"
            " x_mask.png for x.png. Export other formats, such as YOLO, as COCO.",
        )
    fits = [fit for pair in pairs for fit in fit_pair(pair, declared, problems)]

    labelled = LabelledSet(root, _kind(fits), [], problems, declared)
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


def _kind(fits: list[Fit]) -> Literal["masks", "boxes"]:
    """COCO's polygons outline instances, LabelMe's mostly regions."""
    for_boxes = [
        not shape.parts or fit.labels.format == "coco"
        for fit in fits
        if isinstance(fit.labels, Annotation)
        for shape in fit.labels.shapes
    ]
    return "boxes" if 2 * sum(for_boxes) > len(for_boxes) else "masks"


def _assemble(empty: LabelledSet, fits: list[Fit], files: list[Path]) -> LabelledSet:
    root, problems = empty.root, empty.problems
    fits = sorted(fits, key=lambda fit: (natural_order(_image_name(root, fit)), fit.field))
    declared, labels, indices = _settle_classes(fits, empty.declaration, problems)
    names = [_image_name(root, fit) for fit in fits]
    listed = listed_splits(names, files, empty.kind, declared, problems)
    table = _scale_table(root, declared, problems)
    everywhere = declared.pixel_size if isinstance(declared.pixel_size, float) else None
    samples = [
        Sample(
            name=unique,
            image_path=fit.image,
            field=fit.field,
            labels=own_labels,
            indices=indices,
            split=listed.get(name) or _given_split(root, fit),
            specimen=specimen,
            frame=fit.frame,
            bar_rows=fit.bar_rows,
            margin=declared.ignore_margin,
            declared_pixel_size=_look_up(table, name) if table else everywhere,
        )
        for fit, own_labels, name, unique, specimen in zip(
            fits, labels, names, _unique(names), specimens(names, declared, problems), strict=True
        )
    ]
    unreadable = {problem.file for problem in problems if problem.fatal}
    samples = [sample for sample in samples if sample.labels.path not in unreadable]
    return LabelledSet(root, empty.kind, samples, problems, declared)


def _settle_classes(
    fits: list[Fit], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, list[MaskLabels | ShapeLabels], dict[str, int]]:
    labels: list[MaskLabels | ShapeLabels]
    if masks := [(fit.labels, fit.field) for fit in fits if isinstance(fit.labels, Path)]:
        declared, coding = settle_mask_classes(masks, declared, problems)
        labels = [MaskLabels(path, field, coding) for path, field in masks]
        indices = mask_indices(declared)
    else:
        drawn = [fit.labels for fit in fits if isinstance(fit.labels, Annotation)]
        declared, indices = settle_shape_classes(drawn, declared, problems)
        labels = [ShapeLabels(annotation.file, tuple(annotation.shapes)) for annotation in drawn]
    if len(declared.classes) > MAX_CLASSES:
        message = f"{len(declared.classes)} classes are over the limit of {MAX_CLASSES}"
        raise LabelError(declared.path, message, "Give the objects of one kind one name.")
    return declared, labels, indices


def _is_inside(root: Path, path: Path) -> bool:
    return path.parts[: len(root.parts)] == root.parts


def _image_name(root: Path, fit: Fit) -> str:
    """The image's relative path; for an image elsewhere, as if it lay beside its labels."""
    path = fit.image
    if not _is_inside(root, path) and isinstance(fit.labels, Annotation):
        path = fit.labels.file.with_name(path.name)
    return "/".join(path.parts[len(root.parts) :])


def _unique(names: list[str]) -> list[str]:
    """The pages of one TIFF become a.tif, a.tif#2, ..."""
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        counts[name] = count = counts.get(name, 0) + 1
        unique.append(name if count == 1 else f"{name}#{count}")
    return unique


def _given_split(root: Path, fit: Fit) -> str | None:
    of_labels = label_split(root, fit.labels)
    of_image = place_in(root, fit.image).split if _is_inside(root, fit.image) else None
    is_coco = isinstance(fit.labels, Annotation) and fit.labels.format == "coco"
    return (of_labels or of_image) if is_coco else (of_image or of_labels)


def _scale_table(root: Path, declared: Declaration, problems: list[Problem]) -> dict[str, float]:
    path = root / (declared.pixel_size if isinstance(declared.pixel_size, str) else SCALE_TABLE)
    if isinstance(declared.pixel_size, str) and not path.is_file():
        message = f"the table {path} under `pixel_size` is missing"
        problems.append(Problem(declared.path, message, "Correct its name.", fatal=True))
    elif not isinstance(declared.pixel_size, float) and path.is_file():
        with noting(problems, path):
            return {fold(name): size for name, size in read_scale_table(path).items()}
    return {}


def _look_up(table: dict[str, float], name: str) -> float | None:
    return next((table[alias] for alias in aliases(name) if alias in table), None)

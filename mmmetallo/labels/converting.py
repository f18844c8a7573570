"""Writing a labelled set as masks or as COCO, for other tools."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmmetallo.files import staged_folder, write_text
from mmmetallo.imaging import is_vacant, write_image
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.listing import output_stems
from mmmetallo.imaging.scale_table import write_scale_table
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, write_declaration
from mmmetallo.labels.discovery.grouping import without_layout
from mmmetallo.labels.formats.coco_writer import coco_annotations
from mmmetallo.labels.formats.mask_twins import ID_FOLDER, MASK_FOLDER
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.objects import touching
from mmmetallo.labels.problems import LabelError
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.shapes import ShapeLabels


def convert(labelled: LabelledSet, to: str, out: Path) -> None:
    """Write images as training sees them, with "masks" or "coco" labels, into a new folder."""
    labelled.raise_if_fatal()
    out = Path(out).resolve()
    if out.is_relative_to(labelled.root) or not is_vacant(out):
        message = "is not empty, or lies within the labelled folder"
        raise LabelError(out, message, "Name a new folder outside it.")
    with staged_folder(out) as staging:
        _write(labelled, to, staging)


def has_ignored_pixels(sample: Sample) -> bool:
    """Whether its labels leave pixels out. The margin is not counted: labels.yaml carries it."""
    return replace(sample, margin=0).read_valid() is not None


def _write(labelled: LabelledSet, to: str, out: Path) -> None:
    files = _file_names(labelled.samples)
    are_objects = labelled.kind == "instances" or (to == "masks" and _any_touch(labelled))
    for sample, file in files.items():
        write_image(out / "images" / file, sample.read_image())
        if to == "masks":
            write_image(out / MASK_FOLDER / file, sample.read_mask())
        if to == "masks" and are_objects:
            _write_ids(out / ID_FOLDER / file, sample.read_objects()[0])
    declaration = Declaration(out / DECLARATION_NAME, labelled.background, labelled.classes)
    if are_objects:
        declaration = replace(declaration, marks="objects")
    if to == "masks":
        declaration = replace(declaration, ignore=(IGNORED,), marks=declaration.marks or "classes")
    else:
        _write_coco(files, labelled.classes, out / "annotations")
        declaration = replace(declaration, ignore_margin=labelled.declaration.ignore_margin)
    more: dict[str, object] = {}
    if labelled.declaration.data_bar_rows is not None:
        more["data_bar_rows"] = 0  # the copies have none, and none must be sought in them
    if pattern := labelled.declaration.specimen:
        more["specimen"] = pattern.pattern
    write_declaration(declaration.path, declaration, **more)
    write_scale_table(
        out, {f"images/{file}": sample.field.um_per_px() for sample, file in files.items()}
    )


def _any_touch(labelled: LabelledSet) -> bool:
    """Whether class masks alone would fuse objects that were drawn one by one."""
    drawn = (sample for sample in labelled.samples if isinstance(sample.labels, ShapeLabels))
    are_regions = labelled.declaration.marks == "classes"
    return not are_regions and any(touching(*sample.read_objects()).any() for sample in drawn)


def _write_ids(png: Path, ids: np.ndarray) -> None:
    if ids.max() <= np.iinfo(np.uint16).max:
        write_image(png, ids.astype(np.uint16))
    else:
        write_image(png.with_suffix(".tif"), ids)


def _file_names(samples: list[Sample]) -> dict[Sample, str]:
    """SPLIT/SUBFOLDER/STEM.png for each sample."""
    has_splits = any(sample.split for sample in samples)
    placed = []
    for sample in samples:
        folder = f"{sample.split or 'train'}/" if has_splits else ""
        placed.append(replace(sample.field, file=folder + without_layout(sample.field.file)))
    stems = output_stems(placed).values()
    return {sample: f"{stem}.png" for sample, stem in zip(samples, stems, strict=True)}


def _write_coco(files: dict[Sample, str], classes: tuple[str, ...], folder: Path) -> None:
    has_splits = any(sample.split for sample in files)
    images: dict[str, list[dict]] = defaultdict(list)
    annotations: dict[str, list[dict]] = defaultdict(list)
    for image_id, (sample, file) in enumerate(files.items(), 1):
        part = (sample.split or "train") if has_splits else "instances"
        height, width = sample.size
        images[part].append({"id": image_id, "file_name": file, "height": height, "width": width})
        annotations[part] += [{"image_id": image_id} | own for own in coco_annotations(sample)]
    for part in images:
        content = {
            "info": {},
            "licenses": [],
            "categories": [{"id": id_, "name": name} for id_, name in enumerate(classes, 1)],
            "images": images[part],
            "annotations": [{"id": id_} | own for id_, own in enumerate(annotations[part], 1)],
        }
        write_text(folder / f"{part}.json", json.dumps(content, separators=(",", ":")))

"""Masks that another tool made, decoded as training labels are."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.layout import LABELME, STATE
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, image_size, read_image
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.listing import absolute, common_folder
from mmmetallo.imaging.scale_rows import give_scales
from mmmetallo.imaging.scale_table import SCALE_TABLE
from mmmetallo.labels import Sample
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, read_declaration
from mmmetallo.labels.discovery.mask_classes import mask_indices, settle_mask_classes
from mmmetallo.labels.discovery.pairing import pair_masks
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.problems import Problem
from mmmetallo.tasks import task_for

_MASK_FOLDERS = ("masks", "instances")  # as `analyze`, `convert` and `synth` write them
_PICTURE_FOLDERS = ("images", LABELME)
_MEANINGS = {
    "objects": ["each object has a number of its own"],
    "boundaries": ["the grains between the lines are grown to the middle of the lines"],
}
_MATRIX_GREY, _CLASS_GREY = np.uint8(48), np.uint8(235)  # the mask stands in for its micrograph


class MaskSource:
    writes_labels = False

    def __init__(self, inputs: Sequence[Path], declaration: Path | None) -> None:
        self.inputs = [_masks_within(path) for path in absolute(inputs)]
        self._folder = self.inputs[0]
        path = declaration or self._beside_masks(DECLARATION_NAME)
        self.is_declared = bool(path)
        default = Declaration(self._folder / DECLARATION_NAME)
        self.declared = read_declaration(path) if path else default
        self.warnings: list[str] = []
        self.options = {"declaration": declaration}
        self._micrographs: dict[Path, Path] = {}

    def choose(self, files: list[Path]) -> list[Path]:
        """Where masks lie among their micrographs, the masks."""
        unpaired: list[Problem] = []
        if pairs := pair_masks(common_folder(self.inputs), files, unpaired):
            self._micrographs = {pair.file: pair.image for pair in pairs}
            masks = self._micrographs.keys() | {problem.file for problem in unpaired}
            return [file for file in files if file in masks]
        return files

    def completed(self, settings: Settings) -> Settings:
        """With the declaration's scale and data bar, where the user gives none."""
        size: Any = self.declared.pixel_size
        size = self.declared.path.parent / size if isinstance(size, str) else size
        return replace(
            settings,
            pixel_size=size if settings.pixel_size is None else settings.pixel_size,
            data_bar=self.declared.data_bar_rows
            if settings.data_bar is None
            else settings.data_bar,
        )

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        self._adopt_folder(fields)
        problems: list[Problem] = []
        masks = [(field.path, field.page) for field in fields]
        settled, self._coding = settle_mask_classes(masks, self.declared, problems)
        self._refused = {problem.file: problem for problem in problems if problem.fatal}
        self.warnings = [f"Masks: {one.message}. {one.fix}" for one in problems if not one.fatal]
        if len(settled.classes) >= IGNORED:
            raise InputError(f"{settled.path}: over the limit of 254 classes. Declare fewer.")
        self._task = task_for("instances" if settled.marks_objects else "masks")
        self._indices = mask_indices(settled)

        origin = f"Declared in {settled.path.name}" if self.is_declared else "Found in the files"
        meanings = [f"{value} is {name}" for name, value in settled.values.items()]
        meanings += _MEANINGS.get(settled.marks or "", [])
        meanings += [f"{value} is ignored" for value in settled.ignore]
        if settled.ignore_margin:
            meanings.append(f"a margin of {settled.ignore_margin} px is ignored")
        return {
            "model": None,
            "task": self._task.task,
            "classes": list(settled.classes) or ["particle"],  # empty masks are a result of 0 %
            "background": settled.background,
            "description": f"{origin}: {'; '.join(meanings)}.",
            "by_colour": self._coding.by_colour,
            "painted": settled.painted,
            "nearest": settled.nearest,
        }

    def observe(self, field: Field, whole_image: bool) -> Observation:
        if field.path in self._refused:
            raise InputError(str(self._refused[field.path]))
        size = image_size(field.path, field.page)
        labels = MaskLabels(field.path, field.page, self._coding)
        if (micrograph := self._micrograph(field)) and image_size(micrograph, field.page) == size:
            frame = read_image(micrograph, field.page)
        else:
            whole = labels.paint(size, self._indices)
            frame = np.where((whole == 0) | (whole == IGNORED), _MATRIX_GREY, _CLASS_GREY)
        picture = field.picture_of(frame)
        field = replace(field, bar_rows=picture.bar_rows)
        sample = Sample(field, labels, self._indices, size, self.declared.ignore_margin)
        return Observation(
            picture._replace(valid=sample.read_valid()), self._task.of_labels(sample)
        )

    def _adopt_folder(self, fields: Sequence[Field]) -> None:
        """Take the scales from a table that lies with the masks, and may name their images."""
        table = self._beside_masks(SCALE_TABLE)
        if table and not any(field.given_scale for field in fields):
            shown = [replace(field, path=self._micrograph(field) or field.path) for field in fields]
            give_scales(shown, table)
            for field, twin in zip(fields, shown, strict=True):
                field.given_scale = twin.given_scale

    def _beside_masks(self, name: str) -> Path | None:
        folders = [self._folder]
        folders += [self._folder.parent] if self._folder.name in _MASK_FOLDERS else []
        folders += [folders[-1].parent] if folders[-1].name in ("train", "val", "test") else []
        return next((folder / name for folder in folders if (folder / name).is_file()), None)

    def _micrograph(self, field: Field) -> Path | None:
        if field.path in self._micrographs:
            return self._micrographs[field.path]
        if self._folder.name not in _MASK_FOLDERS or not field.path.is_relative_to(self._folder):
            return None
        name = field.path.relative_to(self._folder).with_suffix(".png")
        beside = (self._folder.parent / folder / name for folder in _PICTURE_FOLDERS)
        return next(filter(Path.is_file, beside), None)


def _masks_within(path: Path) -> Path:
    """A folder that another command wrote stands for its masks."""
    if path.name in _MASK_FOLDERS and path.with_name("masks").is_dir():
        return path.with_name("masks")  # which hold the classes, and lead to their id images
    is_ours = (path / STATE).is_dir() or (path / "images").is_dir()
    return next((path / name for name in _MASK_FOLDERS if is_ours and (path / name).is_dir()), path)

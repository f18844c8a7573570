"""Masks that another tool made, decoded as training labels are."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, image_size
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels import Sample
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, read_declaration
from mmmetallo.labels.discovery.mask_classes import mask_indices, settle_mask_classes
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.problems import Problem
from mmmetallo.tasks import Masks

_MATRIX_GREY, _CLASS_GREY = np.uint8(48), np.uint8(235)  # the mask stands in for its micrograph


class MaskSource:
    writes_labels = False

    def __init__(self, first_input: Path, declaration: Path | None) -> None:
        path = declaration or first_input / DECLARATION_NAME
        self.is_declared = bool(declaration) or path.is_file()
        self.declared = read_declaration(path) if self.is_declared else Declaration(path)
        self.warnings: list[str] = []

    def prepare(self, fields: Sequence[Field]) -> dict[str, Any]:
        problems: list[Problem] = []
        masks = [(field.path, field.page) for field in fields]
        settled, self._coding = settle_mask_classes(masks, self.declared, problems)
        self._refused = {problem.file: problem for problem in problems if problem.fatal}
        self.warnings = [f"Masks: {one.message}. {one.fix}" for one in problems if not one.fatal]
        if len(settled.classes) >= IGNORED:
            raise InputError(f"{settled.path}: over the limit of 254 classes. Declare fewer.")
        self._indices = mask_indices(settled)

        origin = f"Declared in {settled.path.name}" if self.is_declared else "Found in the files"
        meanings = [f"{value} is {name}" for name, value in settled.values.items()]
        meanings += [f"{value} is ignored" for value in settled.ignore]
        if settled.ignore_margin:
            meanings.append(f"a margin of {settled.ignore_margin} px is ignored")
        return {
            "model": None,
            "task": Masks.task,
            "classes": list(settled.classes) or ["particle"],  # empty masks are a result of 0 %
            "description": f"{origin}: {'; '.join(meanings)}.",
            "by_colour": self._coding.by_colour,
            "painted": settled.painted,
            "nearest": settled.nearest,
        }

    def observe(self, field: Field) -> Observation:
        if field.path in self._refused:
            raise InputError(str(self._refused[field.path]))
        size, labels = (
            image_size(field.path, field.page),
            MaskLabels(field.path, field.page, self._coding),
        )
        whole = labels.paint(size, self._indices)
        frame = np.where((whole == 0) | (whole == IGNORED), _MATRIX_GREY, _CLASS_GREY)
        picture = field.picture_of(frame)
        field.bar_rows = picture.bar_rows
        sample = Sample(field, labels, self._indices, size, self.declared.ignore_margin)
        return Observation(picture._replace(valid=sample.read_valid()), Masks.of_labels(sample))

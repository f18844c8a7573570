"""Finding which stored value is which class, from the masks of a set and its declaration."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.mask_marks import settle_objects
from mmmetallo.labels.formats.mask_file import (
    StoredMask,
    Value,
    as_rgb,
    read_stored_mask,
    value_name,
    value_order,
)
from mmmetallo.labels.formats.mask_twins import ids_beside
from mmmetallo.labels.masks import MaskCoding, TwinCoding
from mmmetallo.labels.names import BACKGROUND, IGNORE
from mmmetallo.labels.problems import LabelError, Problem, noting

MAX_UNDECLARED_VALUES = 32
_LOOKED_AT = 5  # masks
_ALWAYS_READ = 50  # masks; the rest wait until they are used, if they cannot change the classes


def settle_mask_classes(
    masks: list[tuple[Path, int]], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, MaskCoding]:
    """The declaration with its classes named and `marks` settled, and the coding that follows."""
    survey = _Survey()
    survey.read(masks[:_ALWAYS_READ], declared, problems)
    has_ids = declared.marks != "classes" and any(ids_beside(path) for path, _ in masks[:1])
    if not has_ids and (objects := settle_objects(survey.richest(), declared, problems)):
        return objects
    for mask in masks[_ALWAYS_READ:]:
        if _is_settled(survey, declared):
            break
        survey.read([mask], declared, problems)
    problems += survey.refusals
    declared, coding = _settle_classes(survey, declared, problems)
    if has_ids:
        return replace(declared, marks="objects"), TwinCoding(**vars(coding))
    return declared, coding


def _settle_classes(
    survey: "_Survey", declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, MaskCoding]:
    by_colour = survey.palettes_disagree() or any(
        isinstance(value, str) for value in (*declared.values.values(), *declared.ignore)
    )
    if declared.values and not by_colour:  # a declared grey may be a palette's colour too
        by_colour = not survey.stored <= {*declared.values.values(), *declared.ignore}
        by_colour &= survey.shown <= {*declared.values.values(), *declared.ignore}
    found = sorted((survey.shown if by_colour else survey.stored), key=value_order)
    found = [value for value in found if value not in declared.ignore]
    if not declared.values:
        values = _listed(found, declared) if declared.classes else _named(found, declared, problems)
        classes = tuple(name for name in values if name != declared.background)
        declared = replace(declared, classes=classes, values=values)

    names = {value: name for name, value in declared.values.items()}
    names |= dict.fromkeys(declared.ignore, IGNORE)
    coding = MaskCoding(names, by_colour, declared.painted, declared.nearest)
    for path, (stored, shown) in survey.files.items():
        with noting(problems, path):
            coding.decode(path, shown if by_colour else stored)
    unnamed = [value for value in found if isinstance(value, str) and value not in names]
    if declared.painted and 0 < len(unnamed) <= MAX_UNDECLARED_VALUES:
        message = f"undeclared colours count as {declared.background}: {', '.join(unnamed)}"
        problems.append(Problem(declared.path, message, "If they are classes, declare them."))
    return declared, coding


@dataclass
class _Survey:
    files: dict[Path, tuple[list[Value], list[Value]]] = field(default_factory=dict)
    stored: set[Value] = field(default_factory=set)
    shown: set[Value] = field(default_factory=set)
    palette: set[tuple[Value, Value]] = field(default_factory=set)  # (index, colour)
    refusals: list[Problem] = field(default_factory=list)  # of masks, if they are to mark classes
    kept: list[StoredMask] = field(default_factory=list)

    def read(
        self, masks: list[tuple[Path, int]], declared: Declaration, problems: list[Problem]
    ) -> None:
        for path, page in masks:
            with noting(problems, path):
                mask = read_stored_mask(path, page)
                self.kept = [*self.richest(), mask]
                with noting(self.refusals, path):
                    if not declared.values:
                        _refuse_unless_flat(path, mask)
                    self._add(mask)

    def richest(self) -> list[StoredMask]:
        """The few masks with the most values, which show best what the set is."""
        return sorted(self.kept, key=lambda mask: -len(mask.stored))[:_LOOKED_AT]

    def _add(self, mask: StoredMask) -> None:
        self.files[mask.path] = mask.stored, mask.shown
        self.stored.update(mask.stored)
        self.shown.update(mask.shown)
        if mask.has_palette and len(set(mask.shown)) == len(mask.shown):
            self.palette.update(zip(mask.stored, mask.shown, strict=True))

    def palettes_disagree(self) -> bool:
        """Whether an index cannot be trusted: editors renumber a palette when they save."""
        indices = {index for index, _ in self.palette}
        colours = {colour for _, colour in self.palette}
        also_without_palette = any(colour != 0 and colour in self.stored for colour in colours)
        return min(len(indices), len(colours)) < len(self.palette) or also_without_palette


def _is_settled(survey: _Survey, declared: Declaration) -> bool:
    found = survey.stored.difference(declared.ignore)
    all_found = bool(declared.values) or 0 < len(declared.classes) < len(found)
    return all_found and not survey.palette


def _listed(found: list[Value], declared: Declaration) -> dict[str, Value]:
    """Values for a list of names: their positions, or else the stored values in rising order."""
    names = (declared.background, *declared.classes)
    if set(found) <= set(range(len(names))):
        return dict(zip(names, range(len(names)), strict=True))
    colours = sum(isinstance(value, str) for value in found)
    if len(found) == len(names) and (not colours or (colours == 1 and len(names) == 2)):
        return dict(zip(names, found, strict=True))
    raise LabelError(
        declared.path,
        f"the masks hold {', '.join(map(str, found))}, and the list does not tell which of"
        f" these is which of {', '.join(names)}",
        f"Give each its value, like `classes: {_as_yaml({names[-1]: found[-1]})}`, and list"
        " any value that is no class under `ignore`.",
    )


def _named(found: list[Value], declared: Declaration, problems: list[Problem]) -> dict[str, Value]:
    """The background is 0 even where 0 is absent, so that it never depends on the folder."""
    if len(found) > MAX_UNDECLARED_VALUES:
        message = f"not declared, while the masks hold {len(found)} values between them"
        raise LabelError(declared.path, message, "Declare `classes` with their values.")
    if found and 0 not in found and 0 not in declared.ignore:
        fix = f"If one of them is, declare `classes` with `{declared.background}: ITS_VALUE`."
        message = "no mask holds 0, so every value is a class and none the background"
        problems.append(Problem(declared.path, message, fix))
    if found == [0, 1, 255]:
        fix = "Save all masks alike, or declare `ignore: 255` if it marks unlabelled pixels."
        problems.append(Problem(declared.path, "1 and 255 are read as two classes", fix))
    background = 1 if 0 in declared.ignore else 0  # ilastik has 0 for unlabelled, and counts on
    classes = {value_name(value): value for value in found if value != background}
    return {declared.background: background, **classes}


def _refuse_unless_flat(path: Path, mask: StoredMask) -> None:
    """Name the cause when a mask's values cannot each be a class."""
    count = len(mask.stored)
    is_jpeg = mask.is_jpeg
    if count <= (2 if is_jpeg else 4):
        return
    is_numbered = set(mask.stored) <= set(range(count + MAX_UNDECLARED_VALUES))
    if count <= MAX_UNDECLARED_VALUES and not is_jpeg and (is_numbered or _rim_values(mask) < 3):
        return

    areas = Counter(dict(zip(mask.shown, mask.areas(), strict=True)))
    common = [value for value, _ in areas.most_common(MAX_UNDECLARED_VALUES)]
    paints = [value for value in common if np.ptp(as_rgb(value)) > 127][:4]
    flat = {value for value in common if areas[value] > 0.02 * areas.total()}
    unpainted = [area for value, area in areas.items() if value not in paints]
    if paints and max(unpainted, default=0) < 0.2 * sum(unpainted):
        cause = "colours seem painted over the micrograph"
        example = {f"name{number}": value for number, value in enumerate(paints, 1)}
        fix = f"Declare in labels.yaml `painted: true` and `classes: {_as_yaml(example)}`."
    elif is_numbered and not is_jpeg and 255 not in mask.stored:
        cause = "each object seems to have a number of its own"
        fix = "Declare in labels.yaml `marks: objects`."
    else:
        cause = "JPEG compression" if is_jpeg else "anti-aliasing, resizing or JPEG compression"
        cause += " has blended the classes"
        levels = sorted(flat - {0}, key=value_order) or [255]
        example = {f"name{number}": value for number, value in enumerate(levels[-4:], 1)}
        fix = (
            "Save masks as PNG without smoothing, or declare in labels.yaml `nearest: true` and"
            f" the true values, like `classes: {_as_yaml(example)}`."
        )
    raise LabelError(path, f"holds {count} values, so {cause}", fix)


def _rim_values(mask: StoredMask) -> int:
    """How many values fill no 3 x 3 square, as those along a smoothed edge do not."""
    return int(np.count_nonzero(~mask.fills_squares()))


def _as_yaml(values: dict[str, Value]) -> str:
    return "{" + ", ".join(f"{name}: {value!r}" for name, value in values.items()) + "}"


def mask_indices(settled: Declaration) -> dict[str, int]:
    """The mask index of every name that `MaskLabels` may use."""
    indices = {name: index for index, name in enumerate(settled.classes, 1)}
    return indices | {settled.background: 0, BACKGROUND: 0, IGNORE: IGNORED}

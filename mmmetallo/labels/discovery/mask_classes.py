"""Finding which stored value is which class, from the masks of a set and its declaration."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.mask_background import find_background, inverted_masks
from mmmetallo.labels.discovery.mask_marks import settle_objects
from mmmetallo.labels.discovery.mask_survey import MAX_UNDECLARED_VALUES, Survey, as_yaml
from mmmetallo.labels.formats.legends import Legend, legends_of
from mmmetallo.labels.formats.mask_file import Value, value_name, value_order
from mmmetallo.labels.formats.mask_twins import ID_FOLDER, ids_beside
from mmmetallo.labels.masks import MaskCoding, TwinCoding
from mmmetallo.labels.names import BACKGROUND, IGNORE, class_key
from mmmetallo.labels.problems import LabelError, Problem, noting

_ALWAYS_READ = 50  # masks; the rest wait until they are used, if they cannot change the classes


def settle_mask_classes(
    masks: list[tuple[Path, int]], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, MaskCoding]:
    """The declaration with its classes named and `marks` settled, and the coding that follows."""
    survey = Survey()
    survey.read(masks[:_ALWAYS_READ], declared, problems)
    ids = ids_beside(masks[0][0]) if masks and declared.marks != "classes" else None
    legends = legends_of(masks[0][0]) if masks and not declared.values else []
    could_be_objects = not ids and (declared.marks or not legends)
    if could_be_objects and (objects := settle_objects(survey.richest(), declared, problems)):
        return objects
    for mask in masks[_ALWAYS_READ:]:
        if _is_settled(survey, declared):
            break
        survey.read([mask], declared, problems)
    problems += survey.refusals
    declared, coding = _settle_classes(survey, legends, declared, problems)
    if ids and ID_FOLDER in ids.parts:  # VOC has id images even for regions
        declared = replace(declared, marks="objects")
    return declared, TwinCoding(**vars(coding)) if ids else coding


def _settle_classes(
    survey: Survey, legends: list[Legend], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, MaskCoding]:
    legend = next((own for own in legends if (survey.shown | survey.stored) & own.keys() - {0}), {})
    by_colour = survey.counts_colours({*declared.values.values(), *declared.ignore, *legend})
    areas = Counter(survey.shown_areas if by_colour else survey.stored_areas)
    for value in declared.ignore:
        del areas[value]
    same_as = {}
    if not declared.values:
        same_as = _merge_near_colours(areas, survey, legend, declared, problems)
        if legend:
            values = _from_legend(areas, legend, declared)
        else:
            values = _undeclared(areas, survey, by_colour, declared, problems)
        classes = tuple(name for name in values if name != declared.background)
        declared = replace(declared, classes=classes, values=values)

    names = {value: name for name, value in declared.values.items()}
    names |= {value: names[kept] for value, kept in same_as.items()}
    names |= dict.fromkeys(declared.ignore, IGNORE)
    coding = MaskCoding(names, by_colour, declared.painted, declared.nearest)
    for path, (stored, shown) in survey.files.items():
        with noting(problems, path):
            coding.decode(path, shown if by_colour else stored)
    unnamed = sorted(value for value in areas if isinstance(value, str) and value not in names)
    if declared.painted and 0 < len(unnamed) <= MAX_UNDECLARED_VALUES:
        message = f"undeclared colours count as {declared.background}: {', '.join(unnamed)}"
        problems.append(Problem(declared.path, message, "If they are classes, declare them."))
    return declared, coding


def _merge_near_colours(
    areas: Counter[Value],
    survey: Survey,
    legend: Legend,
    declared: Declaration,
    problems: list[Problem],
) -> dict[Value, Value]:
    """Add each colour's area to a commoner one that looks the same, and tell to which."""
    if len(areas) > 8 * MAX_UNDECLARED_VALUES:
        return {}
    same_as: dict[Value, Value] = {}
    kept: list[Value] = []
    for value in sorted(areas, key=lambda own: (own in legend, areas[own], str(own)), reverse=True):
        near = [own for own in kept if survey.are_one_colour(own, value)]
        if not near or value in legend:
            kept.append(value)
            continue
        same_as[value] = near[0]
        areas[near[0]] += areas.pop(value)
    if same_as:
        message = ", ".join(f"{value} is read as {own}" for value, own in same_as.items())
        problems.append(Problem(declared.path, message, "If they differ, declare `classes`."))
    return same_as


def _from_legend(areas: Counter[Value], legend: Legend, declared: Declaration) -> dict[str, Value]:
    """The legend's names for the values that occur, in the order of any declared list."""
    grounds = class_key(BACKGROUND), class_key(declared.background)
    background = next((value for value in legend if class_key(legend[value]) in grounds), 0)
    found = sorted(areas.keys() - {background}, key=value_order)
    values = {legend.get(value, value_name(value)): value for value in found}
    if len(values) < len(found):
        message = "the masks' legend gives two values one name"
        raise LabelError(declared.path, message, "Declare `classes` with their values.")
    if not declared.classes:
        return {declared.background: background, **values}
    by_key = {class_key(name): value for value, name in legend.items()}
    if not all(class_key(name) in by_key for name in declared.classes):
        return _listed([background, *found], declared)
    listed = {name: by_key[class_key(name)] for name in declared.classes}
    return {declared.background: background, **listed}


def _undeclared(
    areas: Counter[Value],
    survey: Survey,
    by_colour: bool,
    declared: Declaration,
    problems: list[Problem],
) -> dict[str, Value]:
    found = sorted(areas, key=value_order)
    if not declared.classes:
        background = find_background(areas, survey.richest(), by_colour, declared, problems)
        problems += inverted_masks(survey, areas, background, by_colour)
        return _named(found, background, declared, problems)
    are_our_own = declared.marks and found == list(range(len(found)))
    if len(found) == len(declared.classes) + 1 and not are_our_own:
        find_background(areas, survey.richest(), by_colour, declared, [])  # raises if in doubt
    return _listed(found, declared)


def _is_settled(survey: Survey, declared: Declaration) -> bool:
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
        f"Give each its value, like `classes: {as_yaml({names[-1]: found[-1]})}`, and list"
        " any value that is no class under `ignore`.",
    )


def _named(
    found: list[Value], background: Value, declared: Declaration, problems: list[Problem]
) -> dict[str, Value]:
    if len(found) > MAX_UNDECLARED_VALUES:
        message = f"not declared, while the masks hold {len(found)} values between them"
        raise LabelError(declared.path, message, "Declare `classes` with their values.")
    if found and background == 0 and 0 not in found:
        fix = f"If one of them is, declare `classes` with `{declared.background}: ITS_VALUE`."
        message = "no mask holds 0, so every value is a class and none the background"
        problems.append(Problem(declared.path, message, fix))
    if found == [0, 1, 255]:
        fix = "Save all masks alike, or declare `ignore: 255` if it marks unlabelled pixels."
        problems.append(Problem(declared.path, "1 and 255 are read as two classes", fix))
    classes = {value_name(value): value for value in found if value != background}
    return {declared.background: background, **classes}


def mask_indices(settled: Declaration) -> dict[str, int]:
    """The mask index of every name that `MaskLabels` may use."""
    indices = {name: index for index, name in enumerate(settled.classes, 1)}
    return indices | {settled.background: 0, BACKGROUND: 0, IGNORE: IGNORED}

"""What a run has to say besides its figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from mmmetallo.analysis.corrections import MAX_LABELME_OBJECTS

SPREADSHEET_ROWS = 1_048_575
HEAVY_SHARE = 0.35  # of the weight in a mean


def warnings(summary: dict[str, Any]) -> Iterator[str]:
    """What changes how the figures should be read."""
    fields, settings = summary["fields"], summary["settings"]
    unscaled = [facts["image"] for facts in fields if not facts["pixel_size_um"]]
    if unscaled and len(unscaled) == len(fields):
        asked = settings["grain_size"] or settings["nodularity"]
        lacking = ", and there is no grain size number or nodularity" if asked else ""
        yield f"No scale is known: sizes are in pixels{lacking}."
    elif unscaled:
        yield (
            f"No scale is known for {some(unscaled)}. Such fields count in fractions and"
            " shapes, but in no figure given in micrometres."
        )
    if overruled := [facts["image"] for facts in fields if facts["scale_overrules_file"]]:
        yield f"The given pixel size overrules another in the metadata of {some(overruled)}."
    if undescribed := _undescribed(summary["specimens"]):
        yield f"The spreadsheet of specimens has no row for {some(undescribed)}."
    chosen = summary["method"].get("particles", "auto")
    found = [facts for facts in fields if facts["state"] == "found"]
    if chosen != "auto" and found and not any(facts["polarity"] for facts in found):
        yield f"Choosing {chosen} particles had no effect: the model took the images as they are."
    specimens = defaultdict(list)
    for facts in (facts for facts in fields if facts["in_means"]):
        specimens[facts["specimen"]].append(facts)
    for specimen, own in specimens.items():
        yield from _mixtures(specimen, own)
    yield from _about_grains([each for each in summary["results"] if "duplex" in each])
    yield from _refusals(summary)
    heavy = [
        f"{result['specimen']} ({result['class']}, {result['heaviest_share']:.0%})"
        for result in summary["results"]
        if (result["heaviest_share"] or 0) > HEAVY_SHARE
        and not result.keys() & {"layer_missing", "pearlite_share"}  # which are not about sizes
    ]
    if heavy:
        yield (
            f"One object alone carries much of the weight in the sizes or shapes of {some(heavy)}."
            " Measure more fields, or at a lower magnification."
        )


def notes(summary: dict[str, Any], field_rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    """What concerns the files, and not the report's reader."""
    objects: Counter[str] = Counter()
    for row in field_rows:
        objects[row["image"]] += row["count"] + row["below_min_size"]
    crowded = [image for image, count in objects.items() if count > MAX_LABELME_OBJECTS]
    settings, fields = summary["settings"], summary["fields"]
    names = {n for f in fields for n in (f["specimen"], f["image"], f["image"].rpartition("#")[0])}
    if unused := [name for name in settings["pixel_sizes"] if name not in names]:
        yield f"`pixel_sizes` names {some(unused)}, but no specimen or field here is called so."
    if crowded and summary["method"]["model"]:
        yield f"Too many objects for a LabelMe file in {some(crowded)}."
    if objects.total() > SPREADSHEET_ROWS:
        yield (
            "There are more particles than a spreadsheet has rows, so results.xlsx lists none."
            " Read particles.csv with a script."
        )


def object_count(field_rows: Sequence[dict[str, Any]]) -> int:
    return sum(row["count"] + row["below_min_size"] for row in field_rows)


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _refusals(summary: dict[str, Any]) -> Iterator[str]:
    kinds = {"not_graphite": ("is not graphite", "nodularity")}
    kinds["not_a_layer"] = ("cannot be measured as a layer", "thickness")
    for key, (finding, figure) in kinds.items():
        if refused := [result for result in summary["results"] if result.get(key)]:
            yield (
                f"In fields of {some([result['specimen'] for result in refused])}, the class"
                f" {refused[0]['class']} {finding}: {refused[0][key]}. Those fields give no"
                f" {figure}."
            )
    for name in summary["method"]["classes"]:
        shown = {result["specimen"] for result in summary["results"] if result["class"] == name}
        measured = dict.fromkeys(facts["specimen"] for facts in summary["fields"])
        if unetched := [specimen for specimen in measured if specimen not in shown]:
            yield f"No {name} is given for {some(unetched)}, which looks unetched."


def _undescribed(specimens: Sequence[dict[str, Any]]) -> list[str]:
    names = [each["specimen"] for each in specimens if not each["about"]]
    return names if len(names) < len(specimens) else []


def _about_grains(results: Sequence[dict[str, Any]]) -> Iterator[str]:
    if unparted := [result["specimen"] for result in results if result["unparted_fields"]]:
        yield (
            f"In fields of {some(unparted)} the grains are not parted: one holds most of the area,"
            " or the two grain size numbers differ by more than 1. Those fields give no G."
        )
    if duplex := [result["specimen"] for result in results if result["duplex"]]:
        yield (
            f"The structure of {some(duplex)} is duplex: coarse and fine grains both hold a good"
            " part of the area. One G describes it poorly, so see the size distribution."
        )


def _mixtures(specimen: str, fields: Sequence[dict[str, Any]]) -> Iterator[str]:
    if {"bright", "dark"} <= {facts["polarity"] for facts in fields}:
        yield (
            f"In {specimen}, particles were taken as bright in some fields and as dark in"
            " others, so they may not be one phase."
        )
    sizes = [facts["pixel_size_um"] for facts in fields if facts["pixel_size_um"]]
    if sizes and max(sizes) > 1.05 * min(sizes):
        yield (
            f"The fields of {specimen} differ in magnification. Each counts equally in the"
            " means, and finer pixels show smaller particles."
        )

"""The report: one HTML page that needs no other file and no network."""

import base64
import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mmmetallo.analysis.heading import Heading
from mmmetallo.analysis.report import figures, plots
from mmmetallo.analysis.report.figures import Row
from mmmetallo.analysis.report.pictures import Pictures, fit_pictures, scale_bar
from mmmetallo.analysis.settings import SPHEROIDISED_ASPECT
from mmmetallo.analysis.sources import has_weights
from mmmetallo.imaging.draw import class_colours
from mmmetallo.measure.confidence import AIMED_ACCURACY
from mmmetallo.measure.particles import MIN_AREA_PX
from mmmetallo.measure.tally import Tally
from mmmetallo.sampling import evenly
from mmmetallo.tasks import TASKS, Result

MAX_PICTURES = 200
PICTURE_BYTES = 8_000_000  # in all: the page stays small enough to mail
SIDE_BY_SIDE = 4  # specimens in one plot or table; report.css has a line style for each
_HELPERS = (
    figures.density_key,
    figures.difference_text,
    figures.figure,
    figures.has_too_few_fields,
    figures.is_withheld,
    figures.judged,
    figures.left_out_share,
    figures.limit_text,
    figures.matrix_results,
    figures.plural,
    figures.why_withheld,
)

Tallies = Mapping[tuple[str, str], Sequence[Tally]]  # by specimen and class


def write_page(
    path: Path,
    summary: dict[str, Any],
    field_rows: Sequence[Row],
    tallies: Tallies,
    pictures_of: Callable[[str], Pictures],
    heading: Heading,
    logo: str | None,
) -> None:
    fields, names = summary["fields"], summary["method"]["classes"]
    task = TASKS[summary["method"]["task"]]
    colours = [f"#{bytes(colour).hex()}" for colour in class_colours(len(names))]
    classes = [
        _class_section(task, name, colour, results, field_rows, tallies)
        for name, colour in zip(names, colours, strict=True)
        if (results := [result for result in summary["results"] if result["class"] == name])
    ]
    specimens = [each["specimen"] for each in summary["specimens"]]
    measured = {field["specimen"] for field in fields}
    shown = _choose_pictures(fields)
    environment = Environment(
        loader=PackageLoader("mmmetallo.analysis.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {helper.__name__: helper for helper in _HELPERS}
    environment.filters["css_text"] = _css_text
    environment.globals |= {
        "task": task,
        "headline_keys": partial(figures.headline_keys, share=task.share),
        "table_keys": partial(figures.table_keys, share=task.share),
        "quantities": figures.QUANTITIES,
        "aim": AIMED_ACCURACY,
    }
    page = environment.get_template("report.html").generate(
        summary,
        logo=logo,
        paper=heading.paper,
        date=datetime.date.today().isoformat(),
        classes=classes,
        doubted=figures.unfamiliar_left_out(fields),
        partial_shares=list(filter(None, map(figures.left_out_share, fields))),
        by_volume=any(f"d50_volume_{each['unit']}" in each for each in summary["results"]),
        min_area=MIN_AREA_PX,
        names=specimens,
        unmeasured=[name for name in specimens if name not in measured],
        about_titles=list({title: 0 for each in summary["specimens"] for title in each["about"]}),
        signatures=_signatures(heading, summary),
        has_spheroids=any("spheroidised_by_area" in each for each in summary["results"]),
        spheroidised_aspect=summary["settings"]["spheroidised_aspect"] or SPHEROIDISED_ASPECT,
        has_weights=has_weights(summary["method"]["model"]),
        picture_numbers={field["image"]: number for number, field in enumerate(shown, 1)},
        scales=_scales(fields),
        polarities=Counter(field["polarity"] for field in fields if field["polarity"]),
        shown=len(shown),
        gallery=_gallery(shown, pictures_of),
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(page)


def _class_section(
    task: type[Result],
    name: str,
    colour: str,
    results: Sequence[Row],
    field_rows: Sequence[Row],
    tallies: Tallies,
) -> dict[str, Any]:
    rows = [row for row in field_rows if row["class"] == name]
    groups, are_grains = [], "duplex" in results[0]
    for unit in ("um", "px"):
        alike = [result for result in results if result["unit"] == unit and result["fields"]]
        parts = math.ceil(len(alike) / SIDE_BY_SIDE)
        for part in range(parts):
            group = alike[len(alike) * part // parts : len(alike) * (part + 1) // parts]
            fields = [tallies[result["specimen"], name] for result in group]
            shapes = plots.aspect_histogram if are_grains else plots.roundness_histogram
            groups.append(
                {
                    "results": group,
                    "profiles": plots.profiles(fields) if "layer_missing" in group[0] else None,
                    "sizes": plots.size_histogram(fields),
                    "shapes": shapes(fields) if task.has_outlines else None,
                }
            )
    return {
        "name": name,
        "colour": colour,
        "are_grains": are_grains,
        "results": results,
        "rows": rows,
        "axis": _axis(figures.headline_keys(results[0], task.share)[0], results, rows),
        "groups": groups,
    }


def _axis(key: str, results: Sequence[Row], rows: Sequence[Row]) -> dict[str, Any] | None:
    """For a strip of the fields' values, if the figure is one that starts at 0."""
    _, unit, factor, *_ = figures.QUANTITIES[key]
    values: dict[str, list[float]] = {result["specimen"]: [] for result in results}
    for row in (row for row in rows if row["in_means"] and row.get(key) is not None):
        values[row["specimen"]].append(factor * row[key])
    if not unit or not any(values.values()):
        return None
    reach = factor * max((r.get(key) or 0) + (r.get(f"{key}_ci95") or 0) for r in results)
    highest = max(max(own, default=0) for own in values.values())
    top, ticks = plots.linear_axis(max(highest, min(reach, 2 * highest, 100)))
    return {"key": key, "top": top, "ticks": ticks, "values": values}


def _signatures(heading: Heading, summary: dict[str, Any]) -> Sequence[str]:
    if heading.signatures is not None:
        return heading.signatures
    return ("Tested by", "Approved by") if heading.facts or summary["verdicts"] else ()


def _css_text(text: str) -> str:
    """Every character escaped, so that no name can end the string or the style sheet."""
    return "".join(f"\\{ord(character):06x}" for character in text)


def _scales(fields: Sequence[Row]) -> list[dict[str, Any]]:
    """For each origin of a scale, its number of fields and its range."""
    by_origin = defaultdict(list)
    for field in fields:
        if field["pixel_size_um"]:
            by_origin[field["scale_origin"]].append(field["pixel_size_um"])
    return [
        {
            "origin": origin,
            "fields": len(sizes),
            "size": " to ".join(dict.fromkeys(f"{end(sizes):.4g}" for end in (min, max))),
        }
        for origin, sizes in by_origin.items()
    ]


def _choose_pictures(fields: Sequence[Row]) -> list[Row]:
    """All fields if they fit; else left-out and corrected ones for up to half, and a spread."""
    notable = [i for i, f in enumerate(fields) if not f["in_means"] or f["state"] == "corrected"]
    chosen = evenly(notable, MAX_PICTURES // 2)
    others = sorted(set(range(len(fields))) - set(chosen))
    return [fields[index] for index in sorted(chosen + evenly(others, MAX_PICTURES - len(chosen)))]


def _gallery(shown: Sequence[Row], pictures_of: Callable[[str], Pictures]) -> Iterator[Row]:
    for field in shown:
        pictures = fit_pictures(pictures_of(field["image"]), PICTURE_BYTES // len(shown))
        original, overlay = (base64.b64encode(picture).decode() for picture in pictures)
        bar = scale_bar(field["width_px"], field["pixel_size_um"])
        yield {**field, "original_data": original, "overlay_data": overlay, "bar": bar}

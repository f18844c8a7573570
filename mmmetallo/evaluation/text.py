"""Scores as the terminal shows them."""

from collections.abc import Iterator
from typing import Any

from mmmetallo.tasks import TASKS

_COLUMNS = {"true": ".4g", "predicted": ".4g", "bias": "+.1%", "error": ".1%"}


def score_lines(scores: dict[str, Any]) -> Iterator[str]:
    # Release 0.1.0 stored no task, and had these two.
    task = TASKS[scores.get("task") or ("detection" if "mAP" in scores else "segmentation")]
    yield f"On {len(scores['scored_images'])} image(s): {_listed(scores, task.headline_scores)}"
    for name, own in scores["classes"].items():
        yield f"\n{name}: {_listed(own, task.class_scores)}"
        if "lab_units" in own:
            yield _row("mean a field", "labelled", "predicted", "bias", "error")
        for figure, values in own.get("lab_units", {}).items():
            unit = f", {scores['length_unit']}" if figure.startswith("D50") else ""
            cells = (_number(values[key], style) for key, style in _COLUMNS.items())
            yield _row(figure.replace("_", " ") + unit, *cells)
    notes = [f"Note: {note}" for note in scores["notes"]]
    if problems := scores["label_problems"]:
        notes.append(f"Note: `mmmetallo check` lists {len(problems)} problem(s) with the labels.")
    if notes:
        yield from ("", *notes)


def _listed(scores: dict[str, Any], keys: tuple[str, ...]) -> str:
    return ", ".join(f"{key} {_number(scores[key], '.3f')}" for key in keys)


def _number(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)


def _row(label: str, *cells: str) -> str:
    return f"  {label:<14}" + "".join(f"{cell:>11}" for cell in cells)

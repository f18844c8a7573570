"""Scores as the terminal shows them."""

from typing import Any

HEADLINES = ("mIoU", "accuracy", "mAP", "AP50", "AP75")
BY_CLASS = ("IoU", "Dice", "AP50", "precision", "recall", "F1")


def describe(scores: dict[str, Any]) -> str:
    lines = [f"On {len(scores['scored_images'])} image(s): {_listed(scores, HEADLINES)}"]
    for name, own in scores["classes"].items():
        lines.append(f"\n{name}: {_listed(own, BY_CLASS)}")
        if "lab_units" in own:
            lines.append(_row("mean a field", "labelled", "predicted", "bias", "error"))
        for figure, values in own.get("lab_units", {}).items():
            label = f"D50, {scores['length_unit']}" if figure == "D50" else figure.replace("_", " ")
            formats = {"true": ".4g", "predicted": ".4g", "bias": "+.1%", "error": ".1%"}
            lines.append(_row(label, *(_number(values[key], formats[key]) for key in formats)))
    notes = [f"Note: {note}" for note in scores["notes"]]
    if problems := scores["label_problems"]:
        notes.append(f"Note: `mmmetallo check` lists {len(problems)} problem(s) with the labels.")
    return "\n".join([*lines, "", *notes]).rstrip()


def _listed(scores: dict[str, Any], keys: tuple[str, ...]) -> str:
    return ", ".join(f"{key} {_number(scores[key], '.3f')}" for key in keys if key in scores)


def _number(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)


def _row(label: str, *cells: str) -> str:
    return f"  {label:<14}" + "".join(f"{cell:>11}" for cell in cells)

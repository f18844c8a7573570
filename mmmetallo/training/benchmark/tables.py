"""table.md, table.csv and pooled.csv, from all the runs in a benchmark's folder."""

import re
from pathlib import Path
from typing import Any

from mmmetallo.analysis.report.tables import write_rows
from mmmetallo.files import atomic_path, write_text
from mmmetallo.training.benchmark.hardware import hardware
from mmmetallo.training.benchmark.plot import write_plot
from mmmetallo.training.benchmark.rows import Figure, Row, model_rows, pooled_rows
from mmmetallo.training.benchmark.store import Trial

# An underscore within a word is plain text already.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def write_tables(out: Path, trials: list[Trial], seconds: dict[str, float]) -> None:
    """`seconds` is each model's time for an image. Without any there is no plot."""
    rows, pooled = model_rows(trials, seconds), pooled_rows(trials)
    results = [trial.read("result") for trial in trials if trial.has("result")]
    parts = [_markdown(rows), "Mean ± standard deviation over a model's runs."]
    if pooled:
        parts += ["The images of all folds, pooled for each seed:", _markdown(pooled)]
    if any(result["threshold_on_test"] for result in results):
        parts.append(
            "The score threshold was chosen on images that are test images too, "
            "which flatters precision, recall and F1."
        )
    if results:
        parts.append(f"Trained on: {_text(_machines(trials))}.")
    if seconds:
        parts.append(f"Timed on: {_text(hardware())}.")
    for trial in trials:
        if trial.has("failure"):
            parts.append(_text(f"Failed: {trial}. {trial.read('failure')['error']}"))
    write_text(out / "table.md", "\n\n".join(parts) + "\n")

    timed_on = hardware() if seconds else None
    for row in rows:
        own = [trial for trial in trials if trial.name == row["Model"]]
        row |= {"Trained on": _machines(own), "Timed on": timed_on}
    _write_csv(out / "table.csv", rows)
    timed = [row for row in rows if row["Model"] in seconds]
    for name, write, shown in (("pooled.csv", _write_csv, pooled), ("plot.png", write_plot, timed)):
        if shown:
            write(out / name, shown)
        else:
            (out / name).unlink(missing_ok=True)  # an earlier one would disagree with the table


def _machines(trials: list[Trial]) -> str:
    return "; ".join(
        sorted({trial.read("result")["hardware"] for trial in trials if trial.has("result")})
    )


def _markdown(rows: list[Row]) -> str:
    titles = list(dict.fromkeys(title for row in rows for title in row))
    lines = [list(map(_text, titles)), ["---"] + ["--:"] * (len(titles) - 1)]
    lines += [[_cell(row.get(title, "")) for title in titles] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> str:
    if not isinstance(value, Figure):
        return _text(str(value))
    numbers = [number for number in (value.mean, value.deviation) if number is not None]
    return " ± ".join(f"{number:.{value.decimals}f}" for number in numbers)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _write_csv(path: Path, rows: list[Row]) -> None:
    flat: list[dict[str, Any]] = [{} for _ in rows]
    for row, cells in zip(rows, flat, strict=True):
        for title, value in row.items():
            is_figure = isinstance(value, Figure)
            cells |= (
                {title: value.mean, f"{title} sd": value.deviation} if is_figure else {title: value}
            )
    with atomic_path(path) as partial:
        write_rows(partial, flat)

"""The headline figures as plain text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from mmmetallo.analysis.report.figures import (
    UNKNOWN,
    Row,
    figure,
    headline_keys,
    is_withheld,
    plural,
)
from mmmetallo.tasks import TASKS

_IN_ASCII = str.maketrans({"±": "+/-", "µ": "u"})  # for consoles and logs in any encoding


def result_lines(summary: dict[str, Any]) -> Iterator[str]:
    for failure in summary["failed"]:
        yield f"FAILED: {failure['image']}: {failure['reason']}"
    for text in (*summary["warnings"], *summary["notes"]):
        yield f"Note: {text}"
    fields = summary["fields"]
    for polarity, count in Counter(field["polarity"] for field in fields).items():
        if polarity:
            yield f"Particles were taken as {polarity} in {plural(count, 'field')}."
    if doubted := [field for field in fields if field["unfamiliar"]]:
        yield (
            f"WARNING: the model finds {len(doubted)} of {plural(len(fields), 'field')} unfamiliar."
            f" Check the overlays. {doubted[0]['image']}: {doubted[0]['unfamiliar']}"
        )
    for result in summary["results"]:
        yield f"{result['specimen']}, {result['class']}, {plural(result['fields'], 'field')}:"
        yield f"  {_headline(result, TASKS[summary['method']['task']].share)}"


def _headline(result: Row, share: str) -> str:
    if is_withheld(result):
        return "no reliable figures, as the images are unfamiliar to the model"
    figures = [figure(result, key) for key in headline_keys(result, share)]
    text = "; ".join(f"{one.label} {one}" for one in figures if one.value != UNKNOWN)
    return text.translate(_IN_ASCII) + (" (provisional)" if result["unfamiliar_fields"] else "")

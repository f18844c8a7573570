"""The headline figures as plain text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from mmmetallo.analysis.remarks import some
from mmmetallo.analysis.report.figures import (
    QUANTITIES,
    UNKNOWN,
    Row,
    difference_text,
    figure,
    has_too_few_fields,
    headline_keys,
    is_withheld,
    judged,
    left_out_share,
    limit_text,
    matrix_results,
    plural,
    unfamiliar_left_out,
    why_withheld,
)
from mmmetallo.ready import DEFAULT
from mmmetallo.tasks import TASKS

_IN_ASCII = str.maketrans({"±": "+/-", "µ": "u", "²": "2"})  # for consoles and logs in any encoding


def failure_lines(summary: dict[str, Any]) -> Iterator[str]:
    for failure in summary["failed"]:
        yield f"FAILED: {failure['image']}: {failure['reason']}"


def result_lines(summary: dict[str, Any]) -> Iterator[str]:
    for text in (*summary["warnings"], *summary["notes"], *_options_to_try(summary)):
        yield f"Note: {text}"
    fields = summary["fields"]
    for polarity, count in Counter(field["polarity"] for field in fields).items():
        if polarity:
            yield f"Particles were taken as {polarity} in {plural(count, 'field')}."
    if partly := [field["image"] for field in fields if left_out_share(field)]:
        yield f"Only the specimen is measured in {some(partly)}. The overlays hatch the rest."
    for state in ("corrected", "accepted", "excluded"):
        if summary[state]:
            yield f"{state.capitalize()} by a person: {some(summary[state])}."
    if doubted := unfamiliar_left_out(fields):
        yield (
            f"WARNING: the model finds {len(doubted)} of {plural(len(fields), 'field')} unfamiliar,"
            f" so the means leave out {some([field['image'] for field in doubted])}."
            f" {doubted[0]['image']}: {doubted[0]['unfamiliar']}"
        )
        yield "Check the overlays. `mmmetallo review --accept` puts back those that are right."
    for result in summary["results"]:
        yield f"{result['specimen']}, {result['class']}, {plural(result['fields'], 'field')}:"
        yield f"  {_headline(result, TASKS[summary['method']['task']].share)}"
    for result in matrix_results(summary["results"]):
        share = f"Area fraction {figure(result, 'matrix_fraction')}".translate(_IN_ASCII)
        yield f"{result['specimen']}, {summary['method']['background']} (the matrix):"
        yield f"  {share}"
    for each in summary["differences"]:
        yield difference_text(each).translate(_IN_ASCII)
    for each in summary["verdicts"]:
        yield f"{each['verdict'].upper()}: {each['specimen']}"
        for check in (check for check in each["checks"] if check["verdict"] != "pass"):
            label = QUANTITIES[check["figure"]].label
            text = f"  {label} ({check['class']}) must be {limit_text(check)}: "
            yield (text + (check["reason"] or f"it is {judged(check)}")).translate(_IN_ASCII)


def _options_to_try(summary: dict[str, Any]) -> Iterator[str]:
    """These stay out of the report, whose reader has no command line."""
    if not all(facts["pixel_size_um"] for facts in summary["fields"]):
        yield "Give a scale with --pixel-size: a length, or a table with a row for each image."
    if {"bright", "dark"} <= {facts["polarity"] for facts in summary["fields"]}:
        yield "To take all particles as bright or all as dark, give --particles."
    if summary["method"]["model"] == DEFAULT and unfamiliar_left_out(summary["fields"]):
        yield (
            "This model is for spheroidised carbides. For other structures, try --model grains,"
            " cast-iron or particles, or teach a model with `mmmetallo open`."
        )
    if any(result.get("not_graphite") for result in summary["results"]):
        yield "To tell graphite from pearlite and grain boundaries, try --model cast-iron."


def _headline(result: Row, share: str) -> str:
    if is_withheld(result):
        return f"no reliable figures, as {why_withheld(result)}"
    parts = [
        f"{one.label} {one}" + (" (too few fields)" if has_too_few_fields(result, key) else "")
        for key in headline_keys(result, share)
        if (one := figure(result, key)).value != UNKNOWN
    ]
    text = "; ".join(parts)
    return text.translate(_IN_ASCII) + (" (provisional)" if result["unfamiliar_fields"] else "")

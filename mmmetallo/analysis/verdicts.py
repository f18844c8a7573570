"""Whether a specimen keeps the limits of a specification."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mmmetallo.analysis.report.figures import QUANTITIES, Row, is_withheld, why_withheld
from mmmetallo.errors import InputError
from mmmetallo.imaging import parse_length
from mmmetallo.labels.names import suggestion
from mmmetallo.measure.confidence import confidence_interval

DECISION_RULES = ("interval", "value")
_ROUNDING = 1e-9  # a figure that is on its limit keeps it


class Limit(NamedTuple):
    """In the units of specimens.csv."""

    name: str  # of the class
    figure: str
    least: float | None
    most: float | None


def read_limits(limits: Mapping[str, Mapping[str, Mapping[str, Any]]]) -> list[Limit]:
    """From the entries of a method: by class, by figure, `min` and `max`."""
    found = []
    for name, figures in limits.items():
        for figure, ends in figures.items():
            if figure not in QUANTITIES:
                raise InputError(
                    f"`limits`: there is no figure {figure!r}. {suggestion(figure, QUANTITIES)}"
                    "Name a column of specimens.csv."
                )
            if not ends or not set(ends) <= {"min", "max"}:
                raise InputError(f"`limits`: give {figure} of {name} a `min`, a `max` or both.")
            least, most = (_end(figure, ends[e]) if e in ends else None for e in ("min", "max"))
            if least is not None and most is not None and least > most:
                raise InputError(f"`limits`: the min of {figure} is above its max. Swap them.")
            found.append(Limit(name, figure, least, most))
    return found


def judge(
    limits: Sequence[Limit], rule: str, results: Sequence[Row], fields: Sequence[Row], failed: int
) -> dict[str, Any]:
    """One specimen, from its rows of specimens.csv and fields.csv and its failed files."""
    checks = []
    for limit in limits:
        result = next((each for each in results if each["class"] == limit.name), {})
        own = [row for row in fields if row["class"] == limit.name and row["in_means"]]
        value = result.get(limit.figure) if result and not is_withheld(result) else None
        low = high = value
        if value is not None and rule == "interval" and QUANTITIES[limit.figure].is_estimate:
            low, high = _interval(result, own, limit.figure)
        reason = _why_not_judged(result, value, low, failed)
        verdict = "undecided" if reason else _compare(low, high, limit)
        if verdict == "undecided":
            reason = reason or "its interval spans the limit"
        checks.append(
            {"class": limit.name, "figure": limit.figure, "min": limit.least, "max": limit.most}
            | {"value": value, "low": low, "high": high, "verdict": verdict, "reason": reason}
        )
    verdicts = {check["verdict"] for check in checks}
    return {"verdict": min(verdicts, key=("fail", "undecided", "pass").index), "checks": checks}


def _end(figure: str, entry: Any) -> float:
    """A share needs its % sign: 0.5 could be a half, or half a percent."""
    quantity, text = QUANTITIES[figure], str(entry).strip()
    if quantity.unit == "µm" and text[-1:].isalpha():
        return parse_length(text)
    try:
        number = float(text.removesuffix("%") if quantity.unit.startswith("%") else text)
    except ValueError:
        number = math.nan
    is_share = quantity.unit == "%"
    if not math.isfinite(number) or (is_share and not (text.endswith("%") and 0 <= number <= 100)):
        form = "a percentage with its sign, like 80 %" if is_share else "a number, like 7.5"
        raise InputError(f"`limits`: {figure} cannot be {entry}. Write {form}.")
    return number / quantity.factor


def _interval(result: Row, fields: Sequence[Row], figure: str) -> tuple[Any, Any]:
    """A figure that has no interval of its own gets that of the fields' values."""
    if f"{figure}_low" in result:
        return result[f"{figure}_low"], result[f"{figure}_high"]
    values = [row[figure] for row in fields if row.get(figure) is not None]
    scatter = confidence_interval(values).half_width if len(values) > 1 else None
    half_width = result.get(f"{figure}_ci95", scatter)
    if half_width is None:
        return None, None
    unit = QUANTITIES[figure].unit  # nothing that has a unit is negative, and no share exceeds 1
    least, most = 0 if unit else -math.inf, 1 if unit == "%" else math.inf
    return max(least, result[figure] - half_width), min(most, result[figure] + half_width)


def _why_not_judged(result: Row, value: float | None, low: float | None, failed: int) -> str:
    if not result:
        return "some of its files failed" if failed else "its pictures cannot show this class"
    if is_withheld(result):
        return why_withheld(result)
    if value is None:
        return result.get("not_graphite") or result.get("not_a_layer") or "it was not measured"
    if result["unfamiliar_fields"]:
        return "its figures are provisional, as unfamiliar fields are left out"
    if result.get("not_graphite") or result.get("not_a_layer"):
        return "its figures are provisional, as some fields could not give them"
    if failed:
        return "its figures are provisional, as some of its files failed"
    return "too few fields for an interval" if low is None else ""


def _compare(low: Any, high: Any, limit: Limit) -> str:
    least = -math.inf if limit.least is None else limit.least - _ROUNDING
    most = math.inf if limit.most is None else limit.most + _ROUNDING
    if high < least or low > most:
        return "fail"
    return "pass" if least <= low and high <= most else "undecided"

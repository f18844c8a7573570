"""How each figure is named and rounded, on the page and in the terminal alike."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mmmetallo.measure.graphite import SIZE_CLASSES

Row = dict[str, Any]  # a specimen's or a field's figures for one class


class Quantity(NamedTuple):
    label: str
    unit: str = ""
    factor: float = 1
    decimals: int | None = None  # None: three significant digits
    is_estimate: bool = True  # of the specimen; if not, it is a plain fact about what was measured


def _lengths(is_estimate: bool = True, **labels: str) -> dict[str, Quantity]:
    return {
        f"{name}_{suffix}": Quantity(label, unit, is_estimate=is_estimate)
        for name, label in labels.items()
        for suffix, unit in (("um", "µm"), ("px", "px"))
    }


QUANTITIES = {
    "fields": Quantity("Fields", decimals=0, is_estimate=False),
    "measured_area_mm2": Quantity("Measured area", "mm²", is_estimate=False),
    "measured_area_mpx": Quantity("Measured area", "Mpx", is_estimate=False),
    "area_fraction": Quantity("Area fraction", "%", 100),
    "matrix_fraction": Quantity("Area fraction of the matrix", "%", 100),
    "box_coverage": Quantity("Box coverage", "%", 100),
    "relative_accuracy_percent": Quantity(
        "Relative accuracy", "%RA", decimals=1, is_estimate=False
    ),
    "fields_needed": Quantity("Fields needed for 10 %RA", decimals=0, is_estimate=False),
    "count": Quantity("Count", decimals=0, is_estimate=False),
    "below_min_size": Quantity("Too small to count", decimals=0, is_estimate=False),
    "density_per_mm2": Quantity("Number density", "/mm²"),
    "density_per_mpx": Quantity("Number density", "/Mpx"),
    "size_count": Quantity("Measured for size", decimals=0, is_estimate=False),
    **_lengths(d10="D10", d50="Median size D50", d90="D90"),
    **_lengths(d10_area="D10 by area", d50_area="Median by area", d90_area="D90 by area"),
    **_lengths(largest="Largest", is_estimate=False),
    "heaviest_share": Quantity("Most influence of one object", "%", 100, 0, is_estimate=False),
    **_lengths(
        d10_volume="D10 by volume", d50_volume="Median by volume", d90_volume="D90 by volume"
    ),
    "shape_count": Quantity("Measured for shape", decimals=0, is_estimate=False),
    "circularity": Quantity("Circularity (RoC)", decimals=2),
    "roundness": Quantity("Roundness", decimals=2),
    "aspect_ratio": Quantity("Aspect ratio", decimals=2),
    "solidity": Quantity("Solidity", decimals=2),
    "spheroidised_by_number": Quantity("Spheroidised, by number", "%", 100, 1),
    "spheroidised_by_area": Quantity("Spheroidised, by area", "%", 100, 1),
    "interceptions_per_mm": Quantity("Interceptions", "/mm"),
    "interceptions_per_kpx": Quantity("Interceptions", "/1000 px"),
    **_lengths(mean_chord="Mean chord", mean_free_path="Mean free path"),
    "anisotropy_index": Quantity("Anisotropy index", decimals=2),
    "degree_of_orientation": Quantity("Degree of orientation", decimals=2),
    **_lengths(band_spacing="Band spacing", band_free_path="Free path across bands"),
    "grain_size_planimetric": Quantity("Grain size G, planimetric", decimals=1),
    "grain_size_intercept": Quantity("Grain size G, intercept", decimals=1),
    "nodularity": Quantity("Nodularity", "%", 100, 1),
    "nodules_per_mm2": Quantity("Nodule count", "/mm²"),
    "size_class": Quantity("Main size class", decimals=0, is_estimate=False),
    **{
        f"size_class_{number}_share": Quantity(f"Size class {number}, by area", "%", 100, 1)
        for number in SIZE_CLASSES
    },
    "pearlite_share": Quantity("Pearlite in the matrix", "%", 100, 1),
    **_lengths(thickness="Thickness"),
    **_lengths(thickness_min="Least thickness", is_estimate=False),
    **_lengths(thickness_max="Greatest thickness", is_estimate=False),
    **_lengths(thickness_sd="Thickness, standard deviation"),
    "layer_missing": Quantity("Length without the layer", "%", 100, 1),
}
GRAIN_SIZES = ("grain_size_planimetric", "grain_size_intercept")
WHOLE_FIELD = 0.99  # grains that fill it have no area fraction worth a headline
MOST_HEADLINES = 6
TOO_WIDE = 0.5  # an interval over this share of its figure says little
UNKNOWN = "\N{EN DASH}"


class Figure(NamedTuple):
    label: str
    value: str
    interval: str  # "± 1.3", "(6.1 to 6.8)" or empty
    unit: str

    def __str__(self) -> str:
        return " ".join(filter(None, (self.value, self.interval, self.unit)))


def figure(row: Row, key: str) -> Figure:
    """One figure. Its interval has the value's decimals, or more where it would round to 0."""
    label, unit, factor, decimals, _ = QUANTITIES[key]
    if row.get(key) is None:
        return Figure(label, UNKNOWN, "", "")
    value, half_width = row[key] * factor, (row.get(f"{key}_ci95") or 0) * factor
    if decimals is None:
        decimals = _decimals(value, 3)
        if half_width:
            decimals = min(max(decimals, _decimals(half_width, 1)), decimals + 2)
    interval = f"± {_rounded(half_width, decimals)}" if half_width else ""
    if row.get(f"{key}_low") is not None:
        low, high = (_rounded(row[f"{key}_{end}"] * factor, decimals) for end in ("low", "high"))
        interval = f"({low} to {high})"
    return Figure(label, _rounded(value, decimals), interval, unit)


def judged(check: Row) -> Figure:
    """The figure of one of a verdict's checks, with the interval that it was judged by."""
    key = check["figure"]
    ends = {f"{key}_{end}": check[end] for end in ("low", "high")}
    return figure({key: check["value"], **(ends if check["low"] != check["high"] else {})}, key)


def limit_text(check: Row) -> str:
    _, unit, factor, *_ = QUANTITIES[check["figure"]]
    ends = {end: f"{check[end] * factor:g}" for end in ("min", "max") if check[end] is not None}
    lead = "" if len(ends) == 2 else "at least " if "min" in ends else "at most "
    return f"{lead}{' to '.join(ends.values())} {unit}".rstrip()


def density_key(row: Row) -> str:
    return "density_per_mm2" if row["unit"] == "um" else "density_per_mpx"


def headline_keys(row: Row, share: str, keep_share: bool = False) -> list[str]:
    """Each kind of job leads with its own figure. `share` is the task's key for the amount."""
    unit = row["unit"]
    size, thickness = f"d50_{unit}", [f"thickness{end}_{unit}" for end in ("", "_min", "_max")]
    grain_share = [share] if keep_share or not _fills_field(row, share) else []
    jobs = {  # each under a key that only its rows have
        "layer_missing": [*thickness, "layer_missing"],
        "nodularity": ["nodularity", "nodules_per_mm2", share, "size_class"],
        "pearlite_share": ["pearlite_share", share],
        "duplex": [*GRAIN_SIZES, *grain_share, "count", size, "aspect_ratio"],
        "anisotropy_index": ["degree_of_orientation", f"band_spacing_{unit}", share],
        f"d50_volume_{unit}": [f"d50_volume_{unit}", size, "count", share, "circularity"],
    }
    asked = [keys for marker, keys in jobs.items() if marker in row]
    plain = [share, "count", size, "circularity", "spheroidised_by_area"]
    # Every job's first figure, and then the others of the first job.
    keys = [keys[0] for keys in asked] + (asked or [plain])[0]
    return [key for key in dict.fromkeys(keys) if key in row][:MOST_HEADLINES]


def table_keys(rows: Sequence[Row], share: str) -> list[list[str]]:
    """Each row's headline keys, chosen so that a column holds the same figure in every row."""
    keep_share = not all(_fills_field(row, share) for row in rows)
    return [headline_keys(row, share, keep_share) for row in rows]


def matrix_results(results: list[Row]) -> list[Row]:
    """One result for each specimen whose matrix has a figure to show."""
    known = (r for r in results if r.get("matrix_fraction") is not None and not is_withheld(r))
    return list({result["specimen"]: result for result in known}.values())


def has_too_few_fields(result: Row, key: str) -> bool:
    if f"{key}_low" in result:  # G has no interval where that of the grains' number reaches 0
        return result[key] is not None and result[f"{key}_low"] is None and result["fields"] > 1
    is_wide = (result.get(f"{key}_ci95") or 0) > TOO_WIDE * abs(result.get(key) or 0)
    return is_wide and key != "layer_missing"


def difference_text(row: Row) -> str:
    key, (first, second) = row["figure"], row["specimens"]
    step = figure({key: abs(row["difference"]), f"{key}_ci95": row["difference_ci95"]}, key)
    step = step._replace(unit=step.unit.replace("%", "percentage points"))
    where = f"{'higher' if row['difference'] > 0 else 'lower'} in {second} than in {first}"
    finding = "more than their scatter" if row["differ"] else "within their scatter"
    return f"{step.label} ({row['class']}) is {step} {where}: {finding}."


def is_withheld(result: Row) -> bool:
    """Whether no field counts, or most are unfamiliar: the rest may have passed by chance."""
    return result["unfamiliar_fields"] > result["fields"] or not result["fields"]


def why_withheld(result: Row) -> str:
    if result["unfamiliar_fields"]:
        return "the images are unfamiliar to the model"
    return "every field is excluded"


def unfamiliar_left_out(fields: list[Row]) -> list[Row]:
    return [field for field in fields if not field["in_means"] and field["state"] != "excluded"]


def left_out_share(field: Row) -> float:
    """Of the picture above the data bar."""
    return 1 - field["measured_px"] / (field["width_px"] * field["height_px"])


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _fills_field(row: Row, share: str) -> bool:
    return (row.get(share) or 0) > WHOLE_FIELD


def _decimals(value: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(abs(value))) if value else 0


def _rounded(value: float, decimals: int) -> str:
    rounded = round(value, decimals) or 0  # never -0
    return f"{rounded:,.{max(decimals, 0)}f}"

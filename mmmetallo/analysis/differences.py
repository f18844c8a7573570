"""Whether specimens differ in their leading figure by more than the scatter of their fields."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from mmmetallo.analysis.report.figures import Row, headline_keys, is_withheld
from mmmetallo.measure.confidence import difference

ALL_PAIRS_UP_TO = 4  # specimens; of more, each is compared with the first


def differences(results: Sequence[Row], field_rows: Sequence[Row], share: str) -> Iterator[Row]:
    keys = {
        (result["specimen"], result["class"]): headline_keys(result, share)[0]
        for result in results
        if not is_withheld(result)
    }
    values: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in field_rows:
        key = keys.get((row["specimen"], row["class"]))
        if key and row["in_means"] and row.get(key) is not None:
            values[row["class"], key][row["specimen"]].append(row[key])
    for (name, key), own in values.items():
        names = [specimen for specimen in own if len(own[specimen]) > 1]
        pairs = [(names[0], other) for other in names[1:]]
        pairs = list(combinations(names, 2)) if len(names) <= ALL_PAIRS_UP_TO else pairs
        for first, second in pairs:
            step, half_width, *_ = difference(own[first], own[second], len(pairs))
            yield {
                "class": name,
                "figure": key,
                "specimens": [first, second],
                "difference": step,
                "difference_ci95": half_width,
                "differ": abs(step) > half_width,
            }

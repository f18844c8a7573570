"""What `mmmetallo check` tells of a labelled set: a summary, and its problems."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mmmetallo.imaging.draw import class_colours
from mmmetallo.labels.completeness import coverage_problems
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.statistics import Statistics

Splits = dict[str, list[Sample]]


def summary_lines(labelled: LabelledSet, statistics: Statistics, splits: Splits) -> Iterator[str]:
    samples = statistics.samples
    yield f"{labelled.root}: {len(samples)} labelled images, best suited for {labelled.kind}"
    if not samples:
        return
    if labelled.declaration.marks == "boundaries":
        yield "Read as traced boundaries: each grain is grown to the middle of the lines"
    if labelled.declaration.partial:
        yield "Read as partly labelled: what is not drawn is ignored"
    height, width = (_span(column) for column in statistics.image_sizes.T)
    yield f"Size: {width} x {height} px"
    if cropped := sum(sample.size != sample.frame for sample in samples):
        yield f"Data bar: left out of {cropped} images"
    if scales := [s.field.given_scale.um_per_px for s in samples if s.field.given_scale]:
        yield f"Pixel size: {_span(np.array(scales))} um, declared for {len(scales)} images"
    yield f"Clean fields: {np.count_nonzero(statistics.objects.sum(1) == 0)}"
    yield f"Most objects in one image: {statistics.objects.sum(1).max()}"
    yield f"Ignored pixels: {statistics.ignored_share:.1%}"
    yield "Split: " + ", ".join(
        f"{name} {len(part)} ({len({sample.field.specimen for sample in part})} specimens)"
        for name, part in splits.items()
        if part
    )
    yield ""
    yield from _class_table(labelled, statistics)


def balance_problems(
    labelled: LabelledSet, statistics: Statistics, splits: Splits
) -> list[Problem]:
    """What would make training or its score unreliable, though every file is sound."""
    if not statistics.samples:
        return []
    rows = {sample: row for row, sample in enumerate(statistics.samples)}
    train, val = (
        statistics.objects[[rows[sample] for sample in splits[name]]].sum(0)
        for name in ("train", "val")
    )
    notes = []
    if not splits["val"]:
        notes.append(("no image can be spared for validation", "Label more images."))
    for name, in_train, in_val in zip(labelled.classes, train, val, strict=True):
        if not in_train:
            notes.append((f"no training image holds {name!r}", "Label some, or drop the class."))
        elif splits["val"] and not in_val:
            fix = "Label it in more specimens, or choose `val` in labels.yaml."
            notes.append((f"no validation image holds {name!r}, so it gets no score", fix))
    if shared := {s.field.specimen for s in splits["train"]} & {
        s.field.specimen for s in splits["val"]
    }:
        message = f"{len(shared)} specimen(s), such as {min(shared)!r}, are in both train and val"
        notes.append((message, "Expect lower scores on new specimens, or choose another `val`."))
    return [Problem(labelled.root, *note) for note in notes] + coverage_problems(labelled)


def problem_lines(problems: list[Problem]) -> Iterator[str]:
    """Errors last, where they are seen. Problems with one fix stand together above it."""
    groups = defaultdict(list)
    for problem in dict.fromkeys(problems):
        groups[problem.fatal, problem.fix].append(problem)
    counts = {True: 0, False: 0}
    for (fatal, fix), group in sorted(groups.items(), key=lambda entry: entry[0][0]):
        counts[fatal] += len(group)
        yield ""
        for problem in group:
            yield f"{'error' if fatal else 'warning'}: {problem.file}: {problem.message}."
        yield f"  Fix: {fix}"
    yield ""
    yield f"{counts[True]} error(s), {counts[False]} warning(s)."


def _class_table(labelled: LabelledSet, statistics: Statistics) -> Iterator[str]:
    values = labelled.declaration.values
    header = "class", "stored as", "images", "objects", "pixels", "size 5/50/95% (px)", "drawn in"
    background = labelled.background, str(values.get(labelled.background, ""))
    rows = [header, (*background, "", "", f"{statistics.background_share:.1%}", "", "")]
    for own, colour in zip(statistics.classes, class_colours(len(labelled.classes)), strict=True):
        sizes = " / ".join(f"{own.size[percent]:.0f}" for percent in (5, 50, 95) if own.size)
        counts = str(own.images), str(own.objects), f"{own.pixel_share:.1%}"
        rows.append(
            (own.name, str(values.get(own.name, "")), *counts, sizes, f"#{bytes(colour).hex()}")
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()


def _span(numbers: np.ndarray) -> str:
    return "-".join(dict.fromkeys(f"{number:.5g}" for number in (numbers.min(), numbers.max())))

"""Dividing a labelled set so that validation says something of new specimens."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.masks import MaskLabels
from mmmetallo.labels.sample import Sample

_MOST_MASKS_READ = 500


def split_samples(
    labelled: LabelledSet, val_share: float = 0.2, seed: int = 0
) -> dict[str, list[Sample]]:
    """The samples under "train", "val" and "test". Given splits are kept.

    Without a given val, whole specimens go there, as long as train keeps at least half of the
    images and half of those of each class. Only if that leaves most classes unscored, as with
    one specimen or a folder a class, does val take the last images of each specimen instead.
    """
    samples = labelled.samples
    is_declared = labelled.declaration.val or labelled.declaration.test
    if len({sample.split for sample in samples}) == 1 and not is_declared:  # a folder's name alone
        given: dict[str, list[Sample]] = {"val": [], "test": []}
    else:
        given = {name: [s for s in samples if s.split == name] for name in ("val", "test")}
    taken = {*given["val"], *given["test"]}
    free = [sample for sample in samples if sample not in taken]
    val = set() if given["val"] or val_share <= 0 else _choose_val(free, val_share, seed)
    return {
        "train": [sample for sample in free if sample not in val],
        "val": given["val"] or [sample for sample in free if sample in val],
        "test": given["test"],
    }


def _choose_val(samples: list[Sample], share: float, seed: int) -> set[Sample]:
    classes = _classes_by_sample(samples)
    by_specimen = defaultdict(list)
    for sample in samples:
        by_specimen[sample.field.specimen].append(sample)
    groups = list(by_specimen.values())
    random.Random(seed).shuffle(groups)
    val = _take(groups, classes, share)
    if 2 * len(_count(val, classes)) >= len(_count(samples, classes)):
        return val
    # From the end, since neighbours in name order are often overlapping tiles.
    last_first = sorted(
        (
            (rank / len(group), sample)
            for group in groups
            for rank, sample in enumerate(group[::-1])
        ),
        key=lambda entry: entry[0],
    )
    divided = _take([[sample] for _, sample in last_first], classes, share)
    return max(val, divided, key=lambda chosen: (len(_count(chosen, classes)), bool(chosen)))


def _take(groups: list[list[Sample]], classes: dict[Sample, set[int]], share: float) -> set[Sample]:
    """First groups that bring a new class into val, then any that bring it nearer its size."""
    totals, target = _count(classes, classes), share * len(classes)
    val: set[Sample] = set()
    counts: Counter[int] = Counter()
    near = [group for group in groups if len(group) <= 1.5 * target]
    far = sorted((group for group in groups if len(group) > 1.5 * target), key=len)
    for for_coverage in (True, False):
        for group in near + far:
            own, size = _count(group, classes), len(val) + len(group)
            if for_coverage:
                helps = bool(own.keys() - counts.keys()) and (not val or size <= 2 * target)
            else:
                helps = not val or abs(size - target) < abs(len(val) - target)
            spared = all(2 * (counts[index] + own[index]) <= totals[index] for index in own)
            if helps and spared and group[0] not in val and size <= max(0.5, share) * len(classes):
                val.update(group)
                counts += own
    return val


def _count(samples: Iterable[Sample], classes: dict[Sample, set[int]]) -> Counter[int]:
    return Counter(index for sample in samples for index in classes[sample])


def _classes_by_sample(samples: list[Sample]) -> dict[Sample, set[int]]:
    """Of a large set of masks an even spread is read, and more only to find a missing class."""
    step = len(samples) // _MOST_MASKS_READ + 1
    classes: dict[Sample, set[int]] = {}
    missing = set(samples[0].indices.values()) - {0, IGNORED} if samples else set()
    for number in sorted(range(len(samples)), key=lambda number: number % step):
        sample = samples[number]
        is_skipped = isinstance(sample.labels, MaskLabels) and number % step and not missing
        names = [] if is_skipped else sample.labels.names()
        classes[sample] = {sample.indices[name] for name in names} - {0, IGNORED}
        missing -= classes[sample]
    return classes

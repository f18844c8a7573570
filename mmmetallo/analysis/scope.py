"""How a run's images relate to the fields that its results folder holds already."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mmmetallo.analysis.store import Receipt
from mmmetallo.errors import InputError
from mmmetallo.imaging.listing import common_folder


class Scope(NamedTuple):
    root: Path  # fields are named from here
    others: list[Path]  # the records of earlier fields that this run does not cover, which stay


def settle_scope(
    out: Path,
    inputs: Sequence[Path],
    images: Sequence[Path],
    receipts: dict[Path, Receipt],
    digest: Callable[[Path], str],
) -> Scope:
    """A run on a part of the earlier images keeps their names, and the results of the rest."""
    own_root = common_folder(inputs)
    if not receipts:
        return Scope(own_root, [])
    by_digest = {digest(image): image for image in images}

    given = set(inputs)

    def is_given(path: Path) -> bool:
        return not given.isdisjoint([path, *path.parents])

    root = next(filter(own_root.is_relative_to, _earlier_roots(receipts.values(), by_digest)), None)
    is_related = root or any(
        receipt.made_from["sha256"] in by_digest or is_given(Path(receipt.made_from["path"]))
        for receipt in receipts.values()
    )
    if not is_related:
        raise InputError(f"{out}: it holds the results of other images. Give --out another folder.")

    others = []
    names = {receipt.file_and_page[0] for receipt in receipts.values()}
    # An image under a name that is new here may be an earlier one that has moved.
    newcomers = {
        digest(p) for p in images if not root or p.relative_to(root).as_posix() not in names
    }
    for path, receipt in receipts.items():
        place = root / receipt.file_and_page[0] if root else Path(receipt.made_from["path"])
        has_moved = receipt.made_from["sha256"] in newcomers and not (root and place.exists())
        if not (is_given(place) or has_moved):
            others.append(path)
    if others and not root:
        raise InputError(
            f"{out}: it also holds the results of {receipts[others[0]].name}, which is not among"
            " these images. Name all of them, or give --out another folder."
        )
    return Scope(root if root and others else own_root, others)


def _earlier_roots(receipts: Iterable[Receipt], by_digest: dict[str, Path]) -> Iterable[Path]:
    """The folders that the earlier names may be relative to: as they were, or after a move."""
    for receipt in receipts:
        parts = PurePosixPath(receipt.file_and_page[0]).parts
        for path in (Path(receipt.made_from["path"]), by_digest.get(receipt.made_from["sha256"])):
            if path and path.parts[-len(parts) :] == parts:
                yield path.parents[len(parts) - 1]

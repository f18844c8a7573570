"""What `mmmetallo review` does."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path

from mmmetallo.analysis.layout import STATE
from mmmetallo.analysis.output import open_folder
from mmmetallo.analysis.store import Receipt
from mmmetallo.errors import InputError
from mmmetallo.labels.names import natural_order, suggestion


def decide(
    out: Path,
    images: Sequence[str],
    accept: bool = False,
    exclude: str | None = None,
    reset: bool = False,
) -> list[str]:
    """Change the state of the named fields, if that is asked. Return lines that say what it is."""
    changes = accept or reset or exclude is not None
    if not (out / STATE).is_dir():
        raise InputError(f"{out} holds no results. Name a folder that `analyze` wrote.")
    if changes and not images:
        raise InputError('Name the images, or give "*" for all.')
    if exclude is not None and not exclude.strip():
        raise InputError("--exclude needs a reason, which the report will show.")
    lines = []
    with open_folder(out) as folder:
        reviews = folder.reviews
        for path, receipt in _named(images or ["*"], folder.fields.receipts).items():
            if reset:
                folder.fields.discard(path)
                reviews.reset(receipt)
            review = reviews.of(receipt.name, receipt.content)
            if accept:
                reviews.accept(path, receipt)
            elif exclude:
                review.mark, review.reason = "excluded", exclude.strip()
            lines.append(f"{review.image}: {review.state} {review.reason and f'({review.reason})'}")
        reviews.save()
    advice = ["Run the analysis again to update the report."] if changes else []
    return [line.rstrip() for line in (*lines, *reviews.notes, *advice)]


def _named(patterns: Sequence[str], receipts: dict[Path, Receipt]) -> dict[Path, Receipt]:
    paths = {receipt.name: path for path, receipt in receipts.items()}
    names = set()
    for pattern in (pattern.replace("\\", "/") for pattern in patterns):
        if not (matched := [pattern] if pattern in paths else fnmatch.filter(paths, pattern)):
            raise InputError(
                f"No field is called {pattern!r}. {suggestion(pattern, paths)}"
                "Name it as in the column `image` of fields.csv."
            )
        names.update(matched)
    return {paths[name]: receipts[paths[name]] for name in sorted(names, key=natural_order)}

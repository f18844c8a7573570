"""What people have decided about the fields of a results folder. It outlasts every rerun.

A review belongs to an image's content. The files in `labelme` only show it: what a person has
changed there is first copied into the hidden folder, and then they can be moved or written anew.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from mmmetallo.analysis.areas import Area
from mmmetallo.analysis.corrections import read_correction, shapes_digest
from mmmetallo.analysis.layout import LABELME, STATE, keep_edited
from mmmetallo.analysis.record import load_facts
from mmmetallo.analysis.sources import Observation
from mmmetallo.analysis.store import FieldStore, Receipt, is_inside
from mmmetallo.errors import InputError
from mmmetallo.files import atomic_path, file_digest, write_text
from mmmetallo.imaging import Field

FORMAT_VERSION = 1


@dataclass
class Review:
    image: str  # the field's name when it was last seen
    content: str  # see `content_key`
    mark: Literal["", "accepted", "excluded"] = ""
    reason: str = ""  # for excluding it
    labels: str = ""  # the digest of the LabelMe file that stands in for the model
    is_changed: bool = False  # whether those labels differ from what the model found
    is_deleted: bool = False  # whether its LabelMe file is to stay away
    is_set_aside: bool = False  # whether its image is gone, and that has been said
    left_out: list[Area] = field(default_factory=list)  # not measured, whatever the model
    shown_as: str = ""  # its LabelMe file, if that was written between runs
    # Of the result that the person saw:
    method: dict[str, Any] = field(default_factory=dict)
    unfamiliar: str = ""
    unseen: str = ""  # the classes that the picture cannot show, with commas between

    @property
    def state(self) -> str:
        if self.mark == "excluded":
            return "excluded"
        if self.is_changed:
            return "corrected"
        return "accepted" if self.mark or self.labels else "found"

    @property
    def is_vouched_for(self) -> bool:
        """Merely keeping a file is too little to overrule the model's doubt."""
        return self.is_changed or self.mark == "accepted"


class Reviews:
    def __init__(self, root: Path) -> None:
        self.root, self._file = root, root / STATE / "reviews.json"
        self._labels = root / STATE / "labels"
        self.kept_labels = {path.stem for path in self._labels.glob("*.json")}
        self._reviews = {(each.image, each.content): each for each in self._read()}
        self.notes: list[str] = []

    def of(self, image: str, content: str) -> Review:
        return self._reviews.setdefault((image, content), Review(image, content))

    def put(self, review: Review) -> None:
        self._reviews[review.image, review.content] = review
        self.save()

    def keep_labels(self, file: Path) -> str:
        """Copy a LabelMe file into the hidden folder. Return what a review calls it."""
        digest = file_digest(file)
        with atomic_path(self._labels / f"{digest}.json") as partial:
            shutil.copyfile(file, partial)
        self.kept_labels.add(digest)
        return digest

    def forget_labels(self, digests: set[str]) -> None:
        """Delete these copies, but for those that a review still needs."""
        for digest in digests - {review.labels for review in self._reviews.values()}:
            (self._labels / f"{digest}.json").unlink(missing_ok=True)
            self.kept_labels.discard(digest)

    def labels_of(self, review: Review) -> Path:
        return self._labels / f"{Path(review.labels).name}.json"

    def observe(self, review: Review, field: Field, method: dict[str, Any]) -> Observation:
        """A review's labels as a result of this method, with what the model had said of them."""
        picture, found = read_correction(self.labels_of(review), field, method, review.method)
        names = review.unseen.split(", ")
        unseen = tuple(k for k, name in enumerate(method["classes"]) if name in names)
        return Observation(picture, replace(found, unfamiliar=review.unfamiliar, unseen=unseen))

    def gather(self, store: FieldStore) -> None:
        """Take in what has been edited or deleted in the folder `labelme` since the last run."""
        self._gather_unmeasured(store)
        untouched, some_deleted = [], False
        for path, receipt in store.receipts.items():
            if not receipt.labelme:
                continue
            review, file = self.of(receipt.name, receipt.content), self.root / receipt.labelme
            written = receipt.files[receipt.labelme]
            if not file.is_file():
                if (written or review.labels) and not review.is_deleted:
                    some_deleted |= not review.labels
                    review.labels, review.is_changed, review.is_deleted = "", False, True
                continue
            digest, shown = file_digest(file), receipt.made_from.get("labels", "")
            if digest == written and shown == review.labels and not review.is_deleted:
                untouched += [] if review.labels else [(path, receipt)]
            elif digest != review.labels:
                self._keep(path, receipt)
                was_changed = bool(shown) and review.is_changed
                review.is_changed = was_changed or shapes_digest(file) != receipt.shapes
                review.mark = review.mark or ("" if review.is_changed else "accepted")
        if some_deleted and untouched:
            for path, receipt in untouched:
                self._keep(path, receipt)
            self.notes.append(
                f"You deleted some LabelMe files and kept {len(untouched)} unchanged, so those"
                " count as accepted. `mmmetallo review --reset` gives fields back to the model."
            )
        self.save()

    def accept(self, path: Path, receipt: Receipt) -> None:
        review = self.of(receipt.name, receipt.content)
        review.mark, review.reason = "accepted", ""
        if not review.labels:
            self._keep(path, receipt)

    def reset(self, receipt: Receipt) -> None:
        self._set_aside(self.of(receipt.name, receipt.content), "is given back to the model")
        del self._reviews[receipt.name, receipt.content]

    def copy_correction(self, review: Review) -> str:
        """Save it in `edited`, before it stops counting. Return where it is."""
        name = f"{LABELME}/{Path(review.image).name}.json"
        return keep_edited(self.root, name, self.labels_of(review))

    def follow(self, contents: dict[str, str], elsewhere: Container[str]) -> None:
        """Attach the reviews to these fields, by name. Those named in `elsewhere` stay as they are.

        A review whose image is gone is kept, and returns with the image.
        """
        self._forget_blank()
        free = defaultdict(list)
        for (image, content), review in self._reviews.items():
            if contents.get(image) != content and image not in elsewhere:
                free[content].append(review)
        # Of equal images, a namesake has the first claim.
        for by_name in (True, False):
            for image, content in contents.items():
                alike = (r for r in free[content] if not by_name or _is_namesake(r.image, image))
                if (image, content) not in self._reviews and (moved := next(alike, None)):
                    free[content].remove(moved)
                    self._reviews[image, content] = self._reviews.pop((moved.image, content))
                    moved.image = image
        for review in (review for reviews in free.values() for review in reviews):
            self._set_aside(
                review, "is now another image" if review.image in contents else "is gone"
            )
        for image, content in contents.items():
            self.of(image, content).is_set_aside = False
        self.save()

    def save(self) -> None:
        decided = [asdict(each) for each in self._reviews.values() if not _is_blank(each)]
        if decided or self._file.exists():
            content = {"format_version": FORMAT_VERSION, "reviews": decided}
            write_text(self._file, json.dumps(content, indent=1))

    def _keep(self, path: Path, receipt: Receipt) -> None:
        """Hold on to what the person saw: the field's LabelMe file as it is now, if it has one."""
        review = self.of(receipt.name, receipt.content)
        if not review.labels:
            facts = load_facts(path)
            review.method, review.unfamiliar = receipt.method, facts["unfamiliar"]
            review.unseen = facts.get("unseen", "")
        if receipt.labelme and (file := self.root / receipt.labelme).is_file():
            review.labels, review.is_deleted = self.keep_labels(file), False

    def _gather_unmeasured(self, store: FieldStore) -> None:
        """The files that were written between runs have no receipt to be compared with."""
        measured = {receipt.labelme for receipt in store.receipts.values()}
        for review in (review for review in self._reviews.values() if review.shown_as):
            file = self.root / review.shown_as
            if review.shown_as in measured or not is_inside(review.shown_as):
                review.shown_as = ""
            elif file.is_file() and file_digest(file) not in self.kept_labels:
                review.is_changed |= shapes_digest(file) != shapes_digest(self.labels_of(review))
                review.labels = self.keep_labels(file)

    def _set_aside(self, review: Review, why: str) -> None:
        if review.is_set_aside:
            return
        review.is_set_aside = True
        if review.is_changed:
            kept = self.copy_correction(review)
            self.notes.append(f"{review.image} {why}, so its correction is set aside as {kept}.")
        elif review.state != "found":
            self.notes.append(f"{review.image} {why}, so it no longer counts as {review.state}.")

    def _forget_blank(self) -> None:
        self._reviews = {key: each for key, each in self._reviews.items() if not _is_blank(each)}

    def _read(self) -> Iterator[Review]:
        if not self._file.exists():
            return
        try:
            content = json.loads(self._file.read_bytes())
            if content["format_version"] == FORMAT_VERSION:
                yield from (Review(**entry) for entry in content["reviews"])
                return
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self._file} is damaged. Restore it, or delete it to give up the reviews."
            ) from error
        raise InputError(f"{self._file} was written by a later mmmetallo. Upgrade to read it.")


def _is_blank(review: Review) -> bool:
    return review.state == "found" and not (review.is_deleted or review.left_out)


def _is_namesake(one: str, other: str) -> bool:
    return PurePosixPath(one).name == PurePosixPath(other).name

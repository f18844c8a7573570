"""Each finished field's record and files, so that a rerun can tell its own work from a person's."""

import hashlib
import json
import os
import re
import zipfile
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from mmmetallo.analysis.layout import FOLDERS, LABELME, STATE, keep_edited
from mmmetallo.analysis.record import Record, load_receipt, load_record, save_record
from mmmetallo.files import atomic_path, file_digest
from mmmetallo.imaging import Field, Scale

# A record's suffix while its files come or go, so that a missing one is not taken for deleted.
_CHANGING = ".changing"
_WITHDRAWN = "withdrawn"  # in place of the digest of a record's labels, it matches no review
_DAMAGED = (zipfile.BadZipFile, EOFError, KeyError, ValueError, TypeError)

Writers = dict[str, Callable[[Path], object] | None]  # by path in the folder; None writes nothing


@dataclass(frozen=True)
class Receipt:
    """What a stored record was made from, and which files were written with it."""

    made_from: dict[str, Any]
    files: dict[str, str | None]  # each one's digest, or None if the run did not write it
    shapes: str = ""  # the digest of the shapes in its LabelMe file

    @property
    def name(self) -> str:
        return self.made_from["names"][0]

    @property
    def file_and_page(self) -> tuple[str, int]:
        paged = re.fullmatch(r"(.+)#(\d+)", self.name)
        return (paged[1], int(paged[2]) - 1) if paged else (self.name, 0)

    @property
    def content(self) -> str:
        return content_key(self.made_from["sha256"], self.file_and_page[1])

    @property
    def method(self) -> dict[str, Any]:
        return json.loads(self.made_from["recipe"])[1]

    def field(self, root: Path, bar_rows: int | None) -> Field:
        """The field as the earlier run was given it, with its file now below `root`."""
        (file, page), scale = self.file_and_page, self.made_from["scale"]
        size, pages = scale["pixel_size_um"], 1 if file == self.name else page + 2
        given = Scale(size, scale["scale_origin"]) if size else None
        return Field(root / file, file, page, pages, self.made_from["names"][1], given, bar_rows)

    @property
    def labelme(self) -> str | None:
        return next(filter(_is_labelme, self.files), None)


def content_key(sha256: str, page: int) -> str:
    """What a field shows, whatever it is called and wherever it lies."""
    return f"{sha256}:{page}"


class FieldStore:
    def __init__(self, root: Path, kept_labels: Container[str]) -> None:
        """`kept_labels` are the digests of the LabelMe files that are safely stored elsewhere."""
        self.root, self._kept_labels = root, kept_labels
        self._folder = root / STATE / "fields"
        self.set_aside: list[str] = []
        for path, receipt in self._read_receipts(_CHANGING).items():  # of a run that was killed
            self._remove(path, receipt)
        self.receipts = self._read_receipts(".npz")

    def path_for(self, stem: str) -> Path:
        return self._folder / f"{hashlib.sha256(stem.encode()).hexdigest()[:32]}.npz"

    def reuse(self, path: Path, made_from: dict[str, Any], with_labelme: bool) -> Record | None:
        """The stored record, if its files are there and nothing that it came from has changed."""
        receipt = self.receipts.get(path)
        if receipt is None or receipt.made_from != made_from:
            return None
        for name, digest in receipt.files.items():
            is_wanted = digest and (with_labelme or not name.startswith(f"{LABELME}/"))
            if is_wanted and not self._is_expendable(name, digest):
                return None
        with suppress(*_DAMAGED):
            return load_record(path)
        return None

    def put(
        self, path: Path, made_from: dict[str, Any], record: Record, writers: Writers, shapes: str
    ) -> None:
        self.discard(path)
        files: dict[str, str | None] = dict.fromkeys(writers)
        with ExitStack() as staged:
            for name, write in writers.items():
                if write:
                    partial = staged.enter_context(atomic_path(self.root / name))
                    write(partial)
                    files[name] = file_digest(partial)
                    self._make_way(name, files[name])
            receipt = Receipt(made_from, files, shapes)
            save_record(path.with_suffix(_CHANGING), record, asdict(receipt))
        path.with_suffix(_CHANGING).replace(path)
        self.receipts[path] = receipt

    def discard(self, path: Path) -> None:
        if receipt := self.receipts.pop(path, None):
            self._remove(path.replace(path.with_suffix(_CHANGING)), receipt)

    def withdraw(self, path: Path) -> None:
        """Remove a field's files, but keep it listed, so that any next run measures it again."""
        if receipt := self.receipts.get(path):
            outdated = receipt.made_from | {"labels": _WITHDRAWN}
            self.put(path, outdated, load_record(path), {}, "")

    def _remove(self, path: Path, receipt: Receipt) -> None:
        for name, digest in receipt.files.items():
            if (self.root / name).is_file():
                self._make_way(name, digest)
                (self.root / name).unlink()
                with suppress(OSError):  # stops at the first folder that is not empty
                    os.removedirs((self.root / name).parent)
        path.unlink()

    def _make_way(self, name: str, own_digest: str | None) -> None:
        if (self.root / name).is_file() and not self._is_expendable(name, own_digest):
            self.set_aside.append(keep_edited(self.root, name, self.root / name))

    def _is_expendable(self, name: str, own_digest: str | None) -> bool:
        """Whether the file is there, and nothing is lost with it."""
        if not (self.root / name).is_file():
            return False
        digest = file_digest(self.root / name)
        return digest == own_digest or digest in self._kept_labels

    def _read_receipts(self, suffix: str) -> dict[Path, Receipt]:
        receipts = {}
        for path in sorted(self._folder.glob(f"[!.]*{suffix}")):
            with suppress(*_DAMAGED):
                receipt = Receipt(**load_receipt(path))
                if all(map(is_inside, receipt.files)):
                    receipts[path] = receipt
        return receipts


def is_inside(name: str) -> bool:
    """A results folder may come from anyone, so its names are not trusted to stay within it."""
    return Path(name).parts[0] in FOLDERS and ".." not in Path(name).parts


def _is_labelme(name: str) -> bool:
    return name.startswith(f"{LABELME}/") and name.endswith(".json")

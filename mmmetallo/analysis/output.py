"""The output folder: it overwrites only its own files, and never looks more complete than it is.

Each finished field has a stored record, whose receipt says what the field was made from and
lists its files with their hashes. A file with another hash has been edited by the user.
"""

import hashlib
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from mmmetallo.analysis.record import Record, load_receipt, load_record, save_record
from mmmetallo.errors import InputError
from mmmetallo.files import PARTIAL, atomic_path, file_digest
from mmmetallo.imaging import Field
from mmmetallo.imaging.listing import output_stems

STATE = ".mmmetallo"
RESULTS = ("summary.json", "report.html", "specimens.csv", "fields.csv", "particles.csv")
FOLDERS = ("masks", "overlays", "labelme", "edited")
_DAMAGED = (zipfile.BadZipFile, EOFError, KeyError, ValueError)

Writers = dict[str, Callable[[Path], None]]  # by path within the folder


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._records = root / STATE / "fields"
        self._previous = root / STATE / "previous"
        self._receipts: dict[Path, dict[str, Any]] = {}
        for path in self._records.glob("[!.]*.npz"):
            with suppress(*_DAMAGED):
                self._receipts[path] = load_receipt(path)

    @contextmanager
    def writing(self, fields: Sequence[Field], inputs: Sequence[Path]) -> Iterator[dict[str, Path]]:
        """Take the folder for a run, unless that would lose anything.

        Yields where to write each of RESULTS. They appear after the block, summary.json last.
        """
        self._check(fields, inputs)
        self.stems = output_stems(fields)
        try:
            self._clear(fields)
            yield {name: self._records / name for name in RESULTS}
            for name in reversed(RESULTS):
                (self._records / name).replace(self.root / name)
        except OSError as error:
            raise InputError(
                f"{self.root}: cannot write the results ({error}). Check the free space and the"
                " permissions, close any of them that is open, and run again: finished fields"
                " are kept."
            ) from error
        shutil.rmtree(self._previous)

    def record_path(self, field: Field) -> Path:
        return self._records / f"{hashlib.sha256(self.stems[field].encode()).hexdigest()[:32]}.npz"

    def reuse(self, field: Field, made_from: dict[str, Any]) -> Record | None:
        """The stored record, if the field is finished and nothing that it came from has changed."""
        receipt = self._receipts.get(self.record_path(field))
        if receipt is None or receipt["made_from"] != made_from:
            return None
        for name, digest in receipt["files"].items():
            if not (self._is_intact(name, digest) or self._is_correction(name)):
                return None
        with suppress(*_DAMAGED):
            return load_record(self.record_path(field))
        return None

    def store(
        self, field: Field, made_from: dict[str, Any], record: Record, writers: Writers
    ) -> None:
        """Write the receipt before the files appear, so that none is ever taken for the user's."""
        path = self.record_path(field)
        self.discard(path)
        files: dict[str, str | None] = {}
        with ExitStack() as staged:
            for name, write in writers.items():
                if self._is_correction(name):
                    files[name] = None
                    continue
                self._set_aside(name)
                partial = staged.enter_context(atomic_path(self.root / name))
                write(partial)
                files[name] = file_digest(partial)
            self._receipts[path] = {"made_from": made_from, "files": files}
            save_record(path, record, self._receipts[path])

    def discard(self, record_path: Path) -> None:
        """Delete a field's record, and those of its files that the user has not edited."""
        files = self._receipts.pop(record_path, {"files": {}})["files"]
        for name in sorted(files):  # a LabelMe file before its picture, which a correction keeps
            is_needed = name.endswith(".png") and self._is_correction(name)
            if self._is_intact(name, files[name]) and not is_needed:
                (self.root / name).unlink()
                with suppress(OSError):  # stops at the first folder that is not empty
                    os.removedirs((self.root / name).parent)
        record_path.unlink(missing_ok=True)

    def is_corrected(self, field: Field) -> bool:
        files = self._receipts[self.record_path(field)]["files"]
        name = f"labelme/{self.stems[field]}.json"
        return name in files and not self._is_intact(name, files[name])

    def _clear(self, fields: Sequence[Field]) -> None:
        self._records.mkdir(parents=True, exist_ok=True)
        self._previous.mkdir(exist_ok=True)
        for name in RESULTS:
            if (self.root / name).exists():
                (self.root / name).replace(self._previous / name)
        folders = [self.root / name for name in (STATE, *FOLDERS)]
        for partial in [path for folder in folders for path in folder.rglob(f"{PARTIAL}*")]:
            partial.unlink()
        for path in self._receipts.keys() - {self.record_path(field) for field in fields}:
            self.discard(path)

    def _check(self, fields: Sequence[Field], inputs: Sequence[Path]) -> None:
        advice = "Give --out another folder."
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root}: this is a file. {advice}")
        own = [(self.root / name).resolve() for name in (*RESULTS, *FOLDERS)]
        for path in inputs:
            if any(path.resolve().is_relative_to(written) for written in own):
                raise InputError(f"{path}: the results would overwrite this input. {advice}")
        if not (self.root / STATE).is_dir():
            for path in filter(Path.exists, own):
                raise InputError(f"{path}: not written by mmmetallo, and in the way. {advice}")
        # A rerun has an input or an image in common with the run before, even after a move.
        earlier = [receipt["made_from"] for receipt in self._receipts.values()]
        paths = (Path(source["path"]) for source in earlier)
        digests = {source["sha256"] for source in earlier}
        if earlier and not (
            any(path.is_relative_to(given) for path in paths for given in inputs)
            or any(file_digest(field.path) in digests for field in fields)
        ):
            raise InputError(f"{self.root}: it holds the results of other images. {advice}")

    def _is_intact(self, name: str, digest: str | None) -> bool:
        path = self.root / name
        # The names come from a stored file, so they are not trusted to stay inside the folder.
        inside = Path(name).parts[0] in FOLDERS and ".." not in Path(name).parts
        return inside and path.is_file() and file_digest(path) == digest

    def _is_correction(self, name: str) -> bool:
        """Whether this is a LabelMe file that is already there, or the picture of one."""
        path = self.root / name
        return name.startswith("labelme/") and path.exists() and path.with_suffix(".json").exists()

    def _set_aside(self, name: str) -> None:
        """Keep an edited picture, which has to make way for the one that the tables describe."""
        path = self.root / name
        if path.exists():
            kept = (self.root / "edited" / name).with_stem(f"{path.stem}-{file_digest(path)[:8]}")
            kept.parent.mkdir(parents=True, exist_ok=True)
            path.replace(kept)


def is_output(image: Path, inputs: Sequence[Path]) -> bool:
    """Whether a run wrote this image, and the user named neither it nor its folder."""
    for path in (image, *image.parents):
        if path in inputs:
            return False
        if path.name in FOLDERS and (path.parent / STATE).is_dir():
            return True
    return False

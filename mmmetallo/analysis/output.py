"""The results folder as a whole. One run writes at a time, and an unfinished one has no tables."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from mmmetallo.analysis.layout import FOLDERS, STATE, TABLES, keep_edited
from mmmetallo.analysis.reviews import Reviews
from mmmetallo.analysis.store import FieldStore
from mmmetallo.errors import InputError
from mmmetallo.files import PARTIAL, file_digest, locked, write_text

_ADVICE = "Give --out another folder."


class OutputFolder:
    """Open it with `open_folder`. The tables are written into `staging`, and then published."""

    def __init__(self, root: Path) -> None:
        self.root, self.staging = root, root / STATE / "next"
        self._previous, self._digests = root / STATE / "previous", root / STATE / "tables.json"
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir()
        for folder in (STATE, *FOLDERS):
            for partial in list((root / folder).rglob(f"{PARTIAL}*")):
                partial.unlink()
        self._written = json.loads(self._digests.read_bytes()) if self._digests.exists() else {}
        self.reviews = Reviews(root)
        self.fields = FieldStore(root, self.reviews.kept_labels)
        self.reviews.gather(self.fields)
        self.stale: set[Path] = set()  # the records that go as soon as anything changes
        self._is_changing = False

    @property
    def has_tables(self) -> bool:
        return (self.root / TABLES[0]).exists()

    def begin_changes(self) -> None:
        """Withdraw the tables. If one of them cannot be moved, as when it is open, all stay."""
        if self._is_changing:
            return
        self._previous.mkdir(exist_ok=True)
        present = [name for name in TABLES if (self.root / name).exists()]
        with ExitStack() as undo:
            for name in present:
                moved = (self.root / name).replace(self._previous / name)
                undo.callback(moved.replace, self.root / name)
            for name in present:
                if name != "summary.json" and not self._is_own(name, self._previous / name):
                    self.fields.set_aside.append(
                        keep_edited(self.root, name, self._previous / name)
                    )
            undo.pop_all()
        self._is_changing = True
        for path in self.stale:
            self.fields.discard(path)

    def publish(self) -> None:
        """What is staged appears, summary.json last."""
        staged = (path for path in self.staging.rglob("*") if path.is_file())
        digests = {path.relative_to(self.staging).as_posix(): file_digest(path) for path in staged}
        # The small files beside masks and labels are there to be adapted, so an edited one stays.
        for name in (self._written.keys() | digests.keys()) - set(TABLES):
            file = self.root / name
            if Path(name).parent.as_posix() in FOLDERS and self._is_own(name, file):
                file.unlink()
            if name in digests and file.parent.is_dir() and not file.exists():
                (self.staging / name).replace(file)
        write_text(self._digests, json.dumps(digests, sort_keys=True))
        for name in reversed(TABLES):
            (self.staging / name).replace(self.root / name)
        shutil.rmtree(self._previous)

    def _is_own(self, name: str, file: Path) -> bool:
        return file.is_file() and file_digest(file) == self._written.get(name)


@contextmanager
def open_folder(root: Path, inputs: Sequence[Path] = ()) -> Iterator[OutputFolder]:
    """Lock the folder for writing. Refuse one where an input or a foreign file is in the way."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root}: this is a file. {_ADVICE}")
    own = [(root / name).resolve() for name in (*TABLES, *FOLDERS)]
    for path in inputs:
        if any(path.resolve().is_relative_to(written) for written in own):
            raise InputError(f"{path}: the results would overwrite this input. {_ADVICE}")
    if is_new := not (root / STATE).is_dir():
        for path in filter(Path.exists, own):
            raise InputError(f"{path}: not written by mmmetallo, and in the way. {_ADVICE}")
    busy = f"{root}: another run is writing to it. Wait for that, or give --out another folder."
    try:
        with locked(root / STATE, busy):
            folder = OutputFolder(root)
            try:
                yield folder
            finally:
                shutil.rmtree(folder.staging)
    except OSError as error:
        raise InputError(
            f"{root}: cannot write the results ({error}). Check the free space and the"
            " permissions, close any of them that is open, and run again: finished fields"
            " are kept."
        ) from error
    finally:
        if is_new and {path.name for path in (root / STATE).glob("*")} <= {".lock"}:
            shutil.rmtree(root / STATE, ignore_errors=True)  # a refused run leaves no trace
            with suppress(OSError):
                root.rmdir()

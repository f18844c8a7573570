"""Files: written so that a crash or a full disk never leaves half of one, and compared."""

import hashlib
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmmetallo.errors import InputError

PARTIAL = ".partial-"  # begins the name of whatever is still being written


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a hidden path with `target`'s suffix, which replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(_partial_name() + target.suffix)
    try:
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Yield a hidden folder in `target`, whose entries replace those there on success."""
    staging, is_new = target / _partial_name(), not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    staging.mkdir()  # on Windows, files from a `tempfile` folder would stay private to their owner
    try:
        yield staging
        for entry in sorted(staging.iterdir()):
            if (target / entry.name).is_dir():
                shutil.rmtree(target / entry.name)
            entry.replace(target / entry.name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        if is_new and not any(target.iterdir()):
            target.rmdir()


@contextmanager
def locked(folder: Path, if_busy: str) -> Iterator[None]:
    """Keep a second process out of a folder. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise InputError(if_busy) from None


def write_text(target: Path, text: str, encoding: str = "utf-8") -> None:
    with atomic_path(target) as partial:  # the text may quote a file name that is not UTF-8
        partial.write_bytes(text.encode(encoding, "backslashreplace"))


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def caseless(name: str) -> str:
    """The form in which Windows and macOS compare names."""
    return unicodedata.normalize("NFKC", name).casefold()


def _partial_name() -> str:
    return PARTIAL + uuid.uuid4().hex[:12]  # short, for Windows' limit on a path's length

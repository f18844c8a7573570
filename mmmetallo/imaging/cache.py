"""A disk cache of preprocessed images, so that only the first epoch pays for them.

Workers need no lock: an entry is named by all that decides it, and appears whole or not at all.
"""

import hashlib
import json
import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from mmmetallo.files import atomic_path
from mmmetallo.imaging.chain import Step, apply_chain, complete_step

MAX_CACHE_BYTES = 4 * 2**30
_SHARDS = 16  # by the key's first digit; each keeps to its share, so a write lists only one


def cache_folder() -> Path:
    root = os.environ.get("MMMETALLO_CACHE") or user_cache_path("mmmetallo", appauthor=False)
    return Path(root) / "preprocessed"


def apply_chain_cached(image: np.ndarray, steps: list[Step]) -> np.ndarray:
    """`apply_chain`, from the cache if these pixels have been through these steps before."""
    recipe = [_code_digest(), image.shape, image.dtype.str, [complete_step(step) for step in steps]]
    digest = hashlib.sha256(json.dumps(recipe).encode())
    digest.update(np.ascontiguousarray(image).data)
    key = digest.hexdigest()
    entry = cache_folder() / key[0] / f"{key}.npy"
    with suppress(OSError, ValueError, EOFError):  # absent or damaged: make it again
        return np.load(entry)

    result = apply_chain(image, steps)
    try:
        with atomic_path(entry) as partial:
            np.save(partial, result)
        _drop_oldest(entry.parent, MAX_CACHE_BYTES // _SHARDS)
    except OSError as error:
        # Windows will not replace an entry that another worker has just written and is reading.
        if not os.access(entry, os.R_OK):
            warnings.warn(
                f"Cannot write to {cache_folder()} ({error.strerror}), so every epoch preprocesses"
                " again. Set MMMETALLO_CACHE to a folder with room.",
                stacklevel=1,
            )
    return result


@cache
def _code_digest() -> str:
    """Changes with the code of this package, so that an update never meets stale entries."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def _drop_oldest(shard: Path, room: int) -> None:
    entries = []
    for path in shard.glob("*.npy"):
        with suppress(FileNotFoundError):  # another worker got there first
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                path.unlink()

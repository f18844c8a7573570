"""Writing generated images as a labelled folder."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from mmmetallo.errors import InputError
from mmmetallo.files import staged_folder, write_text
from mmmetallo.imaging import is_litter, is_vacant, write_image
from mmmetallo.labels.declaration import DECLARATION_NAME, Declaration, write_declaration
from mmmetallo.labels.formats.labelme_writer import rectangles, write_labelme
from mmmetallo.synth.carbides import generate_carbides
from mmmetallo.synth.grains import generate_grains
from mmmetallo.synth.particles import generate_particles
from mmmetallo.synth.phases import PHASES, generate_phases

SIZES = range(64, 4097)
HELD_OUT_SHARE = 0.15  # for validation, and again for testing
STAMP = ".generated"  # holds the digest of the files as they were written


def write_dataset(
    kind: str, directory: str | Path, count: int = 200, size: int | None = None, seed: int = 0
) -> None:
    """Write `count` images of one of the `KINDS`, split into train, val and test.

    `directory` must be new or empty, or hold an earlier generated set that nobody has changed.
    """
    if kind not in KINDS:
        raise InputError(f"There is no kind of data called {kind!r}. Choose {', '.join(KINDS)}.")
    write_sample, classes, default_size = KINDS[kind]
    size = default_size if size is None else size
    if count < 3:
        raise InputError(f"A count of {count} leaves a split empty. Ask for at least 3 images.")
    if size not in SIZES:
        raise InputError(f"A size of {size} px is not offered. Choose {SIZES[0]} to {SIZES[-1]}.")
    if seed < 0:
        raise InputError(f"The seed {seed} is negative. Choose 0 or more.")
    directory = Path(directory)
    _refuse_other_data(directory)

    held_out = max(1, round(count * HELD_OUT_SHARE))
    splits = ["train"] * (count - 2 * held_out) + ["val"] * held_out + ["test"] * held_out
    with staged_folder(directory) as staging:
        for index, split in enumerate(tqdm(splits, unit="image", delay=2, disable=None)):
            rng = np.random.default_rng([seed, index])
            write_sample(staging / split, f"generated_{seed}_{index:05}", rng, size)
        declaration = Declaration(staging / DECLARATION_NAME, classes=classes)
        write_declaration(declaration.path, declaration)
        write_text(staging / STAMP, _digest(staging))
        _refuse_other_data(directory)  # some may have arrived in the meantime


def _write_carbides(folder: Path, name: str, rng: Generator, size: int, **options: float) -> None:
    image, mask = generate_carbides(rng, size, **options)
    write_image(folder / "images" / f"{name}.png", image)
    write_image(folder / "masks" / f"{name}.png", mask)


def _write_phases(folder: Path, name: str, rng: Generator, size: int) -> None:
    image, boxes, classes = generate_phases(rng, size)
    path = folder / f"{name}.png"
    write_image(path, image)
    shapes = rectangles(boxes, (PHASES[index] for index in classes))
    write_labelme(path.with_suffix(".json"), path, (size, size), shapes)


def _write_objects(generate: Callable, folder: Path, name: str, rng: Generator, size: int) -> None:
    image, ids = generate(rng, size)
    write_image(folder / "images" / f"{name}.png", image)
    if ids.max() < 2**16:
        write_image(folder / "instances" / f"{name}.png", ids.astype(np.uint16))
    else:
        write_image(folder / "instances" / f"{name}.tif", ids)


# For each kind: what writes one sample, its classes, and its default size.
KINDS: dict[str, tuple[Callable, tuple[str, ...], int]] = {
    "spmid": (_write_carbides, ("carbide",), 256),
    "matrix": (partial(_write_carbides, carbide_free=1), ("carbide",), 256),
    "mpmid": (_write_phases, PHASES, 224),
    "grains": (partial(_write_objects, generate_grains), ("grain",), 320),
    "particles": (partial(_write_objects, generate_particles), ("particle",), 320),
}


def _refuse_other_data(directory: Path) -> None:
    stamp = directory / STAMP
    if is_vacant(directory):
        return
    if not stamp.exists() or stamp.read_bytes() != _digest(directory).encode():
        raise InputError(
            f"{directory} holds files that were not generated, or were changed since. "
            "Name a new or empty folder."
        )


def _digest(directory: Path) -> str:
    digest = hashlib.sha256()
    for entry in sorted(directory.iterdir()):
        for path in [] if is_litter(entry) else [entry, *sorted(entry.rglob("*"))]:
            if path.is_file() and not is_litter(path):
                digest.update(path.relative_to(directory).as_posix().encode())
                digest.update(path.read_bytes())
    return digest.hexdigest()

"""Folders of generated micrographs, on which each job of the manual can be tried."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from mmmetallo.errors import InputError
from mmmetallo.files import staged_folder
from mmmetallo.imaging import is_vacant, write_image
from mmmetallo.synth.carbides import generate_carbides
from mmmetallo.synth.particles import generate_particles
from mmmetallo.synth.sections import generate_iron, generate_oxide, generate_pure, generate_steel

SIDE = 512  # of a field; a specimen has four


def _quarters(generate: Callable[[Generator, int], np.ndarray], seed: int) -> list[np.ndarray]:
    """Cut from one image, since a generator makes another material each time."""
    image = generate(np.random.default_rng(seed), 2 * SIDE)
    return [quarter for half in np.vsplit(image, 2) for quarter in np.hsplit(half, 2)]


def _oxides(thickness: float) -> list[np.ndarray]:
    return [generate_oxide(np.random.default_rng(seed), SIDE, thickness) for seed in range(4)]


SPECIMENS: dict[str, Callable[[], list[np.ndarray]]] = {
    "grains/annealed": partial(_quarters, partial(generate_pure, diameter=55), 7),
    "grains/normalised": partial(_quarters, partial(generate_pure, diameter=34), 2),
    "ferrite-pearlite/rolled": partial(_quarters, partial(generate_steel, pearlite=0.3), 0),
    "carbides/spheroidised": partial(_quarters, lambda *given: generate_carbides(*given)[0], 7),
    "cast-iron/heat-1": partial(_quarters, partial(generate_iron, pearlite=0.12), 0),
    "powder/batch-1": partial(_quarters, lambda *given: generate_particles(*given)[0], 11),
    "oxide/100-hours": partial(_oxides, 80),
}


def write_examples(directory: Path) -> None:
    if not is_vacant(directory):
        raise InputError(f"{directory} is not empty. Name a new folder.")
    with staged_folder(directory) as staging:
        for specimen, generate in SPECIMENS.items():
            for number, field in enumerate(generate(), 1):
                write_image(staging / specimen / f"generated-{number}.png", field)

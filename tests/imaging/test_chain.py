import json
import tracemalloc

import numpy as np
import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import CHAINS, apply_chain, halos, morphology, prpca, sauvola, sharpen


def test_the_papers_chains_are_its_stages_in_order(particles):
    colour, sharp = np.dstack([particles] * 3), sharpen(prpca(particles))
    chains = json.loads(json.dumps(CHAINS))
    assert (apply_chain(colour, chains["paper-multi-phase"]) == morphology(sharp)).all()
    binary = morphology(sauvola(sharp, particles="bright"))
    assert (apply_chain(colour, chains["paper-single-phase"]) == binary).all()
    assert chains == CHAINS and apply_chain(colour, []) is colour


@pytest.mark.parametrize("shape", [(1, 1), (2, 40), (17, 17, 3)])
def test_a_constant_image_has_no_particles(shape):
    result = apply_chain(np.full(shape, 90, np.uint8), CHAINS["paper-single-phase"])
    assert result.shape == shape[:2] and not result.any()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"name": "blur"}, "The names are grey, prpca"),
        ("prpca", "Unknown preprocessing step"),
        ({"name": "sharpen", "gian": 2}, "It takes gain, cutoff"),
        ({"name": "sharpen", "gain": "2"}, "a value like 1.0"),
        ({"name": "sharpen", "cutoff": 1e-9}, "from 0.005"),
        ({"name": "sauvola", "window": 50}, "odd"),
        ({"name": "morphology", "radius": 10**6}, "from 1 to 50"),
        ({"name": "prpca", "reading": "paper"}, "'patches' or 'eq13'"),
    ],
)
def test_a_bad_step_says_what_is_allowed(particles, step, message):
    with pytest.raises(InputError, match=message):
        apply_chain(particles, [step])


def test_memory_is_a_few_copies_of_the_image(particles, monkeypatch):
    monkeypatch.setattr(halos, "_TILE", 128)
    image = np.tile(particles, (8, 6))
    tracemalloc.start()
    apply_chain(image, CHAINS["paper-single-phase"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4.5 * image.size  # one float32 copy beside the result would exceed this

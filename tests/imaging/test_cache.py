from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from mmmetallo.imaging import apply_chain, cache, sharpen
from mmmetallo.imaging.cache import apply_chain_cached

STEPS = [{"name": "sharpen"}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MMMETALLO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_only_new_pixels_or_parameters_are_computed(particles, monkeypatch):
    calls = []
    monkeypatch.setattr(cache, "apply_chain", lambda *args: calls.append(1) or apply_chain(*args))
    for image, step, total in [
        (particles, {"name": "sharpen"}, 1),
        (particles.copy(), {"gain": 1.0, "name": "sharpen"}, 1),
        (particles, {"name": "sharpen", "gain": 2.0}, 2),
        (255 - particles, {"name": "sharpen"}, 3),
        (particles.reshape(200, 150), {"name": "sharpen"}, 4),
    ]:
        np.testing.assert_array_equal(apply_chain_cached(image, [step]), apply_chain(image, [step]))
        assert len(calls) == total


@pytest.mark.parametrize("kept", [0, 20, 500])
def test_a_damaged_entry_is_made_again(particles, folder, kept):
    apply_chain_cached(particles, STEPS)
    (entry,) = folder.rglob("*.npy")
    entry.write_bytes(entry.read_bytes()[:kept])
    assert (apply_chain_cached(particles, STEPS) == sharpen(particles)).all()
    assert (np.load(entry) == sharpen(particles)).all()


def test_the_cache_keeps_to_its_limit(particles, folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", limit := 16 * 40_000)
    for shift in range(50):
        apply_chain_cached(np.roll(particles, shift), [{"name": "morphology"}])
    assert limit / 4 < sum(path.stat().st_size for path in folder.rglob("*.npy")) <= limit


def test_an_unwritable_cache_costs_only_time(particles, folder):
    folder.touch()
    with pytest.warns(UserWarning, match="MMMETALLO_CACHE"):
        assert (apply_chain_cached(particles, STEPS) == sharpen(particles)).all()


def test_workers_share_one_entry(particles, folder):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        results = list(pool.map(apply_chain_cached, [particles] * 12, [STEPS] * 12))
    assert all((result == sharpen(particles)).all() for result in results)
    assert len([path for path in folder.rglob("*") if path.is_file()]) == 1

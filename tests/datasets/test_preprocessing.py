import json

import cv2
import numpy as np
import pytest
from mmcv.transforms import Compose
from mmengine.registry import DefaultScope

from mmmetallo.datasets.preprocessing import PRPCA, chain_of
from mmmetallo.errors import InputError
from mmmetallo.imaging import apply_chain, prpca, read_image, write_image

LOAD = {"type": "LoadImageFromFile"}
STAGES = [
    {"type": "mmmetallo.Grey"},
    {"type": "mmmetallo.PRPCA", "cache": False},
    {"type": "mmmetallo.ButterworthSharpen", "gain": 0.5},
    {"type": "mmmetallo.Sauvola", "window": 15, "k": 0.05},
    {"type": "mmmetallo.Morphology"},
]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MMMETALLO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def rgb():
    image = cv2.resize(np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8), (90, 70))
    image[::9, ::7] = 255
    return image


@pytest.mark.parametrize("stages", [STAGES, STAGES[1:3]])
@pytest.mark.parametrize(
    ("scope", "pack"), [("mmseg", "PackSegInputs"), ("mmdet", "PackDetInputs")]
)
def test_a_pipeline_and_its_exported_chain_give_the_same_pixels(tmp_path, rgb, stages, scope, pack):
    pytest.importorskip(scope)
    write_image(path := tmp_path / "a.png", rgb)
    pipeline = [LOAD, *stages, {"type": pack, "meta_keys": ["img_shape"]}]
    expected = apply_chain(read_image(path), json.loads(json.dumps(chain_of(pipeline))))
    assert expected.std() > 10
    with DefaultScope.overwrite_default_scope(scope):
        run = Compose(pipeline)
    for _ in ("computed", "cached"):
        np.testing.assert_array_equal(run({"img_path": str(path)})["inputs"], [expected] * 3)


@pytest.mark.parametrize("shape", [(70, 90), (70, 90, 1), (70, 90, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_shape_and_dtype_are_kept(rgb, shape, dtype):
    grey = rgb[..., 0]
    image = np.broadcast_to(grey if len(shape) == 2 else grey[..., None], shape).astype(dtype)
    result = PRPCA()({"img": image})["img"]
    assert (result.shape, result.dtype) == (shape, dtype)
    assert (np.atleast_3d(result) == prpca(grey)[..., None]).all()


def test_the_cache_can_be_turned_off(rgb, cache):
    PRPCA(cache=False)({"img": rgb})
    assert not cache.exists()
    PRPCA()({"img": rgb})
    assert len(list(cache.rglob("*.npy"))) == 1


def test_an_exported_chain_spells_out_its_defaults():
    assert chain_of([LOAD, {"type": "Resize"}]) == []
    assert chain_of([LOAD, {"type": PRPCA}, {"type": "Resize"}]) == [
        {"name": "prpca", "reading": "patches", "t": 1.0, "only_if_noisy": False}
    ]


@pytest.mark.parametrize(
    "rest", [[{"type": "Resize"}, STAGES[1]], [{"type": "RandomApply", "transforms": [STAGES[1]]}]]
)
def test_a_stage_that_cannot_travel_is_refused(rest):
    with pytest.raises(InputError, match=f"PRPCA comes after or within {rest[0]['type']}"):
        chain_of([LOAD, *rest])

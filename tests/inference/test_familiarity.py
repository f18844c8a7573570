import cv2
import numpy as np
import pytest

from mmmetallo.imaging import read_image, to_grey
from mmmetallo.inference.familiarity import fit_reference, judge
from mmmetallo.synth import generate_carbides, generate_phases


def grains(seed):
    return generate_phases(np.random.default_rng(seed), 224)[0]


@pytest.mark.parametrize("count", [1, 8])
def test_a_blank_field_and_other_structures_are_unfamiliar(count):
    reference = fit_reference(map(grains, range(count)), 64 // count)
    assert judge(reference, grains(0)) is None
    assert "lower contrast" in judge(reference, np.full((17, 17), 90, np.uint8))
    assert judge(reference, generate_carbides(np.random.default_rng(1), 224)[0])


def test_unseen_steel_is_familiar_and_other_alloys_are_not(real_data):
    steel = [to_grey(read_image(path)) for path in sorted(real_data.glob("carbides/images/*"))]
    reference = fit_reference([image for i, image in enumerate(steel) if i not in (3, 8)], 16)
    noise = np.random.default_rng(0).normal(0, 15, steel[0].shape)
    for image in (steel[3], steel[8]):
        zoomed = [cv2.resize(image, None, fx=zoom, fy=zoom) for zoom in (0.5, 1, 2)]
        lit = image * np.linspace(0.6, 1.3, image.shape[1])
        for view in [*zoomed, image + noise, lit, cv2.GaussianBlur(image, (0, 0), 2)]:
            assert judge(reference, view.clip(0, 255).astype(np.uint8)) is None
    for pattern in ("cast_iron/*.JPG", "superalloy/test/*"):
        verdicts = [judge(reference, 255 - read_image(path)) for path in real_data.glob(pattern)]
        assert len(verdicts) >= 3 and all(verdicts)

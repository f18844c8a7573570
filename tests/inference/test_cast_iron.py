import cv2
import numpy as np
import pytest
from pytest import approx

from mmmetallo import analyze
from mmmetallo.analysis.deciding import decide
from mmmetallo.imaging import write_image
from mmmetallo.inference import load_model


def generated_iron(pearlite=0.0, etched=True, seed=0):
    """Nodules in ferrite and mottled pearlite, unevenly lit, and the true mask."""
    random = np.random.default_rng(seed)

    def noise(blur):
        field = cv2.GaussianBlur(random.normal(size=(400, 500)), (0, 0), blur)
        return field / field.std()

    patches = noise(20)
    truth = 2 * (patches < np.quantile(patches, pearlite)).astype(np.uint8)
    image = np.where(truth, 95 + 12 * noise(1.5), 200)
    if etched:
        image[::45] = image[:, ::45] = 70
    for x, y in np.mgrid[45:500:82, 45:400:78].reshape(2, -1).T.tolist():
        cv2.circle(truth, (x, y), int(random.integers(10, 20)), 1, -1)
    image[truth == 1] = 25
    image = cv2.GaussianBlur(image, (0, 0), 0.8) * np.linspace(0.8, 1, 500) + 2 * noise(0.5)
    return image.clip(0, 255).astype(np.uint8), truth


@pytest.mark.parametrize("pearlite", [0, 0.2, 0.5, 0.85])
def test_graphite_is_told_from_pearlite_and_grain_boundaries(pearlite):
    image, truth = generated_iron(pearlite)
    found = load_model("cast-iron").predict(image)
    assert (found.unfamiliar, found.unseen) == (None, ())
    assert (found.mask == 1).mean() == approx((truth == 1).mean(), abs=0.01)
    assert (found.mask == 2).mean() == approx((truth == 2).mean(), abs=0.03)


def test_pearlite_is_a_share_of_the_etched_fields_matrix(tmp_path):
    image, truth = generated_iron(0.3)
    write_image(tmp_path / "both/etched.png", image)
    for name in ("both", "polished"):
        write_image(tmp_path / name / "polished.png", generated_iron(etched=False)[0])
    summary = analyze(tmp_path, model="cast-iron", pixel_size=1).summary
    graphite, pearlite, _ = summary["results"]
    assert (graphite["fields"], pearlite["fields"], pearlite["unfamiliar_fields"]) == (2, 1, 0)
    assert (graphite["nodularity"], graphite["nodules_per_mm2"]) == approx((1, 150), rel=0.05)
    assert pearlite["pearlite_share"] == approx((truth == 2).sum() / (truth != 1).sum(), abs=0.03)
    assert summary["warnings"] == ["No pearlite is given for polished, which looks unetched."]


def test_accepting_a_polished_field_does_not_give_it_a_pearlite_share(tmp_path):
    write_image(tmp_path / "a.png", generated_iron(etched=False)[0])
    analyze(tmp_path, tmp_path / "out", model="cast-iron")
    decide(tmp_path / "out", ["a.png"], accept=True)
    results = analyze(tmp_path, tmp_path / "out", model="cast-iron")
    assert (results.summary["accepted"], results.fields["class"]) == (["a.png"], ["graphite"])


def test_a_blank_is_no_iron():
    assert (
        "no dark graphite" in load_model("cast-iron").predict(np.full((50, 60), 9, "u1")).unfamiliar
    )


def test_pearlite_in_steel_is_not_taken_for_graphite(real_data):
    summary = analyze(real_data / "ferrite_pearlite", model="cast-iron").summary
    assert len(summary["unfamiliar"]) == 4


def test_the_threshold_on_etched_iron_gives_no_nodularity(real_data):
    images, options = real_data / "cast_iron", {"pixel_size": 0.6, "particles": "dark"}
    (plain,) = analyze(images, model="threshold", nodularity="particle", **options).summary[
        "results"
    ]
    assert plain["nodularity"] is None
    graphite, _ = analyze(images, model="cast-iron", pixel_size=0.6).summary["results"]
    assert graphite["nodularity"] == approx(0.8, abs=0.07)

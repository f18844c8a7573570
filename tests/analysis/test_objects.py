"""Grains and touching particles, from a mask or a model to the report."""

import json
import re
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scipy import ndimage

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.imaging import read_raw, write_image
from mmmetallo.tasks import Instances, ModelCard


def grains(count, seed=0, side=400, within=1.0):
    """Voronoi cells, whose seeds lie in that share of the rows, as 16-bit ids."""
    rng = np.random.default_rng(seed)
    seeds = np.zeros((side, side), np.uint16)
    places = rng.choice(int(side * within) * side, count, replace=False)
    seeds.flat[places] = np.arange(1, count + 1)
    nearest = ndimage.distance_transform_edt(
        seeds == 0, return_distances=False, return_indices=True
    )
    return seeds[tuple(nearest)]


def squares(side, size=320):
    """Square grains that the border cuts in half."""
    y, x = (np.indices((size, size)) + side // 2) // side
    return (y * 100 + x + 1).astype(np.uint16)


def lines(ids, width):
    return cv2.morphologyEx(ids, cv2.MORPH_GRADIENT, np.ones((width, width), np.uint8)) > 0


@pytest.fixture
def measure(tmp_path):
    def run(*options, **masks):
        for name, mask in masks.items():
            write_image(tmp_path / f"instances/{name}.png", mask)
        out = tmp_path / "out"
        command = ["measure", str(tmp_path / "instances"), "--out", str(out), "--pixel-size", "1um"]
        assert main([*command, *options]) == 0
        return json.loads((out / "summary.json").read_bytes())

    return run


def test_grains_get_their_g_unasked_and_the_report_leads_with_it(measure, tmp_path, capsys):
    (result,) = measure(a=squares(32), b=squares(32), c=squares(40))["results"]
    densities, chords = 1e6 / np.array([32, 32, 40]) ** 2, np.array([32, 32, 40]) / 1000
    reach = 4.3027 * densities.std(ddof=1) / np.sqrt(3) * np.array([0, -1, 1])
    planimetric = [result[f"grain_size_planimetric{end}"] for end in ("", "_low", "_high")]
    assert planimetric == pytest.approx(3.321928 * np.log10(densities.mean() + reach) - 2.954, 1e-4)
    assert result["grain_size_intercept"] == pytest.approx(
        -6.643856 * np.log10(chords.mean()) - 3.288
    )
    assert not result["duplex"]
    assert "\n  Grain size G, planimetric 6.8 (5.5 to 7.5); " in capsys.readouterr().out
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert re.search('class="label">(.*?)<', page)[1] == "Grain size G, planimetric"
    assert "Elongation" in page


def test_a_duplex_structure_is_called_so(measure):
    fine, coarse = grains(700, within=0.3), grains(30, seed=1) + 1000
    summary = measure(a=np.where(np.arange(400)[:, None] < 120, fine, coarse))
    assert summary["results"][0]["duplex"]
    assert "duplex" in summary["warnings"][0]
    assert not measure(a=grains(300))["results"][0]["duplex"]


def test_touching_particles_have_percentiles_by_number_and_by_volume(measure):
    ids = np.zeros((1000, 1000), np.uint16)
    for number in range(1, 9):
        ids[100:110, 100 + 10 * number : 110 + 10 * number] = number
    ids[110:130, 110:130] = 9
    (result,) = measure(a=ids)["results"]
    small = 20 / np.sqrt(np.pi)
    assert (result["count"], result["d50_um"]) == (9, pytest.approx(small))
    assert result["d10_volume_um"] == pytest.approx(small)
    assert result["d90_volume_um"] == pytest.approx(2 * small)
    assert "grain_size_planimetric" not in result


@pytest.mark.parametrize("width", [2, 5])
def test_the_lines_of_a_class_mask_have_no_area(tmp_path, measure, width):
    ids = grains(80)
    (true,) = measure(a=ids)["results"]
    write_image(tmp_path / "a.png", np.where(lines(ids, width), 40, 200).astype(np.uint8))
    options = {"model": "threshold", "particles": "bright", "grain_size": "particle"}
    found = mmmetallo.analyze(tmp_path / "a.png", pixel_size=1, **options).specimens
    for key in ("grain_size_planimetric", "grain_size_intercept"):
        assert found[key][0] == pytest.approx(true[key], abs=0.06)


def test_a_mask_that_does_not_part_the_grains_gives_no_g(tmp_path):
    broken = lines(grains(80), 3) & (np.indices((400, 400)).sum(0) % 20 > 5)
    write_image(tmp_path / "a.png", np.where(broken, 40, 200).astype(np.uint8))
    options = {"model": "threshold", "particles": "bright", "grain_size": "particle"}
    results = mmmetallo.analyze(tmp_path, pixel_size=1, **options)
    assert np.isnan(results.fields["grain_size_planimetric"][0])
    assert np.isnan(results.specimens["grain_size_intercept"][0])
    assert "not parted" in results.summary["warnings"][0]


def test_a_models_objects_stay_apart_in_every_file_and_through_a_review(
    tmp_path, monkeypatch, read_csv
):
    ids = grains(40, side=200).astype(np.int32)
    ids[100:104, 100:104] = ids[190:, :8] = 41  # a hole in a grain, and an object in two pieces
    found = Instances(ids, np.arange(41) % 2)
    model = SimpleNamespace(name="lab", sha256="", card=ModelCard("instances", ("grain", "twin")))
    model.predict = lambda image, particles, valid: found.within(valid)
    monkeypatch.setattr("mmmetallo.analysis.sources.load_model", lambda spec: model)
    alpha = np.pad(np.full((192, 192), 255, np.uint8), 4)
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([alpha // 2] * 3 + [alpha]))
    out = tmp_path / "out"
    first = mmmetallo.analyze(tmp_path / "a.png", out, pixel_size=1)
    written = read_raw(out / "instances/a.tif")[0]
    assert np.bincount(written.ravel())[first.particles["particle"]].tolist() == list(
        first.particles["area_px"]
    )
    assert first.fields["count"].sum() == 41

    main(["measure", str(out), "--out", str(tmp_path / "measured")])
    main(["review", str(out), "a.png", "--accept"])
    mmmetallo.analyze(tmp_path / "a.png", out, pixel_size=1)
    np.testing.assert_array_equal(read_raw(out / "instances/a.tif")[0] > 0, written > 0)
    for folder in (out, tmp_path / "measured"):
        rows = read_csv(folder / "fields.csv")
        assert [int(row["count"]) for row in rows] == first.fields["count"].tolist()
        assert float(rows[0]["grain_size_intercept"]) == pytest.approx(
            first.fields["grain_size_intercept"][0]
        )


def test_figures_stand_under_their_titles_where_grains_fill_only_some_fields(measure, tmp_path):
    porous = squares(32)
    porous[80:240, 80:240] = 0
    measure("--grain-size", "particle", **{"dense/a": squares(32), "porous/a": porous})
    page = (tmp_path / "out/report.html").read_text("utf-8")
    for kind in ("comparison", "sortable"):
        table = re.search(f'<table class="{kind}">.*?</table>', page, re.S)[0]
        titles, *rows = (
            [re.sub("<.*?>", " ", cell).split() for cell in re.split(r"<t[hd]\b.*?>", row)[1:]]
            for row in table.split("</tr>")[:-1]
        )
        column = [title[:2] for title in titles].index(["Area", "fraction"])
        assert [row[column] for row in rows] == [["100", "%"], ["75.0", "%"]]

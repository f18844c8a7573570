import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image, write_image
from mmmetallo.labels import read_labelled

DISC = 317  # pixels


def analyze(*args, **settings):
    return mmmetallo.analyze(*args, model="threshold", **settings)


def command(*args):
    return main(["analyze", *map(str, args), "--model", "threshold"])


def test_the_command_writes_the_tables_masks_and_labels(tmp_path, micrograph, read_csv, capsys):
    for name, count in [("a/1.png", 2), ("a/2.png", 4), ("b/1.png", 8)]:
        micrograph(tmp_path / "in" / name, count)
    out = tmp_path / "out"
    assert command(tmp_path / "in", "--out", out, "--pixel-size", "500nm") == 0

    fields = read_csv(out / "fields.csv")
    assert [(row["image"], row["count"], row["pixel_size_um"]) for row in fields] == [
        ("a/1.png", "2", "0.5"),
        ("a/2.png", "4", "0.5"),
        ("b/1.png", "8", "0.5"),
    ]
    mask = read_image(out / "masks/b/1.png")
    assert float(fields[2]["area_fraction"]) == pytest.approx(mask.mean())
    assert mask.sum() == pytest.approx(8 * DISC, rel=0.03)
    particles = read_csv(out / "particles.csv")
    assert sum(int(row["area_px"]) for row in particles[6:]) == mask.sum()
    assert {row["touches_border"] for row in particles} == {"False"}
    assert float(particles[0]["diameter_um"]) == pytest.approx(10, rel=0.03)

    a, b = json.loads((out / "summary.json").read_bytes())["results"]
    assert (a["specimen"], a["fields"], b["specimen"], b["count"]) == ("a", 2, "b", 8)
    assert a["area_fraction_ci95"] == pytest.approx(12.706 * a["area_fraction"] / 3, rel=1e-3)
    assert b["area_fraction_ci95"] is None
    np.testing.assert_array_equal(read_labelled(out / "labelme").samples[2].read_mask(), mask)
    printed = capsys.readouterr().out
    assert "Count 8; Median size D50 10." in printed
    assert "bright in 3 fields" in printed
    assert printed.endswith(f"{out / 'report.html'}\n")


def test_python_returns_the_tables_and_needs_no_folder(tmp_path, micrograph):
    micrograph(tmp_path / "a.png")
    results = analyze(str(tmp_path / "a.png"))
    assert results.fields["count"].tolist() == [3]
    assert np.isnan(results.fields["pixel_size_um"]).all()
    assert results.particles["image"].tolist() == ["a.png"] * 3
    assert "in pixels" in results.summary["warnings"][0]
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_summary_json_keeps_its_stored_format(tmp_path, micrograph):
    def layout(value):
        """Each key's path with the type of its value."""
        if isinstance(value, dict):
            return {(key, *below) for key, item in value.items() for below in layout(item)}
        return layout(value[0]) if isinstance(value, list) and value else {(type(value),)}

    stored = json.loads(Path(__file__).with_name("summary-v1.json").read_bytes())
    micrograph(tmp_path / "steel/a.png", 3)
    micrograph(tmp_path / "steel/b.png", 5)
    (tmp_path / "steel/empty.png").touch()
    analyze(tmp_path / "steel", tmp_path / "out", pixel_size="0.5um")
    summary = json.loads((tmp_path / "out/summary.json").read_bytes())
    assert summary["format_version"] == stored["format_version"]
    assert layout(summary) >= layout(stored)


def test_every_format_gives_the_same_measurements(tmp_path, micrograph):
    grey = micrograph()
    for mode in ("L", "RGB", "RGBA", "P"):
        Image.fromarray(grey).convert(mode).save(tmp_path / f"{mode}.png")
    Image.fromarray(grey).save(tmp_path / "bitmap.bmp")
    tifffile.imwrite(tmp_path / "big.tif", grey.astype("u2") * 257, byteorder=">")
    tifffile.imwrite(tmp_path / "twelve.tif", grey.astype("u2") * 16, compression="lzw")
    tifffile.imwrite(tmp_path / "float.tif", grey.astype("f4") / 255)
    fields = analyze(tmp_path).fields
    assert fields["count"].tolist() == [3] * 8
    assert len(set(fields["area_fraction"])) == 1


def test_awkward_names_each_get_their_own_outputs(tmp_path, micrograph):
    names = ["a.png", "a.tif", "a_png.png", "B #1.TIF", "b #1.png", "sub/a.png", "碳化物.png"]
    for count, name in enumerate(names, 1):
        micrograph(tmp_path / "in" / name, count)
    for litter in ("Thumbs.db", "._a.png"):
        (tmp_path / "in" / litter).write_bytes(b"litter")
    results = analyze(tmp_path / "in", tmp_path / "out")
    assert not results.summary["failed"]
    assert [results.fields["count"][results.fields["image"] == name][0] for name in names] == [
        *range(1, 8)
    ]
    masks = list((tmp_path / "out/masks").rglob("*.png"))
    assert len({str(path).lower() for path in masks}) == 7
    assert sorted(round(read_image(path).sum() / DISC) for path in masks) == [*range(1, 8)]
    assert round(read_image(tmp_path / "out/masks/a_png.png").sum() / DISC) == 3


def test_pages_are_fields_and_a_thumbnail_is_not(tmp_path, micrograph):
    with tifffile.TiffWriter(tmp_path / "stack.tif") as stack:
        stack.write(micrograph(count=2))
        stack.write(micrograph()[::8, ::8], subfiletype=1)
        stack.write(micrograph(count=5))
    fields = analyze(tmp_path, tmp_path / "out").fields
    assert (*fields["image"], *fields["count"]) == ("stack.tif#1", "stack.tif#2", 2, 5)
    second = read_labelled(tmp_path / "out/labelme").samples[1]
    np.testing.assert_array_equal(second.read_image(), micrograph(count=5))


@pytest.mark.parametrize("shape", [(1, 1), (17, 17), (213, 320), (40, 4000)])
def test_a_constant_image_of_any_size_has_no_particles(tmp_path, shape):
    write_image(tmp_path / "flat.png", np.full(shape, 90, np.uint8))
    results = analyze(tmp_path, tmp_path / "out")
    assert (results.fields["area_fraction"][0], results.fields["count"][0]) == (0, 0)
    assert read_image(tmp_path / "out/masks/flat.png").shape == shape
    for name in ("fields.csv", "specimens.csv"):
        assert "nan" not in (tmp_path / "out" / name).read_text(encoding="utf-8").split(",")


def test_a_data_bar_stays_out_of_every_figure(tmp_path, micrograph):
    picture = np.tile(micrograph(), (2, 2))
    bar = np.zeros((30, 320), np.uint8)
    cv2.putText(bar, "HV 15 kV  WD 10 mm", (8, 21), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255)
    write_image(tmp_path / "bare.png", picture)
    write_image(tmp_path / "barred.png", np.vstack([picture, bar]))
    fields = analyze(tmp_path).fields
    assert fields["data_bar_rows"].tolist() == [0, 30]
    assert fields["area_fraction"][0] == fields["area_fraction"][1]
    assert analyze(tmp_path / "barred.png", data_bar=0).fields["height_px"][0] == 222
    assert "leaves none" in analyze(tmp_path, data_bar=200).summary["failed"][0]["reason"]


def test_bad_files_are_listed_and_the_rest_is_analysed(tmp_path, micrograph, read_csv):
    micrograph(tmp_path / "good.png")
    whole = (tmp_path / "good.png").read_bytes()
    (tmp_path / "cut.png").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.tif").touch()
    (tmp_path / "huge.pgm").write_bytes(b"P5 900000 900000 255\n0")
    assert command(tmp_path, "--out", tmp_path / "out") == 1
    assert [row["image"] for row in read_csv(tmp_path / "out/fields.csv")] == ["good.png"]
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(f"<dt>{name}</dt>" in page for name in ("cut.png", "empty.tif", "huge.pgm"))
    assert str(tmp_path) not in page


def test_nothing_readable_still_gives_a_report(tmp_path):
    (tmp_path / "empty.png").touch()
    assert command(tmp_path, "--out", tmp_path / "out") == 1
    assert "Nothing could be" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_a_formula_stays_text_in_the_tables(tmp_path, micrograph, read_csv):
    micrograph(tmp_path / "=cmd(1,%s).png")
    analyze(tmp_path, tmp_path / "out")
    for name in ("fields.csv", "particles.csv"):
        assert read_csv(tmp_path / "out" / name)[0]["image"] == "'=cmd(1,%s).png"


def test_mixed_polarity_is_pointed_out_and_can_be_overruled(tmp_path, micrograph):
    write_image(tmp_path / "dark.png", 255 - micrograph(tmp_path / "bright.png"))
    judged = analyze(tmp_path, pixel_size=1)
    assert judged.fields["polarity"].tolist() == ["bright", "dark"]
    assert "may not be one phase" in judged.summary["warnings"][0]
    assert analyze(tmp_path, particles="dark").fields["area_fraction"][0] > 0.9


def test_figures_by_class_are_given_on_request(tmp_path, micrograph):
    micrograph(tmp_path / "a.png")
    asked = {"nodularity": "particle", "grain_size": ["particle"], "rolling_direction": "vertical"}
    (result,) = analyze(tmp_path, pixel_size=1, **asked).summary["results"]
    assert (result["nodularity"], result["anisotropy_index"]) == (1, 1)
    assert result["grain_size_planimetric"] == pytest.approx(8.67, abs=0.05)
    with pytest.raises(InputError, match=r"no class 'graphite'.*particle"):
        analyze(tmp_path, nodularity="graphite")


def test_analysing_imports_no_heavy_library(tmp_path, micrograph):
    micrograph(tmp_path / "a.png")
    script = (
        "import sys, mmmetallo; mmmetallo.analyze(sys.argv[1], model='threshold');"
        "print({'torch', 'pandas', 'matplotlib', 'scipy', 'skimage'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"set()"


def test_real_files_bring_their_scale_and_data_bar(tmp_path, real_data):
    shutil.copy(real_data / "instruments/uhcs_micrograph1.tif", tmp_path)
    (field,) = analyze(tmp_path).summary["fields"]
    assert field["pixel_size_um"] == pytest.approx(0.03914, rel=1e-3)
    assert (field["data_bar_rows"], field["scale_origin"]) == (38, "Olympus SIS metadata")


def test_specimens_stay_apart_and_stand_in_natural_order(tmp_path, micrograph):
    for name in ("10 h/a.png", "2 h/a.png", "a.png", "steel/a.png"):
        micrograph(tmp_path / "steel" / name)
    specimens = analyze(tmp_path / "steel").specimens["specimen"]
    assert specimens.tolist() == ["2 h", "10 h", "steel (top folder)", "steel"]

import numpy as np
import pytest
from PIL import Image

from mmmetallo.cli import main
from mmmetallo.imaging import write_image


@pytest.fixture
def measure(tmp_path, read_csv):
    def run(*options, masks=tmp_path / "masks", status=0):
        assert main(["measure", str(masks), "--out", str(tmp_path / "out"), *options]) == status
        return read_csv(tmp_path / "out/fields.csv")

    return run


def squares(*values):
    mask = np.zeros((50, 100), np.uint8)
    for index, value in enumerate(values):
        mask[20:30, 10 + 20 * index : 20 + 20 * index] = value
    return mask


def test_255_is_a_class_and_every_field_has_every_class(tmp_path, measure):
    write_image(tmp_path / "masks/a.png", squares(85, 255, 255))
    write_image(tmp_path / "masks/b.png", squares())
    assert [(row["class"], row["area_fraction"], row["count"]) for row in measure()] == [
        ("value 85", "0.02", "1"),
        ("value 255", "0.04", "2"),
        ("value 85", "0", "0"),
        ("value 255", "0", "0"),
    ]
    assert not (tmp_path / "out/masks").exists()


def test_masks_among_their_micrographs_are_measured_alone(tmp_path, measure, micrograph):
    write_image(tmp_path / "masks/a.png", micrograph()[:50, :100])
    write_image(tmp_path / "masks/a_Simple Segmentation.png", squares(1) + 1)
    assert [(row["image"], row["area_fraction"]) for row in measure()] == [
        ("a_Simple Segmentation.png", "0.02")
    ]


def test_empty_masks_are_a_result(tmp_path, measure):
    write_image(tmp_path / "masks/a.png", squares())
    assert [row["area_fraction"] for row in measure()] == ["0"]


def test_a_declaration_gives_names_scale_and_what_to_ignore(tmp_path, measure, read_csv):
    write_image(tmp_path / "masks/a.png", squares(1, 1, 9))
    declaration = tmp_path / "lab.yaml"
    declaration.write_text("classes: {'@pore': 1}\nignore: 9\nignore_margin: 10\npixel_size: 2um")
    (row,) = measure("--declaration", str(declaration))
    assert (row["class"], row["pixel_size_um"]) == ("'@pore", "2")
    assert float(row["area_fraction"]) == pytest.approx(200 / (30 * 80 - 100))
    particles = read_csv(tmp_path / "out/particles.csv")
    assert [row["touches_border"] for row in particles] == ["True", "False"]

    declaration.write_text("classes: {'@pore': 1}\nignore: 9\ndata_bar_rows: 10")
    (row,) = measure("--declaration", str(declaration))
    assert float(row["area_fraction"]) == pytest.approx(200 / (40 * 100 - 100))


def test_a_jpeg_mask_fails_with_its_cause(tmp_path, measure, capsys):
    write_image(tmp_path / "masks/a.png", squares(255))
    Image.fromarray(squares(255, 255)).save(tmp_path / "masks/b.jpg")
    assert [row["image"] for row in measure(status=1)] == ["a.png"]
    assert "JPEG" in capsys.readouterr().out


def test_the_masks_of_an_analysis_measure_the_same(tmp_path, measure, micrograph, read_csv):
    micrograph(tmp_path / "a.png")
    first = tmp_path / "first"
    main(["analyze", str(tmp_path / "a.png"), "--out", str(first), "--model", "threshold"])
    (analysed,), (measured,) = read_csv(first / "fields.csv"), measure(masks=first / "masks")
    for key in ("area_fraction", "count", "d50_px", "circularity"):
        assert measured[key] == analysed[key]


def test_a_split_takes_the_class_names_of_its_set(tmp_path, generated, read_csv):
    assert main(["measure", str(generated / "spmid/val"), "--out", str(tmp_path / "out")]) == 0
    assert [row["class"] for row in read_csv(tmp_path / "out/specimens.csv")] == ["carbide"]


def test_a_matrix_with_a_name_gets_its_area_fraction(tmp_path, measure, capsys):
    write_image(tmp_path / "masks/a.png", squares(1, 2, 2))
    write_image(tmp_path / "masks/b.png", squares(1))
    assert "matrix_fraction" not in measure()[0]
    declaration = "background: ferrite\nclasses: {pearlite: 1, bainite: 2}"
    (tmp_path / "masks/labels.yaml").write_text(declaration)
    assert [row["matrix_fraction"] for row in measure()] == ["0.94", "0.94", "0.98", "0.98"]
    assert "ferrite (the matrix):\n  Area fraction 96.0 +/- 25.4 %" in capsys.readouterr().out
    shown = (tmp_path / "out/report.html").read_text("utf-8").partition('id="matrix"')[2]
    assert "ferrite" in shown[:50]
    assert ">96.0<" in shown[:400]

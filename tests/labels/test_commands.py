import cv2
import numpy as np
import pytest

from mmmetallo.cli import main
from mmmetallo.imaging import read_image
from mmmetallo.imaging.draw import class_colours
from mmmetallo.labels import label_statistics, read_labelled


def run(*arguments):
    return main([str(argument) for argument in arguments])


def test_statistics(folder):
    folder.masked("a", 0, 1, 255), folder.masked("b", 1, 0, 1, 0, 0, 0)
    folder.declare("classes: [carbide, pore]\nignore: 255")
    labelled = folder.sound()
    statistics = label_statistics(labelled.samples, labelled.classes)
    carbide, pore = statistics.classes
    assert (carbide.images, carbide.objects, carbide.pixel_share) == (2, 3, pytest.approx(0.4))
    assert (carbide.size[50], carbide.long_side[50]) == (20, 40)
    assert (pore.objects, pore.size) == (0, {})
    assert statistics.ignored_share == pytest.approx(1 / 6)
    assert statistics.objects.tolist() == [[1, 0], [2, 0]]


def test_check_prints_the_classes_and_draws_without_changing_the_set(folder, capsys):
    folder.boxed("a", "pore"), folder.boxed("b", "pore", "pore")
    assert run("check", folder.root, "--draw", folder.root) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "pore 2 3 6.2% 12 / 12 / 12 #e69f00" in lines and "0 error(s), 0 warning(s)." in lines
    assert (read_image(folder.root / "a.png.overlay.png")[5, 5] == class_colours(1)[0]).all()
    assert len(folder.sound().samples) == 2


def test_check_lists_every_problem_and_fails(folder, capsys):
    for name in "abcd":
        folder.boxed(name, "pore")
    folder.text("b.json", "{")
    folder.path("c.png").write_bytes(folder.path("c.png").read_bytes()[:500])
    folder.text("d.png", "")
    assert run("check", folder.root) == 1
    printed = capsys.readouterr().out
    for part in "b.json: not valid JSON", "c.png: the file is damaged", "d.png: the file is empty":
        assert part in printed
    assert "1 labelled images" in printed and "3 error(s)" in printed


@pytest.fixture
def particles(folder):
    for seed, name in enumerate(["train/a.png", "train/a.tif", "val/A/=b.png"]):
        noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=folder.size), (0, 0), 1.5)
        folder.image(f"images/{name}")
        folder.picture(f"masks/{name}", np.digitize(noise, [-0.2, -0.1]).astype(np.uint8))
    folder.declare("classes: [pore, carbide]\nignore_margin: 2\npixel_size: 0.5um")
    return folder


@pytest.mark.parametrize("to", ["coco", "masks"])
def test_converted_labels_read_back_the_same(particles, tmp_path, to):
    assert run("convert", particles.root, "--to", to, "--out", tmp_path / "out") == 0
    before, after = particles.sound(), read_labelled(tmp_path / "out")
    assert after.classes == before.classes and after.problems == []
    for old, new in zip(before.samples, after.samples, strict=True):
        assert (new.split, new.field.um_per_px()) == (old.split, 0.5)
        assert (new.read_image() == old.read_image()).all()
        assert (new.read_mask() == old.read_mask()).all()


def test_pycocotools_reads_the_converted_objects(particles, tmp_path):
    coco = pytest.importorskip("pycocotools.coco")
    particles.declare("")
    run("convert", particles.root, "--to", "coco", "--out", tmp_path / "out")
    written = coco.COCO(tmp_path / "out/annotations/val.json")
    objects, sample = written.dataset["annotations"], particles.sound().samples[-1]
    mask = sum(written.annToMask(own) * own["category_id"] for own in objects)
    assert (mask == sample.read_mask()).all()
    boxes = [[x, y, x + width, y + height] for x, y, width, height in (o["bbox"] for o in objects)]
    assert sorted(boxes) == sorted(sample.read_boxes()[0].tolist())


def test_boxes_keep_their_flags_in_coco(folder, tmp_path):
    folder.image("a.png")
    folder.voc("a.xml", "a.png", ("pore", 6, 6, 9, 9, 1), ("crack", 51, 2, 60, 40, 0))
    run("convert", folder.root, "--to", "coco", "--out", tmp_path / "out")
    found = read_labelled(tmp_path / "out").samples[0].read_boxes()
    assert [part.tolist() for part in found] == [[[6, 6, 9, 9], [51, 2, 60, 40]], [1, 0], [1, 0]]


def test_convert_overwrites_nothing_and_leaves_no_half_result(particles, tmp_path, capsys):
    for out in particles.root / "new", tmp_path:
        assert run("convert", particles.root, "--to", "masks", "--out", out) == 1
        assert "Name a new folder" in capsys.readouterr().err
    last = particles.path("images/val/A/=b.png")
    last.write_bytes(last.read_bytes()[:500])
    assert run("convert", particles.root, "--to", "masks", "--out", tmp_path / "out") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize(
    ("stored", "declaration", "warns"),
    [
        (None, "partial: true", True),
        (None, "ignore_margin: 2", False),
        ((0, 1), "partial: true", True),
        ((0, 1, 255), "ignore: 255", True),
    ],
)
def test_convert_warns_where_coco_loses_unlabelled_pixels(
    folder, tmp_path, capsys, stored, declaration, warns
):
    if stored:
        folder.masked("a", *stored)
    else:
        folder.boxed("a", "pore")
    folder.declare(declaration)
    assert run("convert", folder.root, "--to", "coco", "--out", tmp_path / "out") == 0
    assert ("have become background" in capsys.readouterr().out) == warns


@pytest.mark.parametrize("to", ["coco", "masks"])
def test_rows_that_were_declared_no_data_bar_stay_through_convert(folder, tmp_path, to):
    image = folder.image("a.png", (240, 320))
    image[200:] = 0
    cv2.putText(image, "SE 10 kV 5 um", (10, 228), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 1)
    folder.picture("a.png", image)
    folder.picture("a_mask.png", np.eye(240, 320, dtype=np.uint8))
    folder.declare("data_bar_rows: 0")
    assert run("convert", folder.root, "--to", to, "--out", tmp_path / "out") == 0
    assert read_labelled(tmp_path / "out").samples[0].size == (240, 320)


def test_a_declared_specimen_pattern_stays_through_convert(folder, tmp_path):
    folder.boxed("images/s1-top", "pore"), folder.boxed("images/s2-top", "pore")
    folder.declare(r"specimen: '^s(\d)'")
    assert run("convert", folder.root, "--to", "coco", "--out", tmp_path / "out") == 0
    assert [each.field.specimen for each in read_labelled(tmp_path / "out").samples] == ["1", "2"]

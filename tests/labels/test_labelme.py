import base64
import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from skimage.measure import points_in_poly

from mmmetallo.labels import read_labelled
from mmmetallo.labels.formats import text_files
from mmmetallo.labels.formats.labelme_writer import polygons, rectangles, write_labelme

BOX = ("pore", "rectangle", [[5, 5], [20, 15]])


def encoded(pixels):
    return base64.b64encode(cv2.imencode(".png", pixels)[1]).decode()


def test_a_rectangle_drawn_backwards(folder):
    folder.image("a.png", (120, 160))
    folder.labelme("a.json", ("pore", "rectangle", [[150, 98], [80, 28]]))
    labelled = folder.sound()
    assert labelled.kind == "boxes"
    assert labelled.samples[0].read_boxes()[0].tolist() == [[80, 28, 150, 98]]
    mask = labelled.samples[0].read_mask()
    assert mask[28:98, 80:150].all() and mask.sum() == 70 * 70


def test_every_shape_with_an_area_gives_a_box_and_a_mask(folder):
    folder.image("a.png")
    folder.labelme(
        "a.json",
        ("a", "polygon", [[0, 0], [10, 0], [10, 4], [4, 4], [4, 10], [0, 10]]),
        ("b", "circle", [[30, 20], [36, 28]]),
        ("c", "mask", [[50, 2], [52, 4]], {"mask": encoded(np.eye(3, dtype=np.uint8))}),
        ("d", "rectangle", [[0, 30], [2, 32]], {"group_id": 0}),
        ("d", "rectangle", [[8, 36], [10, 38]], {"group_id": 0}),
        ("__ignore__", "rectangle", [[55, 35], [60, 40]]),
    )
    labelled = folder.sound()
    assert labelled.classes == ("a", "b", "c", "d") and labelled.kind == "masks"
    boxes, mask = labelled.samples[0].read_boxes()[0], labelled.samples[0].read_mask()
    assert boxes.tolist() == [[0, 0, 10, 10], [20, 10, 40, 30], [50, 2, 53, 5], [0, 30, 10, 38]]
    rows, columns = np.indices(folder.size) + 0.5
    assert ((mask == 2) == (np.hypot(columns - 30, rows - 20) < 10)).all()
    assert (mask[2:5, 50:53] == 3 * np.eye(3)).all()
    assert [(mask == index).sum() for index in (1, 4, 255)] == [64, 8, 25]


@pytest.mark.parametrize(
    ("kind", "count"), [("point", 1), ("line", 2), ("linestrip", 3), ("polygon", 2)]
)
def test_shapes_without_an_area_are_listed(folder, kind, count):
    folder.image("a.png")
    folder.labelme("a.json", BOX, ("crack", kind, [[1, 1], [9, 3], [4, 8]][:count]))
    assert f"shape 2 ('crack'), a {count}-point {kind}" in folder.only_problem(fatal=False)
    assert folder.read().classes == ("pore",)


@pytest.mark.parametrize(
    ("image", "stated"),
    [
        ("img/a.jpg", r"..\img\a.jpg"),
        ("img/other.jpg", r"..\img\other.jpg"),
        ("json/a.jpg", r"C:\Users\x\a.jpg"),
        ("json/a.TIF", "before renaming.png"),
        ("img/試料 #1.png", "/gone/試料 #1.png"),
        ("../outside/b.png", "../../outside/b.png"),
    ],
)
def test_the_image_is_found(folder, image, stated):
    folder.path("json/a.json")
    folder.image(image)
    folder.labelme("json/a.json", BOX, imagePath=stated)
    assert folder.sound().samples[0].field.path == (folder.root / image).resolve()


def test_an_image_that_is_only_inside_the_file(folder):
    pixels = folder.stripes(10, 200)
    folder.labelme("a.json", BOX, imageData=encoded(pixels))
    (sample,) = folder.sound().samples
    assert (sample.read_image() == pixels).all() and sample.read_mask().sum() == 150
    assert sample.field.um_per_px() is None


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1)])
def test_labels_line_up_with_an_exif_turned_jpeg(folder, orientation, turns):
    shown = np.zeros(folder.size, np.uint8)
    shown[5:15, 5:20] = 255
    exif = Image.Exif()
    exif[274] = orientation
    folder.picture("a.jpg", np.rot90(shown, turns), exif=exif)
    folder.labelme("a.json", BOX, imagePath="a.jpg", imageHeight=40, imageWidth=60)
    (sample,) = folder.sound().samples
    assert ((sample.read_image() > 127) == sample.read_mask()).all()


def test_an_image_resized_since_it_was_labelled(folder):
    folder.image("a.png")
    folder.labelme("a.json", BOX, imageHeight=80, imageWidth=120)
    assert "labels 120x80 pixels, but a.png has 60x40" in folder.only_problem(fatal=True)


def test_a_clean_field_is_kept_and_an_unlabelled_image_is_not(folder):
    folder.boxed("a", "pore"), folder.boxed("clean"), folder.image("unlabelled.png")
    assert "unlabelled.png: an image without labels" in folder.only_problem(fatal=False)
    _, clean = folder.read().samples
    assert clean.read_boxes()[0].shape == (0, 4) and not clean.read_mask().any()


def test_spellings_are_merged_and_reported(folder):
    folder.boxed("a", "Ferrite", "ferrite ", "FERRITE")
    labelled = folder.read()
    assert labelled.classes == ("ferrite",)
    assert labelled.samples[0].read_boxes()[1].tolist() == [0, 0, 0]
    assert [problem.message for problem in labelled.problems] == [
        f"{name!r} is merged into the class 'ferrite'"
        for name in ("Ferrite", "ferrite ", "FERRITE")
    ]


def test_a_typing_error_among_declared_classes(folder):
    folder.boxed("a", "perlite")
    folder.declare("classes: [ferrite, pearlite]")
    assert "Did you mean 'pearlite'?" in folder.only_problem(fatal=True)


def test_a_byte_order_mark_is_read(folder):
    folder.image("a.png")
    folder.labelme("a.json", ("珠光体", *BOX[1:]), encoding="utf-8-sig")
    assert folder.sound().classes == ("珠光体",)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_named_as_the_cause(folder, encoding):
    folder.image("a.png")
    folder.labelme("a.json", ("珠光体", *BOX[1:]), encoding=encoding)
    assert "a.json: its encoding is not UTF-8" in folder.only_problem(fatal=True)


def test_boxes_are_clipped_and_empty_ones_listed(folder):
    folder.image("a.png")
    corners = [[-5, 30], [10, 50]], [[7, 7], [7, 20]], [[70, 0], [80, 9]]
    folder.labelme("a.json", *[("pore", "rectangle", points) for points in corners])
    labelled = folder.read()
    assert labelled.samples[0].read_boxes()[0].tolist() == [[0, 30, 10, 40]]
    for problem, cause in zip(labelled.problems, ("zero area", "outside", "clipped"), strict=True):
        assert cause in problem.message and not problem.fatal


def test_thousands_of_grains_and_a_long_band_are_all_kept(folder):
    folder.image("a.png", (700, 2000))
    corners = [[[x, y], [x + 20, y + 20]] for x in range(0, 2000, 20) for y in range(0, 600, 20)]
    grains = [("grain", "rectangle", points) for points in corners]
    folder.labelme("a.json", ("band", "rectangle", [[0, 620], [2000, 680]]), *grains)
    boxes, classes, _ = folder.sound().samples[0].read_boxes()
    assert np.bincount(classes).tolist() == [1, 3000] and boxes[0].tolist() == [0, 620, 2000, 680]


@pytest.mark.parametrize("limit", ["MAX_JSON_BYTES", "MAX_OBJECTS"])
def test_limits(folder, monkeypatch, limit):
    folder.boxed("a", "pore", "pore")
    monkeypatch.setattr(text_files, limit, 1)
    assert "over the limit" in folder.only_problem(fatal=True)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(3, 12))
def test_a_polygon_covers_the_pixels_whose_centres_it_holds(new_folder, seed, corners):
    folder, points = new_folder(), np.random.default_rng(seed).uniform(-20, 70, (corners, 2))
    folder.image("a.png")
    folder.labelme("a.json", ("pore", "polygon", points.tolist()))
    centres = np.indices(folder.size).reshape(2, -1)[::-1].T + 0.5
    assert (folder.read().samples[0].read_mask().ravel() == points_in_poly(centres, points)).all()


def written(folder, mask, classes=("a", "b")):
    folder.image("images/a.png", mask.shape)
    target = folder.root / "out/labelme/sub/a.json"
    write_labelme(target, folder.root / "images/a.png", mask.shape, list(polygons(mask, classes)))
    return target


def read_back(target, classes=("a", "b")):
    return read_labelled(target.parents[1]).with_classes(classes, "matrix").samples[0].read_mask()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    arrays(
        np.uint8,
        st.tuples(st.integers(1, 16), st.integers(1, 16)),
        elements=st.sampled_from([0, 1, 1, 2, 255]),
    )
)
def test_any_written_mask_reads_back_exactly(new_folder, mask):
    assert (read_back(written(new_folder(), mask)) == mask).all()


@pytest.mark.parametrize("sigma", [0.3, 1, 4, 30])
def test_networks_and_particles_read_back_exactly(folder, sigma):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(150, 200)), (0, 0), sigma)
    mask = np.array([2, 0, 1], np.uint8)[np.digitize(noise, np.quantile(noise, [0.2, 0.4]))]
    assert (read_back(written(folder, mask)) == mask).all()


def test_a_written_file_is_fit_to_correct(folder):
    mask = np.zeros(folder.size, np.uint8)
    cv2.circle(mask, (20, 20), 15, 1, -1)
    mask[15:25, 15:25], mask[19:21, 19:21] = 0, 2
    target = written(folder, mask)
    content = json.loads(target.read_text())
    assert content["imagePath"] == "../../../images/a.png" and content["imageData"] is None
    ring, hole, island = content["shapes"]
    assert [shape["label"] for shape in content["shapes"]] == ["a", "_background_", "b"]
    assert ring["group_id"] == hole["group_id"] != island["group_id"]
    assert len(ring["points"]) < 62  # half of the 124 pixel edges around it

    content["shapes"] = [ring, hole | {"group_id": None, "points": [[0, 0], [60, 0], [0, 1e3]]}]
    target.write_text(json.dumps(content))
    assert not read_back(target).any()


def test_written_boxes_read_back_after_the_folder_has_moved(folder):
    folder.image("a.png")
    boxes = np.array([[1.25, 2, 30, 9.5], [4, 4, 8, 8]], np.float32)
    shapes = rectangles(boxes, ["y", "x"])
    write_labelme(folder.root / "labelme/a.json", folder.root / "a.png", folder.size, shapes)
    moved = shutil.move(folder.root, folder.root.with_name("moved"))
    found, classes, _ = read_labelled(moved / "labelme").samples[0].read_boxes()
    assert (found == boxes).all() and classes.tolist() == [1, 0]


def test_odd_characters_in_a_class_name(folder):
    folder.boxed("a", "upper\xa0bainite")
    assert folder.read().classes == ("upper bainite",)
    folder.boxed("a", "pore\0")
    assert "control character" in folder.only_problem(fatal=True)

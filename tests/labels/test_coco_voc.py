import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmmetallo.errors import InputError
from mmmetallo.labels import label_statistics

BOX = {"bbox": [5, 5, 15, 10]}


def test_coco_categories_are_matched_by_name(folder):
    folder.image("a.png")
    categories = (7, "ferrite"), (0, "pearlite"), (3, "never used")
    folder.coco("x.json", ["a.png"], [BOX | {"category_id": id_} for id_ in (0, 7)], categories)
    assert folder.sound().classes == ("ferrite", "pearlite")
    assert folder.read().samples[0].read_boxes()[1].tolist() == [1, 0]
    folder.declare("classes: [pearlite, ferrite]")
    boxes, classes, _ = folder.sound().samples[0].read_boxes()
    assert classes.tolist() == [0, 1] and boxes.tolist() == [[5, 5, 20, 15]] * 2


def test_coco_polygons_runs_and_crowds(folder):
    folder.image("a.png"), folder.image("clean.png")
    squares = [[0, 0, 4, 0, 4, 4, 0, 4], [6, 0, 8, 0, 8, 2, 6, 2]]
    runs = {"size": [40, 60], "counts": [410, 5, 35, 5, 1945]}
    annotations = [{"segmentation": squares}, {"segmentation": runs, "iscrowd": 1}]
    folder.coco("x.json", ["a.png", "clean.png"], annotations)
    labelled = folder.sound()
    sample, clean = labelled.samples
    boxes, _, difficult = sample.read_boxes()
    assert boxes.tolist() == [[0, 0, 8, 4], [10, 10, 12, 15]] and difficult.tolist() == [0, 1]
    expected = np.zeros(folder.size)
    expected[:4, :4] = expected[:2, 6:8] = expected[10:15, 10:12] = 1
    assert (sample.read_mask() == expected).all() and not clean.read_mask().any()
    assert labelled.kind == "boxes"


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.floats(0.003, 1))
def test_compressed_runs_agree_with_pycocotools(new_folder, seed, density):
    coco_mask = pytest.importorskip("pycocotools.mask")
    folder = new_folder()
    mask = np.random.default_rng(seed).random(folder.size) < density
    runs = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    folder.image("a.png")
    folder.coco("x.json", ["a.png"], [{"segmentation": runs | {"counts": runs["counts"].decode()}}])
    (sample,) = folder.sound().samples
    x, y, width, height = coco_mask.toBbox(runs)
    assert (sample.read_mask() == mask).all()
    assert sample.read_boxes()[0].tolist() == [[x, y, x + width, y + height]]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        (BOX | {"category_id": 9}, "no category has the id 9"),
        ({"bbox": [1, 2, float("nan"), 4]}, "no number"),
        ({"segmentation": {"size": [40, 60], "counts": [5, 10**12]}}, "do not fill the image"),
    ],
)
def test_a_faulty_coco_annotation_is_named(folder, annotation, cause):
    folder.image("a.png")
    folder.coco("x.json", ["a.png"], [BOX, annotation])
    message = folder.only_problem(fatal=True)
    assert "x.json: annotation 2" in message and cause in message


@pytest.mark.parametrize("filename", ["a.1", "a.1.jpg", "stale.png", ""])
def test_voc_edges_are_as_written_and_it_keeps_difficult_objects_apart(folder, filename):
    folder.image("JPEGImages/a.1.jpg")
    folder.voc(
        "Annotations/a.1.xml", filename, ("pore", 1, 1, 60, 40, 0), ("pore", 6, 6, 9.5, 9, 1)
    )
    boxes, _, difficult = folder.sound().samples[0].read_boxes()
    assert boxes.tolist() == [[1, 1, 60, 40], [6, 6, 9.5, 9]] and difficult.tolist() == [0, 1]


def test_voc_with_a_size_of_zero(folder):
    folder.image("a.png")
    folder.voc("a.xml", "a.png", ("pore", 6, 6, 9, 9, 0), size=(0, 0))
    assert folder.sound().samples[0].read_mask().sum() == 9


def test_only_the_original_voc_counts_from_one(folder):
    folder.image("a.png")
    folder.voc("a.xml", "a.png", ("pore", 1, 1, 60, 40, 0))
    source = "<source><database>The VOC2007 Database</database></source><size>"
    folder.text("a.xml", folder.path("a.xml").read_text().replace("<size>", source))
    assert folder.sound().samples[0].read_boxes()[0].tolist() == [[0, 0, 60, 40]]


def test_xml_entities_are_never_expanded(folder):
    folder.text("a.xml", '<!DOCTYPE a [<!ENTITY e "pore">]><annotation>&e;</annotation>')
    assert "DOCTYPE" in folder.only_problem(fatal=True)


def places_in(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.booleans(), st.data())
def test_a_damaged_entry_gives_a_problem_or_sound_labels_but_no_crash(new_folder, is_coco, data):
    folder = new_folder()
    folder.image("a.png")
    if is_coco:
        runs = {"segmentation": {"size": [40, 60], "counts": [400, 50, 1950]}, "iscrowd": 1}
        folder.coco("a.json", ["a.png"], [BOX | {"segmentation": [[1, 1, 9, 1, 9, 9]]}, runs])
    else:
        circle = "a", "circle", [[5, 5], [9, 9]], {"group_id": 1}
        bitmap = "a", "mask", [[1, 1], [2, 2]], {"mask": "AAAA"}
        folder.labelme("a.json", circle, bitmap, imageHeight=40, imageWidth=60, imageData=None)
    content = json.loads(folder.path("a.json").read_text())
    node, key = data.draw(st.sampled_from(list(places_in(content))))
    junk = [None, "", "x", "\0", "x" * 5000, -3, 1e300, 10**400, float("inf"), [], [[]], {}, True]
    node[key] = data.draw(st.sampled_from(junk))
    folder.text("a.json", json.dumps(content))
    try:
        labelled = folder.read()
    except InputError:
        return
    statistics = label_statistics(labelled.samples, labelled.classes)
    assert statistics.samples or any(p.fatal for p in labelled.problems + statistics.problems)
    assert (statistics.boxes >= 0).all() and (statistics.boxes <= [60, 40, 60, 40]).all()

import base64
import csv
import json
import math

import cv2
import numpy as np
import pytest

BLACK, PINK, BLUE = (0, 0, 0), (250, 50, 83), (51, 221, 255)


def boxes_in(labelled, number=0):
    return labelled.samples[number].read_boxes()[0].astype(float).round(1).tolist()


def cvat(folder, shapes, image='name="a.png"'):
    images = f'<image id="0" {image} width="60" height="40">{shapes}</image>'
    folder.text("annotations.xml", f"<annotations><version>1.1</version>{images}</annotations>")


def test_cvat_shapes(folder):
    folder.image("images/a.png")
    cvat(
        folder,
        '<box label="a" xtl="1.5" ytl="2" xbr="8" ybr="6"/><tag label="sound"/>'
        '<box label="b" xtl="10" ytl="10" xbr="20" ybr="14" rotation="90.00"/>'
        '<ellipse label="c" cx="40" cy="20" rx="10" ry="2" rotation="45"/>'
        '<mask label="d" rle="3, 3, 2, 1" left="50" top="1" width="3" height="3"/>'
        '<polygon label="e" points="0,30;8,30;8,38;0,38" group_id="1"/>'
        '<polygon label="e" points="10,30;12,30;12,32;10,32" group_id="1"/>',
    )
    labelled = folder.sound()
    boxes, mask = boxes_in(labelled), labelled.samples[0].read_mask()
    assert boxes[:2] == [[1.5, 2, 8, 6], [13, 7, 17, 17]]
    assert boxes[3:] == [[50, 2, 53, 4], [0, 30, 12, 38]]
    assert (mask[25, 45], mask[14, 45]) == (3, 0)  # turned clockwise
    assert mask[2:4, 50:53].tolist() == [[4, 4, 4], [0, 0, 4]] and (mask == 5).sum() == 68


def test_cvat_layers_and_subsets(folder):
    folder.image("images/Train/a.png"), folder.image("images/Validation/a.png")
    box = '<box label="{}" xtl="0" ytl="0" xbr="9" ybr="9" z_order="{}"/>'
    cvat(folder, box.format("a", 1) + box.format("b", 0), 'name="a.png" subset="Validation"')
    (sample,) = folder.read().samples
    assert (sample.split, sample.read_mask().max()) == ("val", 1)


@pytest.mark.parametrize(
    ("shape", "cause", "fatal"),
    [
        ('<polyline label="a" points="1,1;5,5;9,1"/>', "encloses nothing", False),
        ('<mask label="a" rle="1, 9" left="0" top="0" width="2" height="2"/>', "do not fill", True),
        ('<box label="a" xtl="1"/>', "lacks 'ytl'", True),
    ],
)
def test_a_cvat_shape_that_cannot_be_used_is_named(folder, shape, cause, fatal):
    folder.image("a.png")
    cvat(folder, '<box label="a" xtl="0" ytl="0" xbr="9" ybr="9"/>' + shape)
    assert cause in folder.only_problem(fatal)


@pytest.mark.parametrize("has_attributes", [True, False])
def test_cvats_brush_masks_in_coco_are_no_crowds(folder, has_attributes):
    folder.image("images/default/a.png")
    brush = {"segmentation": {"size": [40, 60], "counts": [410, 5, 1985]}, "iscrowd": 1}
    plain = {"attributes": {"occluded": False}}
    objects = [brush | plain, {"bbox": [1, 1, 5, 5]} | plain] if has_attributes else [brush] * 2
    folder.coco("annotations/instances_default.json", ["a.png"], objects)
    assert folder.sound().samples[0].read_boxes()[2].tolist() == [False, False]


@pytest.mark.parametrize("stored", ["colours", "palette", "indices"])
def test_cvats_voc_export_of_masks(folder, stored):
    folder.image("JPEGImages/a.png"), folder.voc("Annotations/a.xml", "a.png")
    folder.text("ImageSets/Segmentation/default.txt", "a\n")
    legend = "background:0,0,0::\ncrack:51,221,255::\npore:250,50,83::\nunused:1,200,3::\n"
    folder.text("labelmap.txt", f"# label:color_rgb:parts:actions\n{legend}")
    indices = folder.stripes(0, 2, 2, 1)
    pixels = np.uint8([BLACK, BLUE, PINK])[indices] if stored == "colours" else indices
    palette = [*BLACK, *BLUE, *PINK] if stored == "palette" else None
    folder.picture("SegmentationClass/a.png", pixels, palette)
    folder.picture("SegmentationObject/a.png", folder.stripes(BLACK, PINK, BLUE, (0, 128, 0)))
    labelled = folder.sound()
    assert (labelled.kind, labelled.classes) == ("masks", ("crack", "pore"))
    assert (labelled.samples[0].read_mask() == indices).all()
    assert sorted(labelled.samples[0].read_objects()[1]) == [0, 1, 1]
    folder.declare("classes: [pore, crack]")
    assert (folder.sound().samples[0].read_mask() == folder.stripes(0, 1, 1, 2)).all()


def test_a_legend_without_colours_means_vocs_palette(folder):
    folder.masked("a", BLACK, (0, 128, 0), (0, 0, 128))
    folder.text("labelmap.txt", "background:::\na:::\nb:::\nc:::\nd:::")
    assert folder.sound().classes == ("d", "b")


def test_roboflow_names_its_mask_values(folder):
    folder.image("train/a_png.rf.1f.jpg")
    folder.picture("train/a_png.rf.1f_mask.png", folder.stripes(0, 2))
    folder.text("train/_classes.csv", "Pixel Value, Class\n0, background\n1, crack\n2, pore")
    folder.text("README.roboflow.txt", "The dataset includes 1 images.")
    assert folder.sound().classes == ("pore",)


@pytest.mark.parametrize(
    ("image", "labels", "legend", "names"),
    [
        ("train/images/{}.png", "train/labels/{}.txt", "data.yaml", "nc: 2\nnames: ['pore', no]"),
        ("images/val/{}.png", "labels/val/{}.txt", "steel.yaml", "names:\n  1: no\n  0: pore"),
        ("images/{}.png", "labels/{}.txt", "labels/classes.txt", "pore\r\nno\r\n"),
        ("obj_train_data/{}.png", "obj_train_data/{}.txt", "obj.names", "pore\nno"),
        ("{}_png.rf.1f.jpg", "{}_png.rf.1f.txt", "_darknet.labels", "pore\nno"),
        ("{}.png", "{}.txt", "labels.yaml", "classes: [pore, no]"),
    ],
)
def test_yolo_layouts(folder, image, labels, legend, names):
    folder.image(image.format("a")), folder.image(image.format("clean"))
    folder.text(labels.format("a"), "1 0.25 0.5 0.166667 0.25\n\n0 0.5 0.5 1 1 0.9\n")
    folder.text(labels.format("clean"), ""), folder.text(legend, names)
    labelled = folder.sound()
    assert labelled.kind == "boxes" and boxes_in(labelled, 1) == []
    assert boxes_in(labelled) == [[10, 15, 20, 25], [0, 0, 60, 40]]
    assert [labelled.classes[k] for k in labelled.samples[0].read_boxes()[1]] == ["no", "pore"]


def test_yolo_polygons_and_keypoints(folder):
    folder.image("a.png"), folder.text("a.txt", "3 0.1 0.1 0.5 0.1 0.5 0.6 0.1 0.6")
    labelled = folder.sound()
    assert (labelled.kind, labelled.classes) == ("masks", ("class 3",))
    assert labelled.samples[0].read_mask()[4:24, 6:30].sum() == 480
    folder.text("data.yaml", "names: {3: pore}\nkpt_shape: [2, 2]")
    folder.text("a.txt", "3 0.5 0.5 0.5 0.5 0.4 0.4 0.6 0.6")
    assert boxes_in(folder.sound()) == [[15, 10, 45, 30]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("0 30 20 10 10", "not fractions"), ("1 .5 .5 .1 .1", "class 1"), ("0 0,5 0,5 1 1", "0,5")],
)
def test_a_faulty_yolo_line_is_named(folder, line, cause):
    folder.image("images/a.png"), folder.text("labels/a.txt", line)
    folder.text("classes.txt", "pore")
    message = folder.only_problem(fatal=True)
    assert "a.txt: line 1" in message and cause in message


def test_a_microscopes_text_file_is_no_yolo(folder):
    folder.boxed("a", "pore"), folder.text("a.txt", "$CM_MAG 5000\n$CM_FULL_SIZE 60 40")
    assert folder.sound().classes == ("pore",)


VIA_SHAPES = [
    {"name": "rect", "x": 1, "y": 2, "width": 7, "height": 4},
    {"name": "circle", "cx": 20, "cy": 20, "r": 5},
    {"name": "ellipse", "cx": 40, "cy": 20, "rx": 10, "ry": 2, "theta": math.pi / 2},
    {"name": "polygon", "all_points_x": [0, 8, 8], "all_points_y": [30, 30, 38]},
]


def via(folder, form, attributes):
    regions = [{"shape_attributes": own, "region_attributes": attributes} for own in VIA_SHAPES]
    folder.image("a.png")
    if form.endswith("csv"):
        with folder.path("via.csv").open("w", newline="") as file:
            first = "#filename" if form == "1 csv" else "filename"
            rows = [[first, "region_id", "region_shape_attributes", "region_attributes"]]
            rows += [["a.png", 0, *map(json.dumps, region.values())] for region in regions]
            csv.writer(file).writerows(rows)
        return
    listed = dict(enumerate(regions)) if form == "1" else regions
    images = {"a.png123": {"filename": "a.png", "size": 123, "regions": listed}}
    content = {"_via_settings": {}, "_via_img_metadata": images} if form == "project" else images
    folder.text("via.json", json.dumps(content))


@pytest.mark.parametrize("form", ["1", "2", "project", "1 csv", "2 csv"])
def test_via_in_every_form(folder, form):
    via(folder, form, {"Phase": "pore", "remark": "unsure"})
    labelled = folder.sound()
    assert labelled.classes == ("pore",)
    assert boxes_in(labelled) == [[1, 2, 8, 6], [15, 15, 25, 25], [38, 10, 42, 30], [0, 30, 8, 38]]


@pytest.mark.parametrize(
    ("attributes", "name"), [({}, "object"), ({"defect": {"pore": True, "crack": False}}, "pore")]
)
def test_vias_class_is_its_one_attribute(folder, attributes, name):
    via(folder, "2", attributes)
    assert folder.sound().classes == (name,)


def test_via_attributes_that_could_each_be_the_class(folder):
    via(folder, "2", {"defect": "pore", "depth": "deep"})
    assert "'defect', 'depth' may be the class" in folder.only_problem(fatal=True)


def test_x_anylabeling_and_a_mask_between_pixels(folder):
    png = base64.b64encode(cv2.imencode(".png", np.ones((2, 3), np.uint8))[1]).decode()
    folder.image("a.png")
    folder.labelme(
        "a.json",
        ("a", "quadrilateral", [[0, 0], [8, 0], [8, 4], [0, 6]], {"difficult": True}),
        ("a", "mask", [[50.7, 10.2], [52.7, 11.2]], {"mask": png, "difficult": False}),
    )
    labelled = folder.sound()
    assert boxes_in(labelled) == [[0, 0, 8, 6], [51, 10, 54, 12]]
    assert labelled.samples[0].read_boxes()[2].tolist() == [True, False]
    assert labelled.samples[0].read_mask()[10:12, 51:54].all()

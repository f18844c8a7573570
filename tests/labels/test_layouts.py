from pathlib import Path

import pytest

from mmmetallo.errors import InputError
from mmmetallo.labels import read_labelled, split_samples

DECLARATIONS = Path(__file__).parents[2] / "configs" / "declarations"
PORE = ("pore", 6, 6, 9, 9, 0)


@pytest.mark.parametrize(
    ("image", "mask", "split"),
    [
        ("{}.tif", "{}_mask.tif", None),
        ("{}.TIF", "{}-Label.png", None),
        ("{}.tif", "{}.tif_gt.png", None),
        ("ann_{}.png", "ann_{}_mask.png", None),
        ("image{}.png", "mask{}.png", None),
        ("{}.jpg", "{}.png", None),
        ("field{}.png", "field{}_Simple Segmentation.png", None),
        ("valid/{}_png.rf.3fa9.jpg", "valid/{}_png.rf.3fa9_mask.png", "val"),
        ("{}.png", "masks/{}.png", None),
        ("images/seg_{}.png", "labels/seg_{}.png", None),
        ("SEM/{} #試.png", "Ground Truth/{} #試_mask.png", None),
        ("images/s{}/x.png", "annotations/s{}/x.png", None),
        ("s{}/images/x.png", "s{}/masks/x.png", None),
        ("steel_segmentation/imgs/{}.png", "steel_segmentation/binary_masks/{}.png", None),
        ("images_and_masks/{}.png", "images_and_masks/{}_mask.png", None),
        ("JPEGImages/{}.jpg", "SegmentationClass/{}.png", None),
        ("tensile_test/{}.png", "tensile_test/{}_mask.png", None),
        ("train/{}.png", "train_annot/{}_mask.png", "train"),
        ("valid/images/{}.png", "valid/masks/{}.png", "val"),
        ("images/validation/{}.jpg", "annotations/validation/{}.png", "val"),
        ("img_dir/Test/{}.png", "ann_dir/Test/{}.png", "test"),
        ("TrainImages/{}.png", "TrainMasks/{}.png", "train"),
        ("train/{}.png", "masks/{}.png", "train"),
    ],
)
def test_masks_are_paired(folder, image, mask, split):
    for number in (1, 2):
        folder.image(image.format(number))
        folder.picture(mask.format(number), folder.stripes(0, 10 * number))
    folder.text("Thumbs.db", ""), folder.text("._1.png", ""), folder.text("notes.json", "[]")
    found = [(s.name, s.split, s.read_mask().max()) for s in folder.sound().samples]
    assert found == [(image.format(1), split, 1), (image.format(2), split, 2)]


def test_an_image_without_a_mask_and_the_reverse_are_listed(folder):
    folder.masked("A/1", 0, 1), folder.masked("B/1", 0, 1), folder.image("images/A/2.png")
    folder.picture("masks/B/2.png", folder.stripes(0, 1))
    labelled = folder.read()
    assert len(labelled.samples) == 2
    assert {(p.file.relative_to(folder.root).as_posix(), p.message) for p in labelled.problems} == {
        ("images/A/2.png", "an image without labels, so it is unused"),
        ("masks/B/2.png", "a mask without an image, so it is unused"),
    }


def test_namesakes_are_told_apart_by_suffix_or_reported(folder):
    for suffix, value in ("png", 1), ("tif", 2):
        folder.image(f"images/a.{suffix}")
        folder.picture(f"masks/a.{suffix}", folder.stripes(0, value))
    assert [sample.read_mask().max() for sample in folder.sound().samples] == [1, 2]
    folder.path("masks/a.tif").rename(folder.path("masks/a.bmp"))
    assert "may be its image" in str(folder.read().problems[0])


def test_two_masks_for_one_image(folder):
    folder.image("a.png")
    folder.picture("a_mask.png", folder.stripes(0, 1))
    folder.picture("a_label.png", folder.stripes(1, 0))
    assert "Merge them" in folder.only_problem(fatal=True)


@pytest.mark.parametrize(
    ("image", "labels", "stated"),
    [
        ("{}/1.png", "{}/_annotations.coco.json", "1.png"),
        ("{}2017/1.png", "annotations/instances_{}2017.json", "1.png"),
        ("images/{}/1.png", "{}.json", "1.png"),
        ("data/{}/1.png", "data/annotations/{}.json", "./data/{}/1.png"),
        ("{}/images/1.png", "{}/labels.json", r"D:\old\1.png"),
        ("images/{}1.png", "annotations/{}.json", "{}1.png"),
        ("images/s{}/1.png", "annotations/{}.json", "s{}/1.png"),
    ],
)
def test_coco_layouts(folder, image, labels, stated):
    for split, width in ("train", 3), ("valid", 4):
        folder.image(image.format(split))
        folder.coco(labels.format(split), [stated.format(split)], [{"bbox": [0, 0, width, 9]}])
    found = [(s.name, s.split, s.read_boxes()[0][0, 2]) for s in folder.sound().samples]
    assert found == [(image.format("train"), "train", 3), (image.format("valid"), "val", 4)]


def test_voc_image_sets(folder):
    for name in "abc":
        folder.image(f"VOC2007/JPEGImages/{name}.jpg")
        folder.voc(f"VOC2007/Annotations/{name}.xml", name, PORE)
    for name, lines in {"train": "a\r\n", "val": "b\n\n", "test": "c", "trainval": "a\nb"}.items():
        folder.text(f"VOC2007/ImageSets/Main/{name}.txt", lines)
    assert [sample.split for sample in folder.sound().samples] == ["train", "val", "test"]


def test_voc_with_a_folder_for_each_class_of_image(folder):
    for name in "pits", "scale":
        folder.image(f"train/images/{name}/{name}_1.jpg")
        folder.voc(f"train/annotations/{name}_1.xml", f"{name}_1", (name, *PORE[1:]))
    assert [sample.read_boxes()[1].tolist() for sample in folder.sound().samples] == [[0], [1]]


def test_with_both_shapes_and_masks_the_choice_is_told_and_can_be_made(folder):
    folder.masked("a", 0, 1)
    folder.voc("annotations/a.xml", "a.png", PORE)
    assert "`format: masks`" in folder.only_problem(fatal=False)
    assert folder.read().classes == ("pore",)
    folder.declare("format: masks")
    assert folder.sound().classes == ("value 1",)


def test_predictions_in_a_subfolder_do_not_displace_the_labels(folder):
    folder.masked("a", 0, 1)
    box = "predicted", "rectangle", [[0, 0], [5, 5]]
    folder.labelme("out/labelme/a.json", box, imagePath="../../images/a.png")
    folder.picture("out/masks/a.png", folder.stripes(1, 0))
    assert (folder.read().samples[0].read_mask() == folder.stripes(0, 1)).all()


@pytest.fixture
def analysed(folder):
    """Two of three images labelled, and all three analysed into a folder among them."""
    folder.boxed("a", "pore"), folder.boxed("b", "pore"), folder.image("c.png")
    folder.text("results/.mmmetallo/state.json", "{}")
    for name in "a", "b", "c":
        folder.picture(f"results/masks/{name}.png", folder.stripes(0, 1))
        folder.boxed(f"results/labelme/{name}", "predicted")
    folder.image("results/labelme/c_mask.png")
    folder.path("results/labelme/b.json").unlink()
    return folder


def test_results_inside_the_data_are_never_labels(analysed):
    labelled = analysed.read()
    assert (labelled.classes, len(labelled.samples)) == (("pore",), 2)
    assert {problem.file.name for problem in labelled.problems} == {"results", "c.png"}
    analysed.path("a.json").unlink(), analysed.path("b.json").unlink()
    with pytest.raises(InputError, match="holds a model's results"):
        analysed.read()


@pytest.mark.parametrize("named", ["results", "results/labelme"])
def test_named_results_give_only_the_labelme_files_that_are_left(analysed, named):
    labelled = read_labelled(analysed.root / named)
    assert [sample.name for sample in labelled.samples] == ["a.png", "c.png"]
    assert (labelled.classes, labelled.problems) == (("predicted",), [])


def test_a_folder_without_labels(folder):
    folder.image("a.png")
    with pytest.raises(InputError, match="found no images with LabelMe, COCO"):
        folder.read()


@pytest.mark.parametrize(
    ("name", "kind", "classes", "counts", "pixel_size"),
    [
        ("carbides", "masks", 1, [7, 3, 0], 0.0388),
        ("uhcs", "masks", 3, [20, 4, 0], 0.16129),
        ("superalloy", "masks", 2, [10, 4, 4], None),
        ("meltpool", "boxes", 1, [199, 32, 0], None),
    ],
)
def test_the_public_sets_read_as_they_lie(real_data, name, kind, classes, counts, pixel_size):
    labelled = read_labelled(real_data / name, DECLARATIONS / f"{name}.yaml")
    assert (labelled.kind, len(labelled.classes), labelled.problems) == (kind, classes, [])
    assert [len(part) for part in split_samples(labelled).values()] == counts
    assert labelled.samples[0].field.um_per_px() == pixel_size
    assert labelled.samples[0].read_boxes()[1].max() == classes - 1

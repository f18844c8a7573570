import json

import numpy as np
import pytest
from PIL import Image

from mmmetallo.datasets import DetectionFolder, MPMIDDataset, SegmentationFolder, SPMIDDataset
from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image

LOAD = [{"type": "LoadImageFromFile"}, {"type": "LoadAnnotations"}]


@pytest.mark.parametrize(("dataset", "name"), [(SPMIDDataset, "spmid"), (MPMIDDataset, "mpmid")])
def test_missing_data_names_the_layout_and_the_generator(dataset, name, tmp_path):
    with pytest.raises(InputError, match=rf"(?s)train,val,test.*mmmetallo synth {name}"):
        dataset(data_root=str(tmp_path / "absent"))


def test_training_sees_the_pixels_that_analyze_sees(tmp_path):
    twelve_bits = np.random.default_rng(0).integers(4096, size=(40, 50), dtype=np.uint16)
    Image.fromarray(twelve_bits).save(tmp_path / "a.tif")
    Image.fromarray((twelve_bits > 3000).astype(np.uint8) * 255).save(tmp_path / "a_mask.png")
    dataset = SegmentationFolder(data_root=str(tmp_path), pipeline=LOAD)
    for _ in ("decoded", "cached"):
        item = dataset[0]
        assert np.array_equal(item["img"][..., 0], read_image(tmp_path / "a.tif"))
        assert np.array_equal(item["gt_seg_map"], twelve_bits > 3000)
        item["img"][:], item["gt_seg_map"][:] = 0, 0
    assert dataset.get_cat_ids(0) == [0, 1]
    with pytest.raises(InputError, match="no images for the split 'val'"):
        SegmentationFolder(data_root=str(tmp_path), split="val")


def test_boxes_take_the_class_order_of_the_config_and_colour_comes_as_bgr(tmp_path):
    Image.new("RGB", (50, 40), (200, 100, 0)).save(tmp_path / "a.png")
    shape = {"label": "Ferrite", "shape_type": "rectangle", "points": [[30, 20], [5, 8]]}
    (tmp_path / "a.json").write_text(json.dumps({"imagePath": "a.png", "shapes": [shape]}))
    classes = {"classes": ("pearlite", "ferrite")}
    item = DetectionFolder(data_root=str(tmp_path), metainfo=classes, pipeline=LOAD[:1])[0]
    assert item["instances"] == [{"bbox": [5, 8, 30, 20], "bbox_label": 1, "ignore_flag": 0}]
    assert item["img"][0, 0].tolist() == [0, 100, 200]


def folder_of(root, names):
    for name in names.split():
        (root / name).parent.mkdir(exist_ok=True)
        Image.new("L", (8, 8)).save(root / f"{name}.png")
        Image.fromarray(np.eye(8, dtype=np.uint8)).save(root / f"{name}_mask.png")
    return str(root)


@pytest.mark.parametrize(
    ("more", "named", "expected"),
    [
        ("", {"val": ["a_*"]}, {"train": "b_1 c_1", "val": "a_1 a_2", "test": "d_1"}),
        ("", {"test": ["a_1", "b_1.png"]}, {"train": "a_2 c_1 d_1", "test": "a_1 b_1"}),
        ("", {"val": ["b_1"], "test": ["a_*"]}, {"train": "c_1 d_1", "val": "b_1"}),
        ("test/e_1", {"val": ["a_*"]}, {"train": "b_1 c_1 d_1", "test": "e_1"}),
        ("test/e_1", {"test": ["a_*"]}, {"train": "b_1 c_1 d_1", "test": "a_1 a_2"}),
    ],
)
def test_named_images_leave_training(tmp_path, more, named, expected):
    root = folder_of(tmp_path, f"train/a_1 train/a_2 train/b_1 train/c_1 val/d_1 {more}")
    for split, stems in expected.items():
        samples = SegmentationFolder(data_root=root, split=split, **named).samples
        assert sorted(sample.field.path.stem for sample in samples) == stems.split()


def test_names_that_match_nothing_or_clash_are_refused(tmp_path):
    root = folder_of(tmp_path, "a_1 a_2 b_1")
    with pytest.raises(InputError, match="'c_1' under `test` matches no"):
        SegmentationFolder(data_root=root, test=["a_1", "c_1"])
    with pytest.raises(InputError, match=r"a_1\.png .* is a test image"):
        SegmentationFolder(data_root=root, val=["a_1"], test=["a_*"])

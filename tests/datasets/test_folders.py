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

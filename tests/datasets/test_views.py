import numpy as np
import pytest
import torch
from mmdet.structures.bbox import HorizontalBoxes

from mmmetallo.datasets.appearance import RandomAppearance, RandomTint
from mmmetallo.datasets.views import RandomView


def scene(height=200, width=300):
    mask = np.zeros((height, width), np.uint8)
    mask[height // 2 : height // 2 + 20, width // 3 : width // 3 + 36] = 2
    return {"img": np.dstack([mask * 100] * 3), "gt_seg_map": mask, "seg_fields": ["gt_seg_map"]}


def with_box(results):
    rows, columns = np.nonzero(results.pop("gt_seg_map"))
    box = [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]]
    return results | {
        "seg_fields": [],
        "gt_bboxes": HorizontalBoxes(np.array(box), dtype=torch.float32),
        "gt_bboxes_labels": np.array([1]),
        "gt_ignore_flags": np.array([False]),
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_focused_view_shows_the_class_and_its_mask_follows_the_pixels(seed):
    np.random.seed(seed)
    view = RandomView(size=(64, 96), scale=(0.3, 2), rotate=0.5, focus_classes=[2], focus=1)(
        scene()
    )
    labelled, bright = view["gt_seg_map"] == 2, view["img"][..., 0] > 100
    assert view["img"].shape == (64, 96, 3)
    assert set(np.unique(view["gt_seg_map"])) <= {0, 2, 255}
    assert (labelled & bright).sum() / (labelled | bright).sum() > 0.97


@pytest.mark.parametrize("seed", range(8))
def test_boxes_follow_the_pixels(seed):
    np.random.seed(seed)
    view = RandomView(size=(64, 96), scale=(0.3, 2), stretch=1.5, focus_classes=[1], focus=1)(
        with_box(scene())
    )
    rows, columns = np.nonzero(view["img"][..., 0] > 100)
    seen = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert view["gt_bboxes"].numpy()[0] == pytest.approx(seen, abs=0.7)


def test_a_small_image_is_copied_exactly_and_the_padding_is_ignored():
    np.random.seed(0)
    small = scene(50, 70)
    view = RandomView(size=(96, 96), mirrors=())(dict(small))
    inside = view["gt_seg_map"] != 255
    assert np.array_equal(view["gt_seg_map"][inside], small["gt_seg_map"].ravel())
    assert np.array_equal(view["img"][inside], small["img"].reshape(-1, 3))


def test_boxes_are_not_rotated():
    with pytest.raises(ValueError, match="rotate"):
        RandomView(size=(64, 64), rotate=0.5)(with_box(scene()))


def test_appearance_varies_but_keeps_grey_grey_and_bright_bright():
    np.random.seed(0)
    images = [RandomAppearance(degrade=1)(scene())["img"] for _ in range(5)]
    assert len({image[110, 118, 0] for image in images}) > 1
    for image in images:
        assert np.array_equal(image[..., 0], image[..., 2])
        assert image[105:115, 105:130].mean() > image[:50].mean() + 80
    unchanged = RandomAppearance(exposure=0, degrade=0)(scene())["img"]
    assert np.array_equal(unchanged, scene()["img"])


@pytest.mark.parametrize("seed", range(4))
def test_numbered_objects_follow_the_pixels_to_the_diameter_asked_for(seed):
    np.random.seed(seed)
    results = scene()
    results.update(gt_ids=results.pop("gt_seg_map") * np.int16(300), seg_fields=[])
    results.update(gt_classes=np.zeros(600, int), object_diameter=20)
    view = RandomView(size=(400, 400), diameter=30, rotate=1, focus_classes=[1], focus=1)(results)
    labelled, bright = view["gt_ids"] == 600, view["img"][..., 0] > 100
    assert set(np.unique(view["gt_ids"])) == {-1, 0, 600}
    assert labelled.sum() == pytest.approx(20 * 36 * 1.5**2, rel=0.05)
    assert (labelled & bright).sum() / (labelled | bright).sum() > 0.95


def test_a_tint_can_drop_the_colours_and_make_a_negative():
    image = np.full((4, 4, 3), (30, 60, 120), np.uint8)
    assert (RandomTint(grey=1, invert=1)({"img": image})["img"] == 255 - 70).all()

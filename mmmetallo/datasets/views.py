"""Random crops that are scaled, turned and mirrored in one resampling, for all kinds of labels."""

from collections.abc import Sequence

import cv2
import numpy as np
from mmcv.transforms import BaseTransform

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.registry import TRANSFORMS
from mmmetallo.tasks.instances.magnification import scale_for
from mmmetallo.tasks.instances.maps import NO_LABEL, class_mask

MIRRORS = {
    "horizontal": np.diag([-1.0, 1.0]),
    "vertical": np.diag([1.0, -1.0]),
    "diagonal": np.array([[0.0, 1.0], [1.0, 0.0]]),
}
SMALLEST_VISIBLE_SHARE = 0.2  # of a box that the crop cuts; less than that is ignored


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Cut a `size` (height, width) view, touching only the pixels that it shows.

    Args:
        scale: The range of magnifications, drawn evenly on a log scale.
        diameter: For numbered objects: `scale` counts from where theirs is this, in each image.
        stretch: The largest factor by which width and height may change against each other.
        mirrors: Those of `MIRRORS` to apply, each half of the time.
        rotate: How often to turn by any angle. For masks only: boxes would grow.
        focus_classes: Rare classes, as the labels number them.
        focus: How often to aim the view at one of them where the image has any.
    """

    def __init__(
        self,
        *,
        size: tuple[int, int],
        scale: tuple[float, float] = (1.0, 1.0),
        diameter: float | None = None,
        stretch: float = 1.0,
        mirrors: Sequence[str] = tuple(MIRRORS),
        rotate: float = 0.0,
        focus_classes: Sequence[int] = (),
        focus: float = 0.5,
    ) -> None:
        self.extent = np.array(size[::-1])
        self.scale, self.stretch, self.mirrors, self.rotate = scale, stretch, mirrors, rotate
        self.focus_classes, self.focus, self.diameter = focus_classes, focus, diameter

    def transform(self, results: dict) -> dict:
        if self.rotate and "gt_bboxes" in results:
            raise ValueError("RandomView cannot rotate boxes: set rotate=0")
        view = self._draw_view(results)
        window, from_window = _window(view, self.extent, results["img"].shape)
        results["img"] = _warp(results["img"][window], from_window, self.extent)
        results["img_shape"] = results["img"].shape[:2]
        for key in results.get("seg_fields", []):
            results[key] = _warp_mask(results[key][window], from_window, self.extent)
        if "gt_ids" in results:
            results["gt_ids"] = _warp_ids(results["gt_ids"][window], from_window, self.extent)
        if "gt_bboxes" in results:
            _move_boxes(results, view, self.extent)
        return results

    def _draw_view(self, results: dict) -> np.ndarray:
        """The 2x3 matrix from the image to the view, in pixel-edge coordinates."""
        linear = np.eye(2) * np.exp(np.random.uniform(*np.log(self.scale)))
        if self.diameter:
            linear *= scale_for(results["object_diameter"], self.diameter)
        if self.stretch != 1:
            linear *= self.stretch ** (np.random.uniform(-0.5, 0.5) * np.array([1, -1]))
        for name in self.mirrors:
            if np.random.rand() < 0.5:
                linear = MIRRORS[name] @ linear
        reach = np.abs(np.linalg.inv(linear)) @ self.extent / 2
        image_extent = np.array(results["img"].shape[1::-1])
        # A view larger than the image holds all of it; a smaller one stays inside.
        low, high = np.sort([reach, image_extent - reach], axis=0)
        target = self._draw_target(results) if np.random.rand() < self.focus else None
        if target is None:  # beyond the limits too, or the rim would hardly be seen
            centre = np.random.uniform(low - reach / 2, high + reach / 2)
        else:
            centre = target + np.random.uniform(-0.7, 0.7, size=2) * reach
        if np.random.rand() < self.rotate:
            linear = cv2.getRotationMatrix2D((0, 0), np.random.uniform(0, 360), 1)[:, :2] @ linear
        shift = self.extent / 2 - linear @ np.clip(centre, low, high)
        return np.column_stack([linear, shift.round()])  # whole pixels keep scale 1 sharp

    def _draw_target(self, results: dict) -> np.ndarray | None:
        for wanted in np.random.permutation(self.focus_classes):
            if "gt_bboxes" in results:
                boxes = results["gt_bboxes"].numpy()[results["gt_bboxes_labels"] == wanted]
                places = (boxes[:, :2] + boxes[:, 2:]) / 2
            else:
                step = max(max(results["img"].shape) // 160, 1)
                places = np.argwhere(wanted == _coarse_mask(results, step).T) * step
            if len(places):
                return places[np.random.randint(len(places))]
        return None


def _coarse_mask(results: dict, step: int) -> np.ndarray:
    if "gt_ids" in results:
        return class_mask(results["gt_ids"][::step, ::step], results["gt_classes"])
    return results["gt_seg_map"][::step, ::step]


def _window(view: np.ndarray, extent: np.ndarray, shape: tuple) -> tuple[tuple, np.ndarray]:
    """The part of the image that the view shows, and the matrix from that part to the view."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (extent + 4) - 2
    seen = (corners - view[:, 2]) @ np.linalg.inv(view[:, :2]).T
    start, stop = np.clip([seen.min(axis=0), seen.max(axis=0) + 1], 0, shape[1::-1]).astype(int)
    window = np.s_[start[1] : stop[1], start[0] : stop[0]]
    return window, np.column_stack([view[:, :2], view @ [*start, 1]])


def _warp(
    image: np.ndarray, view: np.ndarray, extent: np.ndarray, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    linear, size = view[:, :2], np.array(image.shape[1::-1])
    scale = np.sqrt(abs(np.linalg.det(linear)))
    if scale < 0.6:  # average first, as inference does, or fine lamellae would alias
        reduced = np.ceil(size * scale).astype(int)
        image = cv2.resize(image, reduced.tolist(), interpolation=cv2.INTER_AREA)
        linear = linear * size / reduced
    matrix = _between_centres(linear, view[:, 2])
    return cv2.warpAffine(image, matrix, extent.tolist(), borderMode=border)


def _between_centres(linear: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])


def _warp_ids(ids: np.ndarray, view: np.ndarray, extent: np.ndarray) -> np.ndarray:
    matrix = _between_centres(view[:, :2], view[:, 2])
    return cv2.warpAffine(
        ids.astype(np.float32),
        matrix,
        extent.tolist(),
        None,
        cv2.INTER_NEAREST,
        borderValue=NO_LABEL,
    ).astype(np.int32)


def _warp_mask(mask: np.ndarray, view: np.ndarray, extent: np.ndarray) -> np.ndarray:
    """Each pixel takes the class that covers most of it: the nearest one leaves ragged edges."""
    classes = np.flatnonzero(np.bincount(mask.ravel())).astype(np.uint8)
    cover = [_warp((mask == each).astype(np.float32), view, extent) for each in classes]
    inside = _warp(np.ones(mask.shape, np.float32), view, extent, cv2.BORDER_CONSTANT) >= 0.5
    return np.where(inside, classes[np.argmax(cover, axis=0)], np.uint8(IGNORED))


def _move_boxes(results: dict, view: np.ndarray, extent: np.ndarray) -> None:
    boxes = results["gt_bboxes"]
    moved = np.sort(boxes.numpy().reshape(-1, 2, 2) @ view[:, :2].T + view[:, 2], axis=1)
    clipped = np.clip(moved, 0, extent)
    area, visible = (np.prod(box[:, 1] - box[:, 0], axis=1) for box in (moved, clipped))
    kept = visible > 0
    ignored = results["gt_ignore_flags"] | (visible < SMALLEST_VISIBLE_SHARE * area)
    results["gt_bboxes"] = type(boxes)(clipped[kept].reshape(-1, 4), dtype=boxes.tensor.dtype)
    results["gt_bboxes_labels"] = results["gt_bboxes_labels"][kept]
    results["gt_ignore_flags"] = ignored[kept]

"""Numbered objects in a pipeline: `gt_ids` (H, W), and in `gt_classes` the class of id k + 1."""

import numpy as np
from mmcv.transforms import BaseTransform

from mmmetallo.datasets.loading import CachingLoader
from mmmetallo.imaging.tiling import rescale
from mmmetallo.labels import Sample
from mmmetallo.registry import TRANSFORMS
from mmmetallo.tasks.instances.magnification import scale_for
from mmmetallo.tasks.instances.maps import (
    NO_LABEL,
    boundary_map,
    class_mask,
    depth_map,
    diameter_of,
)


@TRANSFORMS.register_module()
class LoadObjects(CachingLoader):
    def __init__(self) -> None:
        super().__init__()
        self._facts: dict[str, dict] = {}

    def transform(self, results: dict) -> dict:
        sample = results["sample"]
        ids = self._cached(sample.name, lambda: self._read(sample))
        return results | {"gt_ids": ids} | self._facts[sample.name]

    def _read(self, sample: Sample) -> np.ndarray:
        ids, classes = sample.read_objects()
        if (valid := sample.read_valid()) is not None:
            ids = np.where(valid, ids, NO_LABEL)
        if sample.name not in self._facts:
            self._facts[sample.name] = {"gt_classes": classes, "object_diameter": diameter_of(ids)}
        return ids.astype(np.int16 if len(classes) < 2**15 else np.int32)


@TRANSFORMS.register_module()
class ScaleToObjects(BaseTransform):
    """For validation: scale the image, but not its labels, to make its objects `diameter` across.

    It takes their size from the labels, where `analyze` has to find it. An Inferencer has no
    labels, so its images keep their scale.
    """

    def __init__(self, *, diameter: float) -> None:
        self.diameter = diameter

    def transform(self, results: dict) -> dict:
        own = results.get("object_diameter", self.diameter)
        image = rescale(results["img"], scale_for(own, self.diameter))
        return results | {"img": image, "img_shape": image.shape[:2]}


@TRANSFORMS.register_module()
class PackObjectInputs(BaseTransform):
    """`PackSegInputs`, with the targets of `MAUNetInstanceHead` and the ids for `InstanceMetric`.

    The targets are made after cropping, so an object that the border cuts has a middle of its own.
    """

    def __init__(self) -> None:
        from mmseg.datasets import PackSegInputs

        self._pack = PackSegInputs()
        self._pack.meta_keys += ("gt_ids", "gt_classes")

    def transform(self, results: dict) -> dict:
        if "gt_ids" in results:  # the Inferencers load no labels
            ids = results["gt_ids"]
            boundary = boundary_map(ids)
            results["gt_seg_map"] = class_mask(ids, results["gt_classes"])
            results.update(gt_edge_map=boundary, gt_depth_map=depth_map(ids, boundary))
        return self._pack(results)

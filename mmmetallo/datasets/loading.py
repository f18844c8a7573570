"""Load pixels with the readers that `analyze` uses, so that a model meets the same ones there."""

from collections.abc import Callable

import cv2
import numpy as np
from mmcv.transforms import BaseTransform

from mmmetallo.registry import TRANSFORMS

CACHE_BYTES = 2**29  # for each loader in each worker


class CachingLoader(BaseTransform):
    """Keeps what it has decoded: on small crops, decoding takes longer than the network."""

    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}
        self._bytes = 0

    def _cached(self, name: str, read: Callable[[], np.ndarray]) -> np.ndarray:
        if name in self._arrays:
            return self._arrays[name]
        array = read()
        if self._bytes + array.nbytes <= CACHE_BYTES:
            self._arrays[name] = array
            self._bytes += array.nbytes
        return array


@TRANSFORMS.register_module()
class LoadMicrograph(CachingLoader):
    def transform(self, results: dict) -> dict:
        sample = results["sample"]
        image = self._cached(sample.name, sample.read_image)
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if image.ndim == 2 else cv2.COLOR_RGB2BGR)
        results.update(img=image, img_shape=image.shape[:2], ori_shape=image.shape[:2])
        return results


@TRANSFORMS.register_module()
class LoadMask(CachingLoader):
    def transform(self, results: dict) -> dict:
        sample = results["sample"]
        mask = self._cached(sample.name, sample.read_mask)
        results.update(gt_seg_map=mask.copy(), seg_fields=["gt_seg_map"])
        return results

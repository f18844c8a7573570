"""What differs between two sittings at the microscope: exposure, lighting, focus and noise."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from numpy.random import rand, uniform

from mmmetallo.registry import TRANSFORMS


@TRANSFORMS.register_module()
class RandomAppearance(BaseTransform):
    """Vary a uint8 image's look.

    Args:
        exposure: The largest change of contrast and of gamma, as a natural logarithm.
            Brightness and uneven lighting follow it.
        blur: The largest Gaussian sigma, in pixels.
        noise: The largest standard deviation, in grey levels.
        degrade: How often to blur, and how often to add noise.
    """

    def __init__(
        self, *, exposure: float = 0.25, blur: float = 1.0, noise: float = 10, degrade: float = 0.2
    ) -> None:
        self.exposure, self.blur, self.noise, self.degrade = exposure, blur, noise, degrade

    def transform(self, results: dict) -> dict:
        image = results["img"]
        height, width = image.shape[:2]
        contrast, gamma = np.exp(uniform(-self.exposure, self.exposure, size=2))
        mean = (cv2.mean(image)[0] / 255) ** gamma
        brightness = uniform(-self.exposure, self.exposure) * 0.4
        curve = (np.linspace(0, 1, 256) ** gamma - mean) * contrast + mean + brightness
        varied = cv2.LUT(image, (curve * 255).astype(np.float32)).reshape(height, width, -1)

        light = 1 + uniform(-1, 1, size=(2, 2)) * self.exposure * rand() / 2
        varied *= cv2.resize(light.astype(np.float32), (width, height))[..., None]
        if rand() < self.degrade:
            cv2.GaussianBlur(varied, (0, 0), uniform(0.3, 1) * self.blur, dst=varied)
        if rand() < self.degrade:
            varied += np.random.normal(0, rand() * self.noise, size=(height, width, 1))
        results["img"] = (varied + 0.5).clip(0, 255).astype(np.uint8).reshape(image.shape)
        return results


@TRANSFORMS.register_module()
class RandomTint(BaseTransform):
    """Vary a uint8 image's colours, for a model that must not rely on them.

    Args:
        grey: How often to drop the colours.
        shuffle: How often to swap the channels.
        invert: How often to make a negative.
        cast: The largest change of one channel, as a natural logarithm.
    """

    def __init__(
        self, *, grey: float = 0.3, shuffle: float = 0.3, invert: float = 0.0, cast: float = 0.15
    ) -> None:
        self.grey, self.shuffle, self.invert, self.cast = grey, shuffle, invert, cast

    def transform(self, results: dict) -> dict:
        mixing = np.diag(np.exp(uniform(-self.cast, self.cast, size=3) * rand()))
        if rand() < self.shuffle:
            mixing = np.random.permutation(mixing)
        if rand() < self.grey:
            mixing = np.full((3, 3), 1 / 3)
        image = cv2.transform(results["img"], mixing)
        results["img"] = 255 - image if rand() < self.invert else image
        return results

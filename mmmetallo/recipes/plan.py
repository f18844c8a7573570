"""Training settings, and the rules for them that all tasks share."""

from dataclasses import dataclass

import numpy as np

from mmmetallo.imaging.impulses import has_impulse_noise
from mmmetallo.imaging.tiling import GRID
from mmmetallo.labels import Statistics
from mmmetallo.sampling import evenly

ALL_MIRRORS = ("horizontal", "vertical", "diagonal")
ZOOM = 1.35  # the most that a view is enlarged or shrunk
SMALLEST_IMAGE = 256  # shrinking further loses texture and saves little
IMAGES_TO_INSPECT = 8


@dataclass(frozen=True)
class Plan:
    scale: float
    crop: tuple[int, int]  # height, width, after scaling
    strides: tuple[int, ...]  # of the maps that the head takes
    denoise: bool
    # These are `RandomView`'s.
    mirrors: tuple[str, ...]
    focus_classes: tuple[int, ...]
    focus: float = 0.5
    stretch: float = 1.0
    diameter: float | None = None  # set if `scale` is only typical, and each image has its own
    particle_diameters: tuple[float, ...] = ()  # as in the model card
    head_start: tuple[float, ...] = ()  # as `WeightedCrossEntropyLoss` takes it
    start: str = ""  # the ready model that is most like the task, if any is

    def __str__(self) -> str:
        scale = f"objects scaled to {self.diameter:g} px" if self.diameter else None
        return (
            f"{scale or f'input scale {self.scale:g}'}, crops of {self.crop[1]}x{self.crop[0]}, "
            f"strides {self.strides[0]} to {self.strides[-1]}, mirrors: {', '.join(self.mirrors)}"
            + ("; PRPCA against impulse noise" if self.denoise else "")
        )


def needs_denoising(statistics: Statistics) -> bool:
    """PRPCA gains nothing on clean images, and would cost colour ones their colour."""
    images = [sample.read_image() for sample in evenly(statistics.samples, IMAGES_TO_INSPECT)]
    return all(image.ndim == 2 for image in images) and any(map(has_impulse_noise, images))


def settle_scale(wanted: float, statistics: Statistics) -> float:
    side = np.median(statistics.image_sizes.max(axis=1))
    scale = min(max(wanted, SMALLEST_IMAGE / side, 0.05), 1)
    return 1.0 if scale > 0.8 else round(float(scale), 2)  # not worth the blur of resampling


def settle_crop(side: int, scale: float, statistics: Statistics) -> tuple[int, int]:
    size = np.minimum(np.median(statistics.image_sizes, axis=0) * scale, side)
    height, width = np.maximum(np.round(size / GRID).astype(int), 2) * GRID
    return int(height), int(width)

"""The rules that turn what a labelled set holds into training settings."""

import math
from dataclasses import dataclass

import numpy as np

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.imaging.impulses import has_impulse_noise
from mmmetallo.inference.card import GRID
from mmmetallo.labels import Sample, Statistics
from mmmetallo.measure.specks import speck_areas

ALL_MIRRORS = ("horizontal", "vertical", "diagonal")
# In pixels at the network's input.
AMPLE_THICKNESS = 32  # masks: the thinnest class gains nothing from more
PARTICLE_THICKNESS = 24  # masks: thinner classes need little context
FINE_THICKNESS = 8  # masks: a class this thin needs the decoder to reach full resolution
TYPICAL_BOX, SMALL_BOX, TINY_BOX = 52, 16, 12
SMALLEST_IMAGE = 256  # shrinking further loses texture and saves little
RARE_PIXEL_SHARE = 0.1
MASKS_TO_MEASURE, IMAGES_TO_INSPECT = 24, 8


@dataclass(frozen=True)
class Plan:
    scale: float
    crop: tuple[int, int]  # height, width, after scaling
    strides: tuple[int, ...]  # of the maps that the head takes
    mirrors: tuple[str, ...]
    focus_classes: tuple[int, ...]  # as the pipeline's labels number them
    denoise: bool
    speck_areas: tuple[int, ...] = ()

    def __str__(self) -> str:
        return (
            f"input scale {self.scale:g}, crops of {self.crop[1]}x{self.crop[0]}, "
            f"strides {self.strides[0]} to {self.strides[-1]}, mirrors: {', '.join(self.mirrors)}"
            + ("; PRPCA against impulse noise" if self.denoise else "")
        )


def plan_masks(statistics: Statistics) -> Plan:
    """Fine particles need every pixel and little context; wide phases need the reverse."""
    samples = statistics.samples
    masks = [each.read_mask() for each in samples[:: math.ceil(len(samples) / MASKS_TO_MEASURE)]]
    thickness = _thickness(masks)
    scale = _settle_scale(min(AMPLE_THICKNESS / thickness.min(), 1), statistics)
    only_particles = thickness[1:].max(initial=0) * scale < PARTICLE_THICKNESS
    fine = only_particles or thickness.min() * scale < FINE_THICKNESS
    shares = enumerate((each.pixel_share for each in statistics.classes), 1)
    return Plan(
        scale=scale,
        crop=_settle_crop(128 if only_particles else 224, scale, statistics),
        strides=(1, 2, 4, 8, 16) if fine else (2, 4, 8, 16),
        mirrors=ALL_MIRRORS,
        focus_classes=tuple(index for index, share in shares if 0 < share < RARE_PIXEL_SHARE),
        denoise=_needs_denoising(samples),
        speck_areas=speck_areas(masks, len(statistics.classes)),
    )


def plan_boxes(statistics: Statistics) -> Plan:
    """Shrink until typical boxes are cheap, but no further than the smallest class can bear."""
    sides = statistics.boxes[:, 2:] - statistics.boxes[:, :2]
    typical = np.median(np.sqrt(sides.prod(axis=1)))
    present = [each for each in statistics.classes if each.objects]
    small = min(each.size[25] for each in present)
    scale = _settle_scale(min(max(TYPICAL_BOX / typical, SMALL_BOX / small), 1), statistics)
    longest = max(each.long_side[75] for each in present) * scale
    coarsest = 32 * 2 ** int(np.clip(np.ceil(np.log2(longest / 256)), 0, 2))
    finest = 4 if small * scale < TINY_BOX else 8
    return Plan(
        scale=scale,
        crop=_settle_crop(int(np.clip(1.5 * longest, 256, 512)), scale, statistics),
        strides=tuple(stride for stride in (4, 8, 16, 32, 64, 128) if finest <= stride <= coarsest),
        mirrors=_box_mirrors(statistics),
        focus_classes=tuple(range(len(statistics.classes))),
        denoise=_needs_denoising(statistics.samples),
    )


def _thickness(masks: list[np.ndarray]) -> np.ndarray:
    """4 area / perimeter, a disc's diameter or twice a lath's width, of each class that shows."""
    area, edges = np.zeros((2, 256))
    for mask in masks:
        area += np.bincount(mask.ravel(), minlength=256)
        for one, other in ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1])):
            differs = one != other
            edges += np.bincount(np.concatenate([one[differs], other[differs]]), minlength=256)
    perimeter = edges * math.pi / 4  # a staircase is 4 / pi times as long as its curve
    return (4 * area / np.maximum(perimeter, 1))[:IGNORED][area[:IGNORED] > 0]


def _needs_denoising(samples: list[Sample]) -> bool:
    """PRPCA gains nothing on clean images, and would cost colour ones their colour."""
    spread = samples[:: math.ceil(len(samples) / IMAGES_TO_INSPECT)]
    images = [sample.read_image() for sample in spread]
    return all(image.ndim == 2 for image in images) and any(map(has_impulse_noise, images))


def _settle_scale(wanted: float, statistics: Statistics) -> float:
    side = np.median(statistics.image_sizes.max(axis=1))
    scale = min(max(wanted, SMALLEST_IMAGE / side, 0.05), 1)
    return 1.0 if scale > 0.8 else round(float(scale), 2)  # not worth the blur of resampling


def _settle_crop(side: int, scale: float, statistics: Statistics) -> tuple[int, int]:
    size = np.minimum(np.median(statistics.image_sizes, axis=0) * scale, side)
    height, width = np.maximum(np.round(size / GRID).astype(int), 2) * GRID
    return int(height), int(width)


def _box_mirrors(statistics: Statistics) -> tuple[str, ...]:
    """Leave out mirror images that the data never shows: they only slow a short training."""
    boxes = statistics.boxes
    heights = np.repeat(statistics.image_sizes[:, 0], statistics.objects.sum(axis=1))
    in_upper_half = np.mean(boxes[:, 1] + boxes[:, 3] < heights)
    if abs(in_upper_half - 0.5) > 0.25:  # sections with a surface, or an up and a down
        return ("horizontal",)
    elongation = np.log((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))
    classes = statistics.box_classes
    leaning = max(abs(np.median(elongation[classes == each])) for each in np.unique(classes))
    return ALL_MIRRORS if leaning < 0.3 else ALL_MIRRORS[:2]  # bands keep the rolling direction

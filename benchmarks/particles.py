"""Time `measure_particles` beside scikit-image's `regionprops_table` on generated particles."""

import cv2
import numpy as np
from skimage.measure import label, regionprops_table
from timing import Options, best_seconds, compare

from mmmetallo.measure import measure_particles

PROPERTIES = [
    "area",
    "perimeter_crofton",
    "feret_diameter_max",
    "axis_major_length",
    "axis_minor_length",
    "solidity",
]


def particles(options: Options) -> None:
    side = 256 if options.small else 3200
    noise = np.random.default_rng(0).standard_normal((side, side), np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), 3)
    mask, expected = smooth > smooth.std(), {}
    ours = best_seconds(lambda: measure_particles(mask))
    peer = best_seconds(lambda: expected.update(regionprops_table(label(mask), None, PROPERTIES)))
    perimeters = measure_particles(mask)["perimeter_px"]
    np.testing.assert_allclose(perimeters, expected["perimeter_crofton"])
    work = f"`measure_particles`, {len(perimeters):,} particles"
    compare(work, ours, peer, "scikit-image's `regionprops_table`")

"""Time `measure_particles` beside scikit-image's `regionprops_table` on generated particles."""

import argparse
import time

import cv2
import numpy as np
from skimage.measure import label, regionprops_table

from mmmetallo.measure import measure_particles

PROPERTIES = [
    "area",
    "perimeter_crofton",
    "feret_diameter_max",
    "axis_major_length",
    "axis_minor_length",
    "solidity",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4096, help="of the mask, in pixels")
    side = parser.parse_args().side
    noise = np.random.default_rng(0).standard_normal((side, side), np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), 3)
    mask = smooth > smooth.std()

    started = time.perf_counter()
    table = measure_particles(mask)
    ours = time.perf_counter() - started
    started = time.perf_counter()
    expected = regionprops_table(label(mask), properties=PROPERTIES)
    peer = time.perf_counter() - started

    np.testing.assert_allclose(table["perimeter_px"], expected["perimeter_crofton"])
    print(f"{len(table['area_px']):,} particles in {side} x {side} px")
    print(
        f"measure_particles {ours:.3f} s, regionprops_table {peer:.1f} s: {peer / ours:.0f} times"
    )


if __name__ == "__main__":
    main()

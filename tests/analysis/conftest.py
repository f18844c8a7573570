import csv

import cv2
import numpy as np
import pytest

from mmmetallo.imaging import write_image


@pytest.fixture
def micrograph():
    """Make a grey image with `count` bright discs of radius 10, and save it if given a path."""

    def make(path=None, count=3):
        image = np.full((96, 160), 60, np.uint8)
        for index in range(count):
            cv2.circle(image, (20 + 30 * (index % 5), 25 + 40 * (index // 5)), 10, 200, -1)
        if path:
            write_image(path, image)
        return image

    return make


@pytest.fixture
def read_csv():
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read

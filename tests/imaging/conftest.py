import cv2
import numpy as np
import pytest


@pytest.fixture
def particles():
    """A generated 150 x 200 micrograph: soft bright discs on a grainy matrix."""
    random = np.random.default_rng(0)
    canvas = np.full((150, 200), 80, np.float32)
    for x, y, radius in random.integers((0, 0, 2), (200, 150, 8), (60, 3)).tolist():
        cv2.circle(canvas, (x, y), radius, 200, -1)
    canvas = cv2.GaussianBlur(canvas, (0, 0), 0.7) + random.normal(0, 2, canvas.shape)
    return canvas.round().astype(np.uint8)


@pytest.fixture
def with_bar():
    def add(picture, paper=0, text="HV 15 kV  WD 10 mm"):
        bar = np.full((30, picture.shape[1]), paper, np.uint8)
        cv2.putText(bar, text, (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.45, 255 - paper)
        return np.vstack([picture, bar])

    return add

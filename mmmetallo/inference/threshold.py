"""The classical route: flatten the light, denoise, and cut at Otsu's threshold."""

import hashlib

import cv2
import numpy as np

from mmmetallo import __version__
from mmmetallo.imaging import to_grey
from mmmetallo.inference.card import ModelCard
from mmmetallo.inference.model import Particles, Prediction


class ThresholdModel:
    name = "threshold"
    sha256 = hashlib.sha256(f"threshold {__version__}".encode()).hexdigest()
    card = ModelCard("segmentation", ("particle",), description="Otsu's threshold.")

    def predict(self, image: np.ndarray, particles: Particles = "auto") -> Prediction:
        grey = cv2.GaussianBlur(to_grey(image), (0, 0), 1)
        _, bright = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
        if grey.std() < 0.4 * image.std() or grey.std() == 0:
            return Prediction(mask=np.zeros_like(grey))
        if particles == "auto":
            particles = "bright" if bright.mean() < 0.5 else "dark"
        return Prediction(mask=bright if particles == "bright" else 1 - bright, polarity=particles)

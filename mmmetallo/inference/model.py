"""What every model takes and gives."""

from typing import Literal, Protocol

import numpy as np

from mmmetallo.tasks import ModelCard, Result

Particles = Literal["auto", "bright", "dark"]


class Model(Protocol):
    card: ModelCard
    name: str
    sha256: str

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Result:
        """What is in the image or, with `valid`, in those of its pixels."""

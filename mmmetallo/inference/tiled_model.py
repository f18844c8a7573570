"""A network as a model for images of any size."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mmmetallo.imaging import apply_chain, to_grey
from mmmetallo.imaging.specimen.view import specimen_view
from mmmetallo.imaging.tiling import rescale, sample_of
from mmmetallo.inference.familiarity import judge
from mmmetallo.inference.model import Particles
from mmmetallo.inference.polarity import settle_polarity
from mmmetallo.tasks import TASKS, ModelCard, Result
from mmmetallo.tasks.result import Network


@dataclass
class TiledModel:
    network: Network  # for RGB tiles
    card: ModelCard
    name: str
    sha256: str
    zoom: float = 1.0  # brings an image to the magnification of the training images
    misfit: str | None = None  # why no zoom can do that, if so

    def predict(
        self, image: np.ndarray, particles: Particles = "auto", valid: np.ndarray | None = None
    ) -> Result:
        card, task, polarity = self.card, TASKS[self.card.task], None
        if card.particles:
            image = to_grey(image)
            polarity = settle_polarity(specimen_view(image, valid), particles)
            image = 255 - image if polarity == "dark" else image
        if np.ptp(to_grey(image)):
            found = task.find(self._run, apply_chain(image, card.preprocessing), card, valid)
        else:  # all that a network would find in a blank image comes from its own padding
            found = task.nothing(image.shape[:2])
        found = found if valid is None else found.within(valid)
        unfamiliar = self.misfit or self._judge(card.familiarity, image, valid)
        if unfamiliar and not self.misfit and card.empty_familiarity and found.is_empty(valid):
            # Leaving out the fields without particles would raise every mean.
            unfamiliar = self._judge(card.empty_familiarity, image, valid) and unfamiliar
        return replace(found, polarity=polarity, unfamiliar=unfamiliar or found.unfamiliar)

    def _judge(
        self, reference: dict | None, image: np.ndarray, valid: np.ndarray | None
    ) -> str | None:
        if not reference:
            return None
        reason = judge(reference, rescale(sample_of(image) if self.zoom > 1 else image, self.zoom))
        if reason and valid is not None:
            # Either view may be the one it knows: some models are trained with the resin in sight.
            return self._judge(reference, specimen_view(image, valid), None)
        return reason

    def _run(self, tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        tile = np.ascontiguousarray(tile)
        return self.network(
            cv2.cvtColor(tile, cv2.COLOR_GRAY2RGB) if tile.ndim == 2 else tile, held
        )

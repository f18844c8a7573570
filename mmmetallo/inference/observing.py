"""A model's result on a picture, as `analyze`, the workbench and `evaluate` all get it."""

import numpy as np

from mmmetallo.imaging import Picture, find_specimen
from mmmetallo.inference.model import Model, Particles
from mmmetallo.inference.scaling import at_scale
from mmmetallo.tasks import Result


def observe(
    model: Model, picture: Picture, um_per_px: float | None, particles: Particles = "auto"
) -> tuple[Picture, Result]:
    """The picture with the pixels that count, and what the model finds in them.

    A heap of powder on a dark ground looks like a section in resin. Only the result tells them
    apart, and then the ground counts after all.
    """
    model, image, valid = at_scale(model, um_per_px), picture.image, picture.valid
    found = model.predict(image, particles, valid)
    if valid is None or not found.is_heap(valid, model.card.classes):
        return picture, found
    with_ground = find_specimen(image, picture.opaque, is_mounted=False)
    if with_ground is not None and np.array_equal(with_ground, valid):
        return picture, found
    return picture._replace(valid=with_ground), model.predict(image, particles, with_ground)

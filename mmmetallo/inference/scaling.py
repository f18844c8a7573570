"""Fitting a model to a field's scale, where it knows the scale of its training images."""

from dataclasses import replace

from mmmetallo.inference.model import Model
from mmmetallo.inference.tiled_model import TiledModel
from mmmetallo.tasks.card import SMALLEST_INPUT_SCALE

TOLERANCE = 1.15  # training varies the magnification by more
LARGEST_INPUT_SCALE = 2.5  # enlarging further shows the network only blur


def at_scale(model: Model, um_per_px: float | None) -> Model:
    """The model, set to resample images with such pixels to the nearest size that it has learnt."""
    card = model.card
    if not (isinstance(model, TiledModel) and card.pixel_sizes and um_per_px):
        return model
    least, greatest = card.pixel_sizes
    zoom = um_per_px / min(max(um_per_px, least), greatest)
    zoom = 1.0 if 1 / TOLERANCE < zoom < TOLERANCE else zoom
    wanted, largest = card.input_scale * zoom, max(card.input_scale, LARGEST_INPUT_SCALE)
    if not SMALLEST_INPUT_SCALE <= wanted <= largest:
        learnt = f"{least:.3g}" if least == greatest else f"{least:.3g} to {greatest:.3g}"
        return replace(
            model,
            misfit=f"Its pixels are {um_per_px:.3g} µm, too far from the {learnt} µm of the model's"
            " training images. Check the scale, or use their magnification.",
        )
    return replace(model, card=replace(card.rescaled(wanted), particle_diameters=()), zoom=zoom)

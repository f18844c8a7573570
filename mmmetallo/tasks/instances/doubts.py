"""Telling from what a network sees that its objects are not to be trusted."""

from mmmetallo.tasks.card import ModelCard
from mmmetallo.tasks.instances.magnification import Sight

LEAST_COVER = 0.5  # by grains
SMALLEST_DIAMETER = 9  # in the image's own pixels


def doubt(sight: Sight, card: ModelCard) -> str | None:
    if not card.least_clarity:
        return None
    measured = f"clarity {sight.clarity:.2f}, where {card.least_clarity:.2f} is needed"
    if card.space_filling and sight.cover < LEAST_COVER:
        return "Most of it shows no grains: it is unetched, or another kind of structure."
    if card.space_filling and sight.clarity < card.least_clarity:
        return (
            f"Its grain boundaries are too faint or broken to follow ({measured}): "
            "the etch is poor, or it is no grain structure."
        )
    if sight.cover and sight.clarity < card.least_clarity:
        return f"Its particles' outlines are too unclear to follow ({measured})."
    if 0 < (diameter := sight.diameter / sight.scale) < SMALLEST_DIAMETER:
        return (
            f"What it shows is only about {diameter:.0f} px across, too small to outline. "
            "Use a higher magnification."
        )
    return None

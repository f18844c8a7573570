"""The torch side of each task: how its networks are set up, trained and run."""

from mmmetallo.recipes.boxes import BoxRecipe
from mmmetallo.recipes.instances import InstanceRecipe, MaskedBoxRecipe
from mmmetallo.recipes.masks import MaskRecipe
from mmmetallo.recipes.recipe import Recipe

# By the name that `train --model` takes. The first that takes a model is its recipe.
RECIPES: dict[str, Recipe] = {
    recipe.name: recipe for recipe in (InstanceRecipe(), MaskRecipe(), BoxRecipe())
}
_STOCK_ONLY = [MaskedBoxRecipe()]


def recipe_of(model: dict) -> Recipe:
    """For the `model` of a config."""
    return next(recipe for recipe in (*_STOCK_ONLY, *RECIPES.values()) if recipe.takes(model))

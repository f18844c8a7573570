"""From an image to a mask or boxes. Free of torch, which only checkpoints call for."""

from mmmetallo.inference.card import ModelCard
from mmmetallo.inference.loading import load_model
from mmmetallo.inference.model import Model, Prediction

__all__ = ["Model", "ModelCard", "Prediction", "load_model"]

"""From an image to a result. Free of torch, which only checkpoints call for."""

from mmmetallo.inference.loading import load_model
from mmmetallo.inference.model import Model
from mmmetallo.tasks import ModelCard

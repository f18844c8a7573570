"""Trained runs as models for `analyze`: through torch, or exported to ONNX."""

from mmmetallo.deploy.exporting import export
from mmmetallo.deploy.torch_model import load_checkpoint_model

__all__ = ["export", "load_checkpoint_model"]

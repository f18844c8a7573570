"""A trained run as one ONNX file, which `analyze` runs without torch."""

from mmmetallo.deploy.exporting import export

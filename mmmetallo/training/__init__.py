"""From a folder of labelled images to a scored and exported model, with nothing to configure."""

from mmmetallo.training.run import train

__all__ = ["train"]

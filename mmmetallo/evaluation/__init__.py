"""Metrics for mmengine's evaluators: thin wrappers over `mmmetallo.measure`."""

from mmmetallo.evaluation.boxes import BoxDiceMetric
from mmmetallo.evaluation.masks import ClassDiceMetric, RoCMetric

__all__ = ["BoxDiceMetric", "ClassDiceMetric", "RoCMetric"]

"""Scoring a model against labels, in the field's metrics and in a lab's units. Free of torch."""

from mmmetallo.scoring.evaluation import evaluate
from mmmetallo.scoring.text import describe

__all__ = ["describe", "evaluate"]

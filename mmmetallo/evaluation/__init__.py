"""Scoring a model against labels. Free of torch, but for mmengine's wrappers in `metrics`."""

from mmmetallo.evaluation.evaluating import evaluate
from mmmetallo.evaluation.text import score_lines

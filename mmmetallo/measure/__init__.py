"""Measurements of masks and boxes, and scores of predictions. Plain functions on arrays."""

from mmmetallo.measure.particles import measure_particles
from mmmetallo.measure.summary import MaskSummary, summarise_mask

__all__ = ["MaskSummary", "measure_particles", "summarise_mask"]

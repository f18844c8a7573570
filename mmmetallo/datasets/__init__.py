"""Datasets and transforms for the pipelines of both toolboxes."""

from mmmetallo.datasets import appearance, loading, preprocessing, views  # noqa: F401
from mmmetallo.datasets.folders import (
    DetectionFolder,
    MPMIDDataset,
    SegmentationFolder,
    SPMIDDataset,
)

__all__ = ["DetectionFolder", "MPMIDDataset", "SPMIDDataset", "SegmentationFolder"]

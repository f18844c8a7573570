"""Datasets and transforms for the pipelines of both toolboxes."""

from mmmetallo.datasets import appearance, loading, preprocessing, views
from mmmetallo.datasets.folders import (
    DetectionFolder,
    MPMIDDataset,
    SegmentationFolder,
    SPMIDDataset,
)

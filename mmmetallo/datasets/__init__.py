"""Datasets and transforms for the pipelines of both toolboxes."""

from mmmetallo.datasets import appearance, loading, objects, preprocessing, views
from mmmetallo.datasets.folders import (
    DetectionFolder,
    InstanceFolder,
    MPMIDDataset,
    SegmentationFolder,
    SPMIDDataset,
)

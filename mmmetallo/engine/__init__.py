"""Training and testing on mmengine's Runner."""

from mmmetallo.engine.budget import CosineByProgress, TimedTrainLoop
from mmmetallo.engine.precision import CpuAmpOptimWrapper
from mmmetallo.engine.runner import Runner

__all__ = ["CosineByProgress", "CpuAmpOptimWrapper", "Runner", "TimedTrainLoop"]

"""Training and testing on mmengine's Runner."""

from mmmetallo.training.runner.budget import CosineByProgress, TimedTrainLoop
from mmmetallo.training.runner.muon import Muon
from mmmetallo.training.runner.precision import CpuAmpOptimWrapper
from mmmetallo.training.runner.runner import Runner

from mmmetallo.models.losses.modules import (
    DiceLoss,
    FocalLoss,
    FocalTverskyLoss,
    HybridLoss,
    JaccardLoss,
    TverskyLoss,
    WeightedCrossEntropyLoss,
)

__all__ = [
    "DiceLoss",
    "FocalLoss",
    "FocalTverskyLoss",
    "HybridLoss",
    "JaccardLoss",
    "TverskyLoss",
    "WeightedCrossEntropyLoss",
]

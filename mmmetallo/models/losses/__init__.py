from mmmetallo.models.losses.modules import (
    DiceLoss,
    FocalLoss,
    FocalTverskyLoss,
    HybridLoss,
    JaccardLoss,
    TverskyLoss,
    WeightedCrossEntropyLoss,
)

"""The registered modules. Each half needs only its own toolbox."""

from importlib.util import find_spec

from mmmetallo.models import baselines, losses

if find_spec("mmseg"):
    from mmmetallo.models.seg import MAUNet, MAUNetHead, MAUNetResNet
if find_spec("mmdet"):
    from mmmetallo.models.det import (
        ALFP,
        SAPDSelector,
        SASAPDAssigner,
        SASAPDHead,
        VotingSASAPDHead,
    )

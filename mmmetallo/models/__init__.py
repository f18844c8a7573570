"""The registered modules. Each half needs only its own toolbox."""

from importlib.util import find_spec

from mmmetallo.models import baselines, losses, pretrained  # noqa: F401

if find_spec("mmseg"):
    from mmmetallo.models.seg import MAUNet, MAUNetHead, MAUNetResNet  # noqa: F401
if find_spec("mmdet"):
    from mmmetallo.models.det import (  # noqa: F401
        ALFP,
        SAPDSelector,
        SASAPDAssigner,
        SASAPDHead,
        VotingSASAPDHead,
    )

from mmmetallo.models.seg.head import MAUNetHead
from mmmetallo.models.seg.instance_head import MAUNetInstanceHead
from mmmetallo.models.seg.maunet import MAUNet
from mmmetallo.models.seg.resnet import MAUNetResNet

"""The models that the paper compares with, reimplemented from their descriptions."""

from importlib.util import find_spec

if find_spec("mmseg"):
    from mmmetallo.models.baselines.densenet import DenseNet
    from mmmetallo.models.baselines.munet import MUNet
    from mmmetallo.models.baselines.nested import NestedUNetHead
    from mmmetallo.models.baselines.saunet import SAUNetHead
    from mmmetallo.models.baselines.stem_resnet import ResNetWithStem
if find_spec("mmdet"):
    from mmmetallo.models.baselines.yolo_head import YOLOV4Head
    from mmmetallo.models.baselines.yolo_neck import YOLOV4Neck

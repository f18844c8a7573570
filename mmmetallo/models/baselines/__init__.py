"""The models that the paper compares with, reimplemented from their descriptions."""

from importlib.util import find_spec

if find_spec("mmseg"):
    from mmmetallo.models.baselines.densenet import DenseNet  # noqa: F401
    from mmmetallo.models.baselines.munet import MUNet  # noqa: F401
    from mmmetallo.models.baselines.nested import NestedUNetHead  # noqa: F401
    from mmmetallo.models.baselines.saunet import SAUNetHead  # noqa: F401
    from mmmetallo.models.baselines.stem_resnet import ResNetWithStem  # noqa: F401
if find_spec("mmdet"):
    from mmmetallo.models.baselines.yolo_head import YOLOV4Head  # noqa: F401
    from mmmetallo.models.baselines.yolo_neck import YOLOV4Neck  # noqa: F401

# YOLOv4 on EfficientNet-B3 with the paper's schedule: 47 M parameters.
_base_ = [
    "../_base_/runtimes/detection.py",
    "../_base_/datasets/mpmid.py",
    "../_base_/schedules/paper.py",
]

model = dict(
    backbone=dict(
        type="EfficientNet",
        arch="b3",
        out_indices=(3, 4, 5),
        drop_path_rate=0.2,
        init_cfg=dict(
            type="Pretrained",
            prefix="backbone",
            checkpoint="https://download.openmmlab.com/mmclassification/v0/efficientnet/"
            "efficientnet-b3_3rdparty_8xb32-aa_in1k_20220119-5b4887a0.pth",
        ),
    ),
    neck=dict(type="mmmetallo.YOLOV4Neck", in_channels=(48, 136, 384)),
    bbox_head=dict(type="mmmetallo.YOLOV4Head", num_classes=4),
)

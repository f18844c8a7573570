# mmseg's DeepLabV3+ on ResNet-101 at stride 8, with the paper's schedule: 63 M parameters.
_base_ = [
    "../_base_/runtimes/segmentation.py",
    "../_base_/datasets/spmid.py",
    "../_base_/schedules/paper.py",
]

head = dict(num_classes=2, norm_cfg=dict(type="BN"))
model = dict(
    data_preprocessor=dict(test_cfg=dict(size_divisor=8)),  # or resizing shifts the features
    backbone=dict(
        type="ResNetV1c",
        depth=101,
        strides=(1, 2, 1, 1),
        dilations=(1, 1, 2, 4),
        contract_dilation=True,
        init_cfg=dict(type="Pretrained", checkpoint="open-mmlab://resnet101_v1c"),
    ),
    decode_head=dict(
        **head,
        type="DepthwiseSeparableASPPHead",
        in_channels=2048,
        channels=512,
        dilations=(1, 12, 24, 36),
        c1_in_channels=256,
        c1_channels=48,
        loss_decode=dict(type="mmmetallo.HybridLoss"),
    ),
    auxiliary_head=dict(
        **head,
        type="FCNHead",
        in_index=2,
        in_channels=1024,
        channels=256,
        num_convs=1,
        concat_input=False,
        loss_decode=dict(type="mmmetallo.HybridLoss", loss_weight=0.4),
    ),
)
del head

# The paper's method on ResNet-18 with a narrow head, for a CPU.
_base_ = "sasapd_x101_mpmid.py"

model = dict(
    backbone=dict(
        _delete_=True,
        type="ResNet",
        depth=18,
        out_indices=(1, 2, 3),
        norm_eval=False,
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    neck=[
        dict(
            type="FPN",
            in_channels=[128, 256, 512],
            out_channels=96,
            add_extra_convs="on_output",
            num_outs=5,
        ),
        dict(type="mmmetallo.ALFP", in_channels=96),
    ],
    bbox_head=dict(
        in_channels=96, feat_channels=96, stacked_convs=2, norm_cfg=dict(type="GN", num_groups=16)
    ),
)
mixed_precision = True
param_scheduler = _base_.param_scheduler
param_scheduler[0]["end"] = 50

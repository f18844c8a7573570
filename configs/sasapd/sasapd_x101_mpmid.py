# The paper's recipe, on ResNeXt-101-32x4d with deformable convolutions in c3 to c5.
_base_ = [
    "../_base_/runtimes/detection.py",
    "../_base_/datasets/mpmid.py",
    "../_base_/schedules/paper.py",
]

model = dict(
    backbone=dict(
        type="ResNeXt",
        depth=101,
        groups=32,
        base_width=4,
        out_indices=(1, 2, 3),
        norm_eval=False,  # so that init_cfg=None is all it takes to start from scratch
        dcn=dict(type="mmmetallo.DCN", deform_groups=1, fallback_on_stride=False),
        stage_with_dcn=(False, True, True, True),
        init_cfg=dict(type="Pretrained", checkpoint="open-mmlab://resnext101_32x4d"),
    ),
    neck=[
        dict(
            type="FPN",
            in_channels=[512, 1024, 2048],
            out_channels=256,
            add_extra_convs="on_output",
            num_outs=5,
        ),
        dict(type="mmmetallo.ALFP", in_channels=256),
    ],
    bbox_head=dict(type="mmmetallo.SASAPDHead", num_classes=4, in_channels=256),
    train_cfg=dict(
        assigner=dict(
            type="mmmetallo.SASAPDAssigner", shrink=0.2, alpha=0.1, top_levels=3, soft_from=0.5
        )
    ),
)

# A longer warm-up than the other configs': after a short one, its loss climbs again.
param_scheduler = _base_.param_scheduler
param_scheduler[0]["end"] = 500

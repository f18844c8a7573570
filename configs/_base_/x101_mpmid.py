# What the detectors of Table 5 share: ResNeXt-101-32x4d with deformable convolutions in c3 to c5,
# P3 to P7, and the paper's data and schedule.
_base_ = ["runtimes/detection.py", "datasets/mpmid.py", "schedules/paper.py"]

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
    neck=dict(
        type="FPN",
        in_channels=[512, 1024, 2048],
        out_channels=256,
        add_extra_convs="on_output",
        num_outs=5,
    ),
    bbox_head=dict(num_classes=4, in_channels=256),
)

# A longer warm-up than the other configs': after a short one, SASAPD's loss climbs again.
param_scheduler = _base_.param_scheduler
param_scheduler[0]["end"] = 500

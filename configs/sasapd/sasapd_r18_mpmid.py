# The paper's method on ResNet-18 with a narrow head, for a CPU.
_base_ = "../_base_/r18_mpmid.py"

model = dict(
    neck=[_base_.model.neck, dict(type="mmmetallo.ALFP", in_channels=64)],
    bbox_head=dict(type="mmmetallo.SASAPDHead", strides=(8, 16, 32)),
    train_cfg=dict(
        assigner=dict(
            type="mmmetallo.SASAPDAssigner", shrink=0.2, alpha=0.1, top_levels=3, soft_from=0.5
        )
    ),
)

# The paper's recipe, on ResNeXt-101-DCN.
_base_ = "../_base_/x101_mpmid.py"

model = dict(
    neck=[_base_.model.neck, dict(type="mmmetallo.ALFP", in_channels=256)],
    bbox_head=dict(type="mmmetallo.SASAPDHead"),
    train_cfg=dict(
        assigner=dict(
            type="mmmetallo.SASAPDAssigner", shrink=0.2, alpha=0.1, top_levels=3, soft_from=0.5
        )
    ),
)

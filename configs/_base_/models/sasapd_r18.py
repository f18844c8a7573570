# SASAPD tuned for short runs on a CPU: the recipe that `mmmetallo train` adapts to a lab's boxes.
# configs/sasapd/README.md says how it differs from the paper's.
_base_ = ["fpn_r18.py", "../schedules/cosine.py"]

model = dict(
    neck=[_base_.model.neck, dict(type="mmmetallo.ALFP", in_channels=64)],
    bbox_head=dict(type="mmmetallo.VotingSASAPDHead", num_classes=1, strides=(8, 16, 32)),
    train_cfg=dict(
        assigner=dict(
            type="mmmetallo.SASAPDAssigner",
            shrink=0.4,
            top_levels=2,
            soft_from=0.75,
            spare_unselected=False,
        )
    ),
    test_cfg=dict(nms=dict(iou_threshold=0.6)),
)
optim_wrapper = dict(optimizer=dict(type="mmmetallo.Muon", lr=3e-3))

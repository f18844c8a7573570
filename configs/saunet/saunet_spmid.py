# SAUNet on DenseNet-121 with the paper's schedule: 32 M parameters.
_base_ = [
    "../_base_/runtimes/segmentation.py",
    "../_base_/datasets/spmid.py",
    "../_base_/schedules/paper.py",
]

model = dict(
    backbone=dict(
        type="mmmetallo.DenseNet",
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/densenet121.tv_in1k"),
    ),
    decode_head=dict(type="mmmetallo.SAUNetHead", num_classes=2),
)

# On a pretrained ResNet-18 with a quarter of the neck's width, for a CPU.
_base_ = "yolov4_b3_mpmid.py"

channels = (32, 64, 128)
model = dict(
    backbone=dict(
        _delete_=True,
        type="ResNet",
        depth=18,
        out_indices=(1, 2, 3),
        norm_eval=False,
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    neck=dict(in_channels=(128, 256, 512), out_channels=channels),
    bbox_head=dict(in_channels=channels),
)
mixed_precision = True

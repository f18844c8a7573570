# MAUNet on a pretrained ResNet-18: the recipe that `mmmetallo train` adapts to a lab's masks.
# configs/maunet/README.md says how it differs from the paper's.
_base_ = ["../runtimes/segmentation.py", "../schedules/cosine.py"]

channels = (16, 16, 32, 64, 256)
model = dict(
    backbone=dict(
        type="mmmetallo.MAUNetResNet",
        num_stages=3,
        skip_channels=channels[:-1],
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    decode_head=dict(
        type="mmmetallo.MAUNetHead",
        in_channels=channels,
        num_classes=2,
        refine=True,
        align_labels=True,
        loss_decode=[
            dict(type="mmmetallo.JaccardLoss"),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", loss_weight=2.0),
        ],
    ),
)
optim_wrapper = dict(
    optimizer=dict(type="mmmetallo.Muon", lr=4e-3),
    paramwise_cfg=dict(custom_keys={"backbone.resnet": dict(lr_mult=0.3)}),
)

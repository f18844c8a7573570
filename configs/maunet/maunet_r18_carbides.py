# MAUNet on a pretrained ResNet-18: the recipe that `mmmetallo train` adapts to a lab's masks.
_base_ = "maunet_small_carbides.py"

channels = (16, 16, 32, 64, 256)
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmmetallo.MAUNetResNet",
        num_stages=3,
        skip_channels=channels[:-1],
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    decode_head=dict(
        in_channels=channels,
        refine=True,
        loss_decode=[
            dict(type="mmmetallo.JaccardLoss"),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", loss_weight=2.0),
        ],
    ),
)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={"backbone.resnet": dict(lr_mult=0.3)}))

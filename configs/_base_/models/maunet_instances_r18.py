# Numbered objects on a pretrained ResNet-18: the recipe that `mmmetallo train` adapts.
_base_ = ["../runtimes/segmentation.py", "../schedules/cosine.py"]

channels = (16, 32, 64, 256)
model = dict(
    backbone=dict(
        type="mmmetallo.MAUNetResNet",
        num_stages=3,
        last_stage_blocks=1,
        skip_channels=channels[:-1],
        frequency_aware=False,
        init_cfg=dict(type="Pretrained", checkpoint="hf://timm/resnet18.a1_in1k"),
    ),
    decode_head=dict(
        type="mmmetallo.MAUNetInstanceHead",
        in_channels=channels,
        num_classes=2,
        attention=False,
        refine=True,
    ),
)
optim_wrapper = dict(
    optimizer=dict(type="mmmetallo.Muon", lr=4e-3),
    paramwise_cfg=dict(custom_keys={"backbone.resnet": dict(lr_mult=0.5)}),
)
val_evaluator = test_evaluator = [dict(type="mmmetallo.InstanceMetric")]

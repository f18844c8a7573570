channels = (
    16,
    24,
    32,
    48,
    64,
)
channels_last = True
custom_imports = dict(imports=[
    'mmmetallo',
])
data_root = '/tmp/lab/data'
default_hooks = dict(
    checkpoint=dict(
        by_epoch=False, interval=250, max_keep_ckpts=2, type='CheckpointHook'),
    logger=dict(interval=50, log_metric_by_epoch=False, type='LoggerHook'))
default_scope = 'mmseg'
env_cfg = dict(cudnn_benchmark=False, dist_cfg=dict(backend='nccl'))
load_from = None
log_level = 'INFO'
log_processor = dict(by_epoch=False, window_size=50)
mixed_precision = True
model = dict(
    backbone=dict(channels=(
        8,
        16,
    ), first_stride=2, type='mmmetallo.MAUNet'),
    data_preprocessor=dict(
        bgr_to_rgb=True,
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        size=None,
        size_divisor=32,
        std=[
            58.395,
            57.12,
            57.375,
        ],
        test_cfg=dict(size_divisor=32),
        type='SegDataPreProcessor'),
    decode_head=dict(
        align_labels=True,
        in_channels=(
            8,
            16,
        ),
        loss_decode=[
            dict(type='mmmetallo.JaccardLoss'),
            dict(loss_weight=4.0, type='mmmetallo.WeightedCrossEntropyLoss'),
        ],
        num_classes=2,
        type='mmmetallo.MAUNetHead',
        upscale=2),
    test_cfg=dict(mode='whole'),
    train_cfg=dict(),
    type='EncoderDecoder')
model_card = dict(
    particle_diameters=(
        5.5,
        29.9,
    ),
    speck_areas=(0, ),
    speck_confidences=(0.6, ))
optim_wrapper = dict(
    clip_grad=dict(max_norm=10),
    optimizer=dict(lr=0.005, type='mmmetallo.Muon', weight_decay=0.05),
    paramwise_cfg=dict(bias_decay_mult=0, norm_decay_mult=0),
    type='OptimWrapper')
param_scheduler = dict(type='mmmetallo.CosineByProgress')
randomness = dict(seed=0)
resume = False
runner_type = 'mmmetallo.Runner'
test_cfg = dict(type='TestLoop')
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='/tmp/lab/data',
        declaration=None,
        metainfo=dict(classes=(
            'matrix',
            'carbide',
        )),
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                interpolation='area',
                keep_ratio=True,
                scale_factor=1.0,
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackSegInputs'),
        ],
        split='test',
        type='mmmetallo.SegmentationFolder'),
    sampler=dict(shuffle=False, type='DefaultSampler'))
test_evaluator = dict(type='mmmetallo.ClassDiceMetric')
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        interpolation='area', keep_ratio=True, scale_factor=1.0,
        type='Resize'),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
train_cfg = dict(
    max_iters=400,
    seconds=559.2,
    type='mmmetallo.TimedTrainLoop',
    validations=4)
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        data_root='/tmp/lab/data',
        declaration=None,
        metainfo=dict(classes=(
            'matrix',
            'carbide',
        )),
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(type='LoadAnnotations'),
            dict(
                focus=0.5,
                focus_classes=(),
                mirrors=(
                    'horizontal',
                    'vertical',
                    'diagonal',
                ),
                scale=(
                    0.741,
                    1.35,
                ),
                size=(
                    96,
                    96,
                ),
                stretch=1.0,
                type='mmmetallo.RandomView'),
            dict(type='mmmetallo.RandomAppearance'),
            dict(type='PackSegInputs'),
        ],
        split='train',
        type='mmmetallo.SegmentationFolder'),
    num_workers=0,
    sampler=dict(shuffle=True, type='InfiniteSampler'))
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(
        focus=0.5,
        focus_classes=(),
        mirrors=(
            'horizontal',
            'vertical',
            'diagonal',
        ),
        scale=(
            0.741,
            1.35,
        ),
        size=(
            96,
            96,
        ),
        stretch=1.0,
        type='mmmetallo.RandomView'),
    dict(type='mmmetallo.RandomAppearance'),
    dict(type='PackSegInputs'),
]
val_cfg = dict(type='ValLoop')
val_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='/tmp/lab/data',
        declaration=None,
        indices=[
            0,
            1,
        ],
        metainfo=dict(classes=(
            'matrix',
            'carbide',
        )),
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                interpolation='area',
                keep_ratio=True,
                scale_factor=1.0,
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackSegInputs'),
        ],
        split='val',
        type='mmmetallo.SegmentationFolder'),
    sampler=dict(shuffle=False, type='DefaultSampler'))
val_evaluator = dict(type='mmmetallo.ClassDiceMetric')
visualizer = dict(
    name='visualizer',
    type='SegLocalVisualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
    ])
work_dir = '/tmp/lab/run'

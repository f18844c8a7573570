channels_last = True
custom_imports = dict(imports=[
    'mmmetallo',
])
data_root = '/tmp/lab/data'
default_hooks = dict(
    checkpoint=dict(
        by_epoch=False, interval=250, max_keep_ckpts=2, type='CheckpointHook'),
    logger=dict(interval=50, log_metric_by_epoch=False, type='LoggerHook'))
default_scope = 'mmdet'
env_cfg = dict(cudnn_benchmark=False, dist_cfg=dict(backend='nccl'))
load_from = None
log_level = 'INFO'
log_processor = dict(by_epoch=False, window_size=50)
mixed_precision = False
model = dict(
    backbone=dict(
        base_channels=6,
        depth=18,
        dilations=(
            1,
            1,
            1,
        ),
        init_cfg=None,
        norm_eval=False,
        num_stages=3,
        out_indices=(
            1,
            2,
        ),
        stem_channels=6,
        strides=(
            1,
            2,
            2,
        ),
        type='ResNet'),
    bbox_head=dict(
        feat_channels=16,
        in_channels=16,
        num_classes=4,
        stacked_convs=2,
        strides=(
            8,
            16,
            32,
        ),
        type='mmmetallo.VotingSASAPDHead'),
    data_preprocessor=dict(
        bgr_to_rgb=True,
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        pad_size_divisor=32,
        std=[
            58.395,
            57.12,
            57.375,
        ],
        type='DetDataPreprocessor'),
    neck=[
        dict(in_channels=[
            12,
            24,
        ], num_outs=3, out_channels=16, type='FPN'),
        dict(in_channels=16, type='mmmetallo.ALFP'),
    ],
    test_cfg=dict(
        max_per_img=100000,
        nms=dict(iou_threshold=0.6, type='nms'),
        nms_pre=100000,
        score_thr=0.05),
    train_cfg=dict(
        assigner=dict(
            shrink=0.4,
            soft_from=0.75,
            spare_unselected=False,
            top_levels=2,
            type='mmmetallo.SASAPDAssigner')),
    type='SingleStageDetector')
model_card = dict(score_threshold=0.16148564219474792)
optim_wrapper = dict(
    clip_grad=dict(max_norm=10),
    optimizer=dict(lr=0.01, type='AdamW', weight_decay=0.05),
    paramwise_cfg=dict(bias_decay_mult=0, norm_decay_mult=0),
    type='OptimWrapper')
param_scheduler = dict(type='mmmetallo.CosineByProgress')
randomness = dict(seed=0)
resume = False
test_cfg = dict(type='TestLoop')
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='/tmp/lab/data',
        declaration=None,
        metainfo=dict(
            classes=(
                'ferrite',
                'pearlite',
                'segregation_band',
                'upper_bainite',
            )),
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                interpolation='area',
                keep_ratio=True,
                scale_factor=1.0,
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackDetInputs'),
        ],
        split='test',
        type='mmmetallo.DetectionFolder'),
    sampler=dict(shuffle=False, type='DefaultSampler'))
test_evaluator = dict(type='mmmetallo.BoxDiceMetric')
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        interpolation='area', keep_ratio=True, scale_factor=1.0,
        type='Resize'),
    dict(type='LoadAnnotations'),
    dict(type='PackDetInputs'),
]
train_cfg = dict(
    max_iters=500,
    seconds=1764.1,
    type='mmmetallo.TimedTrainLoop',
    validations=4)
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        dataset=dict(
            data_root='/tmp/lab/data',
            declaration=None,
            metainfo=dict(
                classes=(
                    'ferrite',
                    'pearlite',
                    'segregation_band',
                    'upper_bainite',
                )),
            pipeline=[
                dict(type='LoadImageFromFile'),
                dict(type='LoadAnnotations'),
                dict(
                    focus=0.75,
                    focus_classes=(
                        0,
                        1,
                        2,
                        3,
                    ),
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
                    stretch=1.35,
                    type='mmmetallo.RandomView'),
                dict(type='mmmetallo.RandomAppearance'),
                dict(type='PackDetInputs'),
            ],
            split='train',
            type='mmmetallo.DetectionFolder'),
        oversample_thr=0.25,
        type='mmengine.ClassBalancedDataset'),
    num_workers=0,
    sampler=dict(shuffle=True, type='InfiniteSampler'))
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(
        focus=0.75,
        focus_classes=(
            0,
            1,
            2,
            3,
        ),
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
        stretch=1.35,
        type='mmmetallo.RandomView'),
    dict(type='mmmetallo.RandomAppearance'),
    dict(type='PackDetInputs'),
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
        metainfo=dict(
            classes=(
                'ferrite',
                'pearlite',
                'segregation_band',
                'upper_bainite',
            )),
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(
                interpolation='area',
                keep_ratio=True,
                scale_factor=1.0,
                type='Resize'),
            dict(type='LoadAnnotations'),
            dict(type='PackDetInputs'),
        ],
        split='val',
        type='mmmetallo.DetectionFolder'),
    sampler=dict(shuffle=False, type='DefaultSampler'))
val_evaluator = dict(type='mmmetallo.BoxDiceMetric')
visualizer = dict(
    name='visualizer',
    type='DetLocalVisualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
    ])
work_dir = '/tmp/lab/run'

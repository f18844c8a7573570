# For short runs. The rate follows train_cfg.max_iters, so that is all there is to change.
train_cfg = dict(type="IterBasedTrainLoop", max_iters=1000, val_interval=250)
mixed_precision = True
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=1e-3, weight_decay=0.05),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0),
    clip_grad=dict(max_norm=10),
)
param_scheduler = dict(type="mmmetallo.CosineByProgress")
default_hooks = dict(
    logger=dict(type="LoggerHook", interval=50, log_metric_by_epoch=False),
    checkpoint=dict(type="CheckpointHook", by_epoch=False, interval=250, max_keep_ckpts=2),
)
log_processor = dict(by_epoch=False, window_size=50)

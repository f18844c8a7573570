_base_ = "common.py"

default_scope = "mmseg"
visualizer = dict(
    type="SegLocalVisualizer", vis_backends=[dict(type="LocalVisBackend")], name="visualizer"
)
val_evaluator = [dict(type="mmmetallo.ClassDiceMetric"), dict(type="mmmetallo.RoCMetric")]
test_evaluator = val_evaluator

model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="SegDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size_divisor=16,
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)

_base_ = "common.py"

default_scope = "mmdet"
visualizer = dict(
    type="DetLocalVisualizer", vis_backends=[dict(type="LocalVisBackend")], name="visualizer"
)
val_evaluator = dict(type="mmmetallo.BoxDiceMetric")
test_evaluator = val_evaluator

model = dict(
    type="SingleStageDetector",
    data_preprocessor=dict(
        type="DetDataPreprocessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        pad_size_divisor=32,
    ),
    # A micrograph may hold thousands of grains; the usual cap of 100 would drop most.
    test_cfg=dict(
        nms_pre=100_000,
        score_thr=0.05,
        nms=dict(type="nms", iou_threshold=0.5),
        max_per_img=100_000,
    ),
)

# The tuned recipe on real and generated carbides.
_base_ = ["../_base_/models/maunet_r18.py", "../_base_/datasets/carbides.py"]

model = dict(
    backbone=dict(last_stage_blocks=1),
    decode_head=dict(
        align_labels=False,
        # With even weights, faint particles are dropped and the area fraction comes out low.
        loss_decode=[
            dict(type="mmmetallo.TverskyLoss", alpha=0.75, beta=1.25),
            dict(type="mmmetallo.WeightedCrossEntropyLoss", alpha=0.65, loss_weight=2.0),
        ],
    ),
)
train_cfg = dict(max_iters=1200, val_interval=1200)

model_card = dict(
    particles="bright",
    least_confidence=0.85,
    largest_share=0.2,
    least_solidity=0.7,
    description="MAUNet for spheroidised carbides in steel",
    credit="Trained on micrographs and labels by DeCost, Lei, Francis, Holm, Hecht and Sibley "
    "(doi:10.1017/S1431927618015635) and on generated images",
    licence="CC BY-SA 3.0 US",
)

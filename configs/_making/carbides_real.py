# The carbide model's second stage, with all ten real images.
_base_ = "carbides_generated.py"

load_from = "work_dirs/carbides_generated/iter_5000.pth"
overlap, entropy = _base_.model.decode_head.loss_decode
# With even weights, faint particles are dropped and the area fraction comes out low.
model = dict(decode_head=dict(align_labels=True, loss_decode=[overlap, dict(entropy, alpha=0.65)]))
optim_wrapper = dict(optimizer=dict(lr=5e-3))
train_cfg = dict(max_iters=2000)

# With fewer fields of bare matrix, the model forgets them and marks their texture.
with_carbides, without = _base_.generated
repeats = [(dict(_base_.real, split="all"), 250), (with_carbides, 1), (without, 3)]
train_dataloader = dict(
    dataset=dict(datasets=[dict(type="RepeatDataset", dataset=d, times=n) for d, n in repeats])
)

model_card = dict(
    particles="bright",
    particle_diameters=(6.5, 14),
    tile_size=1536,
    least_confidence=0.87,
    largest_share=0.2,
    least_solidity=0.7,
    description="MAUNet for spheroidised carbides in steel",
    credit="Trained on micrographs and labels by DeCost, Lei, Francis, Holm, Hecht and Sibley "
    "(doi:10.1017/S1431927618015635) and on generated images",
    licence="CC BY-SA 3.0 US",
)
del overlap, entropy, with_carbides, without, repeats

_base_ = ["../_base_/models/maunet_r18.py", "../_base_/datasets/carbides.py"]

train_cfg = dict(max_iters=1200, val_interval=1200)

_base_ = ["../_base_/models/sasapd_r18.py", "../_base_/datasets/meltpool.py"]

train_cfg = dict(max_iters=1000, val_interval=500)

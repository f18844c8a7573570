# The ready carbide model, to be trained further on any labelled folder.
_base_ = ["../_base_/models/maunet_small.py", "../_base_/datasets/carbides.py"]

load_from = "mmmetallo://carbides"
model_card = dict(credit="It started from mmmetallo's model `carbides` (CC BY-SA 3.0 US)")

"""What OpenMMLab needs in order to run on a current torch, installed with pip alone.

`finders` is free of torch. It brings in the other modules when mmcv or mmengine asks for them:
`mmcv_ext` stands in for mmcv's compiled ops, and `checkpoints` loads weights without running code.
"""

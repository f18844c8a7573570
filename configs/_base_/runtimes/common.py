custom_imports = dict(imports=["mmmetallo"])
runner_type = "mmmetallo.Runner"  # for the toolboxes' own tools
env_cfg = dict(cudnn_benchmark=False, dist_cfg=dict(backend="nccl"))
randomness = dict(seed=0)
channels_last = True
log_level = "INFO"
load_from = None
resume = False

val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")

import pytest

from mmmetallo.compat import configs_dir

TINY = {
    "spmid": """
_base_ = {base!r}
channels = (4, 8, 8)
model = dict(backbone=dict(channels=channels), decode_head=dict(in_channels=channels))
""",
    "mpmid": """
_base_ = {base!r}
model = dict(
    backbone=dict(base_channels=8, stem_channels=8, init_cfg=None),
    neck=[
        dict(type="FPN", in_channels=[16, 32], out_channels=16, num_outs=3),
        dict(type="mmmetallo.ALFP", in_channels=16),
    ],
    bbox_head=dict(in_channels=16, feat_channels=16, norm_cfg=None),
    test_cfg=dict(score_thr=0.0, nms_pre=20),
)
""",
}
BASES = {"spmid": "maunet/maunet_spmid.py", "mpmid": "sasapd/sasapd_r18_mpmid.py"}
SHORT = """
mixed_precision = False
train_cfg = dict(max_epochs=2)
train_dataloader = dict(num_workers=0)
default_hooks = dict(logger=dict(interval=1))
"""


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory, generated):
    """The paper's configs at a toy size, as files, by data set."""
    from mmengine.config import Config

    from mmmetallo.training.launch import move_data_root

    folder = tmp_path_factory.mktemp("configs")
    for kind, text in TINY.items():
        path = folder / f"{kind}.py"
        path.write_text(text.format(base=str(configs_dir() / BASES[kind])) + SHORT)
        cfg = Config.fromfile(path)
        move_data_root(cfg, str(generated / kind))
        loaders = cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader
        for pipeline in [cfg.test_pipeline, *(loader.dataset.pipeline for loader in loaders)]:
            for step in pipeline:
                if step["type"] == "Resize":
                    step["scale"] = (64, 64)
        cfg.dump(path)
    return {kind: str(folder / f"{kind}.py") for kind in TINY}

"""The configs on labelled folders that they were not written for."""

import shutil

import numpy as np
import pytest
from mmengine.config import Config

from mmmetallo.compat import configs_dir
from mmmetallo.compat.checkpoints import read_checkpoint
from mmmetallo.datasets.pipelines import sources
from mmmetallo.errors import InputError
from mmmetallo.imaging import read_image, write_image
from mmmetallo.training import inspecting, launch
from mmmetallo.training.configs import move_data_root
from mmmetallo.training.fitting import fit_to_data
from mmmetallo.training.runner import Runner

ONE_EPOCH = ["--cfg-options", "train_cfg.max_epochs=1"]
CONFIGS = [path for path in configs_dir().glob("[!_]*/*.py") if "benchmarks" not in path.parts]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Six fields with a pore and an oxide, and no split."""
    root = tmp_path_factory.mktemp("lab")
    for number in range(6):
        mask = np.zeros((64, 64), np.uint8)
        mask[8:24, 8 + number : 30], mask[40:56, 30:50] = 1, 2
        write_image(root / f"masks/{number}.png", mask)
        write_image(root / f"images/{number}.png", np.uint8([120, 20, 220])[mask])
    (root / "labels.yaml").write_text("classes: [pore, oxide]")
    return root


def fitted(config, root):
    cfg = Config.fromfile(config)
    move_data_root(cfg, str(root))
    fit_to_data(cfg)
    return cfg


@pytest.mark.parametrize("config", sorted(CONFIGS), ids=lambda path: path.stem)
def test_every_config_takes_its_classes_from_the_folder(lab, config):
    cfg = fitted(config, lab)
    head = cfg.model.get("decode_head") or cfg.model.bbox_head
    expected = ("matrix", "pore", "oxide")["bbox_head" in cfg.model :]
    assert head.num_classes == len(expected)
    for loader in (cfg.train_dataloader, cfg.val_dataloader, cfg.test_dataloader):
        (source,) = sources(loader.dataset)
        assert (source.data_root, source.metainfo.classes) == (str(lab), expected)
        assert not source.get("declaration")
    assert cfg.test_dataloader.dataset.split == "val"


def test_the_papers_names_and_order_stay_where_the_folder_has_those_classes(generated):
    cfg = fitted(configs_dir() / "sasapd/sasapd_x101_mpmid.py", generated / "mpmid")
    classes = "ferrite", "pearlite", "segregation_band", "upper_bainite"
    assert cfg.train_dataloader.dataset.metainfo.classes == classes
    assert cfg.test_dataloader.dataset.split == "test"


def test_a_public_sets_declaration_stays_for_that_set(real_data):
    cfg = fitted(configs_dir() / "maunet/maunet_shipped.py", real_data / "carbides")
    assert cfg.val_dataloader.dataset.declaration.endswith("carbides.yaml")
    assert cfg.val_dataloader.dataset.metainfo.classes == ("matrix", "carbide")


@pytest.mark.parametrize(("kind", "score"), [("spmid", "seg/IoU_oxide"), ("mpmid", "box/F1_oxide")])
def test_it_trains_and_is_tested_with_the_checkpoints_classes(
    tiny_config, lab, tmp_path, kind, score
):
    common = ["--work-dir", str(tmp_path / "run")]
    launch.train([tiny_config[kind], *common, "--data-root", str(lab), *ONE_EPOCH])
    checkpoint = tmp_path / "run/epoch_1.pth"
    assert read_checkpoint(checkpoint)["meta"]["dataset_meta"]["classes"][-2:] == ("pore", "oxide")
    swapped = shutil.copytree(lab, tmp_path / "swapped")
    (swapped / "labels.yaml").write_text("classes: {oxide: 2, pore: 1}")
    same, other = (
        launch.test([tiny_config[kind], str(checkpoint), *common, "--data-root", str(root)])
        for root in (lab, swapped)
    )
    assert score in same
    assert other == pytest.approx(same, nan_ok=True)


def test_a_count_that_contradicts_the_data_is_refused(tiny_config, lab, tmp_path):
    arguments = [tiny_config["mpmid"], "--work-dir", str(tmp_path), "--data-root", str(lab)]
    with pytest.raises(InputError, match="num_classes=4 does not fit the data, which gives 2"):
        launch.train([*arguments, "--cfg-options", "model.bbox_head.num_classes=4"])
    assert not list(tmp_path.iterdir())


def test_boxes_are_no_labels_for_a_segmentor(tiny_config, generated):
    with pytest.raises(InputError, match="only boxes"):
        fitted(tiny_config["spmid"], generated / "mpmid")


def test_a_stock_dataset_with_another_number_of_classes_is_refused(tiny_config, lab, tmp_path):
    cfg = Config.fromfile(tiny_config["spmid"])
    cfg.update(work_dir=str(tmp_path), val_dataloader=None, val_evaluator=None, val_cfg=None)
    cfg.train_dataloader.dataset = {
        "type": "BaseSegDataset",
        "data_prefix": {"img_path": str(lab / "images"), "seg_map_path": str(lab / "masks")},
        "img_suffix": ".png",
        "metainfo": {"classes": ("matrix", "pore", "oxide")},
    }
    with pytest.raises(InputError, match="num_classes is 2, but the training set has 3"):
        Runner.from_cfg(cfg).train()


@pytest.mark.parametrize(
    "name",
    ["maunet/maunet_shipped", "maunet_instances/grains_shipped", "sasapd/sasapd_r18_meltpool"],
)
def test_augmented_samples_are_drawn_beside_their_labels(lab, tmp_path, name):
    arguments = [str(configs_dir() / f"{name}.py"), "--data-root", str(lab), "--count", "7"]
    inspecting.browse_dataset([*arguments, "--out", str(tmp_path)])
    pictures = [np.hsplit(read_image(path), 2) for path in tmp_path.iterdir()]
    assert len({image.tobytes() for image, _ in pictures}) == 7
    assert sum((image != drawn).any() for image, drawn in pictures) >= 5


def test_flops_are_multiply_adds(tmp_path, capsys):
    (tmp_path / "one.py").write_text(
        f"_base_ = {str(configs_dir() / '_base_/runtimes/segmentation.py')!r}\n"
        "model = dict(backbone=dict(type='mmmetallo.MAUNet', channels=(8,)), decode_head=dict("
        "type='FCNHead', in_channels=8, channels=8, num_convs=0, concat_input=False, "
        "num_classes=2))"
    )
    flops = inspecting.get_flops([str(tmp_path / "one.py"), "--shape", "32", "48"])
    assert flops == 32 * 48 * (9 * 3 * 8 + 9 * 8 * 8 + 8 * 2)
    assert "48x32 pixels" in capsys.readouterr().out

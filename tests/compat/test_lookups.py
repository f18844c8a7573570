"""OpenMMLab's own lookups, in a process without pkg_resources and with either import first."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
sys.modules["pkg_resources"] = None
import {}, {}
from mmcv.utils.ext_loader import check_ops_exist
from mmengine.hub import get_config
from mmengine.utils.dl_utils import mmcv_full_available

open("own.py", "w").write("_base_ = 'mmseg::_base_/models/fcn_r50-d8.py'")
print(mmengine.Config.fromfile("own.py").model.decode_head.type)
print(get_config("mmdet::atss/atss_r50_fpn_1x_coco.py").model.type)
print(check_ops_exist(), mmcv_full_available())
"""


@pytest.mark.parametrize("order", [("mmmetallo", "mmengine.hub"), ("mmengine.hub", "mmmetallo")])
def test_other_packages_and_the_ops_are_found(tmp_path, order):
    command = [sys.executable, "-c", SCRIPT.format(*order)]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.split() == ["FCNHead", "ATSS", "True", "True"]

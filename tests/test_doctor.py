import os
import subprocess
import sys

import pytest

from mmmetallo import doctor
from mmmetallo.cli import main


@pytest.fixture
def install(monkeypatch):
    def install(versions):
        monkeypatch.setattr(
            doctor, "installed", lambda names: {n: versions[n] for n in names if n in versions}
        )

    return install


def test_a_sound_environment_passes(capsys):
    assert main(["doctor"]) == 0
    assert "mmcv's ops: " in capsys.readouterr().out


def test_the_base_install_is_no_problem(install, capsys):
    install({})
    assert main(["doctor"]) == 0
    assert 'pip install ".[train]"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("versions", "fix"),
    [
        ({"mmcv": "2.1.0", "mmcv-lite": "2.1.0"}, "pip uninstall mmcv-lite mmcv;"),
        ({"mmseg": "1.3.0"}, "pip uninstall mmseg;"),
        (
            {"opencv-python": "4.10", "opencv-python-headless": "4.8"},
            "pip uninstall opencv-python ",
        ),
    ],
)
def test_clashes(install, versions, fix):
    install(versions)
    (finding,) = doctor.clashes()
    assert finding.status == "PROBLEM" and finding.fix.startswith(fix)


def test_condas_two_names_for_opencv_are_no_clash(install):
    install({"opencv-python": "4.10.0", "opencv-python-headless": "4.10.0"})
    assert not list(doctor.clashes())


def test_a_missing_package():
    assert doctor.try_import("not_there", ["not-there"]).fix == "pip install not-there"


def test_the_command_runs_when_opencv_does_not(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object')")
    (tmp_path / "torch.py").write_text("raise OSError('damaged')")
    run = subprocess.run(
        [sys.executable, "-m", "mmmetallo", "doctor"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1
    assert "apt-get install libgl1" in run.stdout
    assert "--force-reinstall --no-deps torch==" in run.stdout

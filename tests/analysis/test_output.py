import errno
import subprocess
import sys
from pathlib import Path

import pytest

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.files import locked
from mmmetallo.inference.threshold import ThresholdModel


def analyze(*args, **settings):
    return mmmetallo.analyze(*args, model="threshold", **settings)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".npz")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def images(tmp_path, micrograph):
    micrograph(tmp_path / "in/a.png", 2)
    micrograph(tmp_path / "in/sub/b.png", 4)
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def predictions(monkeypatch):
    calls, predict = [], ThresholdModel.predict
    monkeypatch.setattr(ThresholdModel, "predict", lambda *args: calls.append(1) or predict(*args))
    return calls


def test_a_rerun_reuses_unchanged_fields_and_gives_the_same_files(images, out, predictions):
    analyze(images, out)
    first = contents(out)
    analyze(images, out)
    assert len(predictions) == 2
    assert contents(out) == first


@pytest.mark.parametrize("change", [{"particles": "dark"}, {"data_bar": 5}, {"pixel_size": 2}])
def test_other_settings_measure_again(images, out, change):
    analyze(images, out)
    analyze(images, out, **change)
    analyze(images, out.with_name("new"), **change)
    assert contents(out) == contents(out.with_name("new"))


def test_another_image_or_model_measures_again(images, out, micrograph, predictions, monkeypatch):
    analyze(images, out)
    micrograph(images / "a.png", 7)
    assert analyze(images, out).fields["count"].tolist() == [7, 4]
    assert len(predictions) == 3
    monkeypatch.setattr(ThresholdModel, "sha256", "another")
    analyze(images, out)
    assert len(predictions) == 5


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_removed_or_broken_image_leaves_no_stale_result(images, out, spoil):
    analyze(images, out)
    spoil(images / "sub/b.png")
    analyze(images, out)
    assert not [name for name in contents(out) if "sub/" in name]


def test_one_image_is_analysed_again_among_the_earlier_results(images, out, micrograph):
    analyze(images, out, pixel_size=2)
    micrograph(images / "sub/b.png", 5)
    micrograph(images / "sub/c.png", 6)
    fields = analyze(images / "sub", out, pixel_size=3).fields
    assert fields["image"].tolist() == ["a.png", "sub/b.png", "sub/c.png"]
    assert (*fields["count"], *fields["pixel_size_um"]) == (2, 5, 6, 2, 3, 3)
    assert (out / "masks/a.png").is_file()


def test_a_new_image_joins_the_earlier_ones_of_its_folder(images, out, micrograph):
    analyze(images, out)
    micrograph(images / "sub/c.png", 6)
    assert analyze(images / "sub/c.png", out).fields["count"].tolist() == [2, 4, 6]


def test_results_of_two_methods_are_never_mixed(images, out):
    analyze(images, out)
    before = contents(out)
    with pytest.raises(InputError, match=r"sub/b\.png by another model or other settings"):
        analyze(images / "a.png", out, particles="dark")
    assert contents(out) == before


def test_a_run_in_which_every_field_fails_changes_nothing(images, out, capsys):
    analyze(images, out)
    before = contents(out)
    command = ["analyze", str(images), "--out", str(out), "--model", "threshold"]
    assert main([*command, "--data-bar", "600"]) == 1
    assert "are unchanged" in capsys.readouterr().out
    assert contents(out) == before


def test_a_table_with_a_note_is_kept_and_an_adapted_declaration_stays(images, out):
    analyze(images, out)
    noted = (out / "specimens.csv").read_bytes() + b"checked\r\n"
    (out / "specimens.csv").write_bytes(noted)
    (out / "masks/labels.yaml").write_text("classes: [pore]")
    assert "edited/specimens-" in analyze(images, out).summary["notes"][0]
    analyze(images, out)
    assert list(contents(out / "edited").values()) == [noted]
    assert (out / "masks/labels.yaml").read_text() == "classes: [pore]"


def test_a_second_run_into_the_same_folder_is_refused(images, out):
    analyze(images, out)
    with locked(out / ".mmmetallo", ""), pytest.raises(InputError, match="another run"):
        analyze(images, out)


@pytest.mark.parametrize("name", ["particles.csv", "report.html"])
def test_a_table_that_is_open_elsewhere_leaves_all_results_in_place(images, out, monkeypatch, name):
    def replace(path, target, real=Path.replace):
        if out / name in (path, target):
            raise PermissionError(errno.EACCES, "It is used by another process", str(path))
        return real(path, target)

    analyze(images, out)
    before = contents(out)
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(InputError, match=name):
        analyze(images, out, particles="dark")
    assert contents(out) == before


def test_a_refused_run_leaves_no_folder(images, out):
    with pytest.raises(InputError, match="no class"):
        analyze(images, out, nodularity="graphite")
    assert not out.exists()


def test_an_edited_mask_is_set_aside_and_a_damaged_record_is_made_again(images, out):
    analyze(images, out)
    first = contents(out / "masks")
    (out / "masks/a.png").write_text("painted")
    analyze(images, out)
    assert list(contents(out / "edited").values()) == [b"painted"]
    for record in out.rglob("*.npz"):
        record.write_bytes(record.read_bytes()[:100])
    assert analyze(images, out).fields["count"].tolist() == [2, 4]
    assert contents(out / "masks") == first


@pytest.mark.parametrize("place", ["results", "."])
def test_results_among_the_inputs_are_never_analysed(images, place):
    analyze(images, images / "older")
    for _ in range(2):
        assert analyze(images, images / place).fields["image"].tolist() == ["a.png", "sub/b.png"]


def test_foreign_files_inputs_and_other_runs_are_not_overwritten(images, out, micrograph):
    micrograph(images / "masks/a.png")
    with pytest.raises(InputError, match="not written by mmmetallo"):
        analyze(images / "a.png", images)
    analyze(images, out, pixel_size=1)
    before = contents(out)
    with pytest.raises(InputError, match="overwrite this input"):
        analyze(out / "masks", out)
    with pytest.raises(InputError, match="overwrite this input"):
        analyze(images, out, pixel_size=out / "fields.csv")
    micrograph(images.with_name("other") / "a.png", 9)
    with pytest.raises(InputError, match="results of other images"):
        analyze(images.with_name("other"), out)
    with pytest.raises(InputError, match="is a file"):
        analyze(images, images / "a.png")
    assert contents(out) == before


# Dies without any clean-up, as under SIGKILL, just before the given renaming of a file.
KILLED = """
import os, pathlib, sys, mmmetallo
replace = pathlib.Path.replace
def die(path, target):
    if sys.argv[3] in str(target) and "previous" not in str(target) and target.name[0] != ".":
        os._exit(9)
    return replace(path, target)
pathlib.Path.replace = die
mmmetallo.analyze(sys.argv[1], sys.argv[2], model="threshold", particles="dark")
"""


@pytest.mark.parametrize("moment", [".changing", ".npz", "b.png", "b.json", "report.html"])
def test_a_killed_run_looks_unfinished_and_a_rerun_mends_it(images, out, moment):
    analyze(images, out)
    assert subprocess.run([sys.executable, "-c", KILLED, images, out, moment]).returncode == 9
    assert not (out / "summary.json").exists()
    assert not (out / "report.html").exists()
    analyze(images, out, particles="dark")
    analyze(images, out.with_name("new"), particles="dark")
    assert contents(out) == contents(out.with_name("new"))


def test_a_full_disk_stops_with_a_message_and_keeps_the_last_report(
    images, out, monkeypatch, capsys
):
    def full(path, *args):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    analyze(images, out)
    report = (out / "report.html").read_bytes()
    monkeypatch.setattr("mmmetallo.analysis.run.write_page", full)
    assert main(["analyze", str(images), "--out", str(out), "--model", "threshold"]) == 1
    assert "No space left" in capsys.readouterr().err
    assert not list(out.glob("*.csv"))
    assert (out / ".mmmetallo/previous/report.html").read_bytes() == report


def test_a_damaged_model_leaves_the_results_alone(images, out):
    analyze(images, out)
    before = contents(out)
    (images / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"model\.onnx"):
        mmmetallo.analyze(images, out, model=images / "model.onnx")
    assert contents(out) == before

import pytest

from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.labels import read_labelled
from mmmetallo.synth import PHASES, write_dataset


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("kind", "classes", "suited"), [("spmid", ("carbide",), "masks"), ("mpmid", PHASES, "boxes")]
)
def test_folder_is_read_back(tmp_path, kind, classes, suited):
    assert main(["synth", kind, str(tmp_path), "--count", "7", "--size", "128"]) == 0
    labelled = read_labelled(tmp_path)
    assert (labelled.classes, labelled.background, labelled.kind) == (classes, "matrix", suited)
    assert not [problem for problem in labelled.problems if problem.fatal]
    assert sorted(sample.split for sample in labelled.samples) == ["test", *["train"] * 5, "val"]
    assert {sample.size for sample in labelled.samples} == {(128, 128)}


def test_the_seed_decides_the_files(tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        write_dataset("spmid", tmp_path / name, 3, 64, seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    images = [{path.read_bytes() for path in tmp_path.glob(f"{n}/*/images/*")} for n in "ac"]
    assert len(images[0] | images[1]) == 6


def test_an_untouched_set_is_replaced_whole(tmp_path):
    write_dataset("spmid", tmp_path / "again", 6, 64)
    write_dataset("mpmid", tmp_path / "again", 3, 64)
    write_dataset("mpmid", tmp_path / "fresh", 3, 64)
    assert contents(tmp_path / "again") == contents(tmp_path / "fresh")


@pytest.mark.parametrize("mine", ["notes.txt", "train/images/mine.png", "labels.yaml"])
def test_other_data_is_never_overwritten(tmp_path, mine):
    write_dataset("spmid", tmp_path, 3, 64)
    (tmp_path / mine).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="new or empty folder"):
        write_dataset("spmid", tmp_path, 3, 64)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("bad", [{"count": 2}, {"size": 8}, {"size": 10**6}, {"seed": -1}])
def test_bad_numbers_are_refused(tmp_path, bad):
    with pytest.raises(InputError):
        write_dataset("spmid", tmp_path / "data", **bad)
    assert not (tmp_path / "data").exists()

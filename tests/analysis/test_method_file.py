import shutil
from pathlib import Path

import numpy as np
import pytest

from mmmetallo import analyze
from mmmetallo.analysis.method_file import read_method, settle_options
from mmmetallo.cli import main
from mmmetallo.errors import InputError

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def lab(tmp_path, micrograph, monkeypatch):
    for name, count in (("a/1", 3), ("a/2", 4), ("b/1", 5)):
        micrograph(tmp_path / f"in/{name}.png", count)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*options):
    return main(["analyze", "in", *map(str, options)])


def test_a_run_is_repeated_from_the_method_that_it_saved(lab, monkeypatch):
    Path("sizes.csv").write_text("image,um_per_px\na/1,0.5\na/2,0.5\nb/1,2\n")
    options = "--model threshold --threshold 190 --particles bright --pixel-size sizes.csv"
    options += " --min-size 3um --data-bar 20 --rolling-direction vertical --nodularity particle"
    assert run("--out", "first", *options.split()) == 0
    saved = {name: Path("first", name).read_bytes() for name in ("specimens.csv", "method.yaml")}
    assert run("--out", "first", "--method", "first/method.yaml") == 0
    monkeypatch.chdir(lab / "in")
    assert main(["analyze", ".", "--out", "../second", "--method", "../first/method.yaml"]) == 0
    for out in ("first", "second"):
        assert {name: (lab / out / name).read_bytes() for name in saved} == saved
    assert not (lab / "first/edited").exists()


def test_a_least_size_of_nothing_is_repeated_too(lab):
    assert run("--out", "first", "--model", "threshold", "--min-size", "0") == 0
    assert analyze("in", method="first/method.yaml").fields["count"].tolist() == [3, 4, 5]


def test_a_report_without_lines_to_sign_is_repeated_too(lab):
    analyze("in", "first", model="threshold", signatures=[])
    assert read_method(Path("first/method.yaml"))["signatures"] == []


def test_options_overrule_the_file_and_a_later_file_an_earlier_one(lab):
    Path("one.yaml").write_text(
        "model: threshold\nthreshold: 90\npixel_size: 1um\npixel_sizes: {b: 3}\noperator: A"
    )
    Path("two.yaml").write_text("operator: 007")
    files = [Path("one.yaml"), Path("two.yaml")]
    assert settle_options(files, {"model": "carbides", "pixel_size": 2, "min_size": None}) == {
        "model": "carbides",
        "pixel_size": 2,
        "operator": "007",
    }
    assert settle_options(files, {"model": "threshold"})["threshold"] == 90
    assert analyze("in", method="one.yaml").fields["pixel_size_um"].tolist() == [1, 1, 3]


def test_a_fields_pixel_size_overrules_its_specimens(lab):
    sizes = {"a": 2, "a/2.png": "500 nm", "c": 1}
    results = analyze("in", model="threshold", pixel_sizes=sizes)
    np.testing.assert_equal(results.fields["pixel_size_um"], [2, 0.5, np.nan])
    assert "`pixel_sizes` names c," in results.summary["notes"][0]


def test_an_edited_method_is_left_alone_while_in_use_and_kept_afterwards(lab):
    run("--out", "out", "--model", "threshold")
    method = Path("out/method.yaml")
    edited = method.read_text() + "operator: Kim  # nights\n"
    method.write_text(edited)
    run("--out", "out", "--method", method)
    assert method.read_text() == edited
    run("--out", "out", "--model", "threshold")
    assert "operator" not in read_method(method)
    assert [path.read_text() for path in Path("out/edited").iterdir()] == [edited]


def test_a_model_that_has_changed_is_refused(lab):
    shutil.copy(STORED / "0.1.0/run/model.onnx", "own.onnx")
    analyze("in", "out", model="own.onnx")
    shutil.copy(STORED / "0.1.0-detector/run/model.onnx", "own.onnx")
    with pytest.raises(InputError, match="has changed since the method was saved"):
        analyze("in", method="out/method.yaml")


def test_measure_repeats_its_method_too(lab):
    analyze("in", "found", model="threshold")
    Path("names.yaml").write_text("classes: {pore: 1}")
    main(["measure", "found", "--out", "one", "--declaration", "names.yaml", "--pixel-size", "2um"])
    main(["measure", "found", "--out", "two", "--method", "one/method.yaml"])
    assert b"pore" in Path("two/specimens.csv").read_bytes()
    assert Path("two/specimens.csv").read_bytes() == Path("one/specimens.csv").read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pixel-size: 1um", "Did you mean 'pixel_size'"),
        ("format_version: 2\nnovelty: 1", "Upgrade mmmetallo"),
        ("data_bar: some", "Write it like `data_bar: 38`"),
        ("pixel_size: 0.5,", "is not a length"),
        ("- model", "holds no `key: value` lines"),
        ("limits: {nodularity: {min: 80 %}}", "`limits` cannot be read"),
        ("limits: {graphite: {count: {min: 1}}}", "no class 'graphite'"),
        ("limits: {particle: {d50: {max: 1}}}", "Did you mean 'd50_"),
        ("limits: {particle: {area_fraction: {max: 0.5}}}", "percentage with its sign"),
        ("limits: {particle: {count: {min: 2, max: 1}}}", "above its max"),
        ("logo: lost.png", "lost.png: No such file"),
        ("paper: A3", "A4 or Letter"),
    ],
)
def test_a_faulty_method_is_explained_before_anything_is_written(lab, capsys, text, message):
    Path("method.yaml").write_text(text)
    assert run("--out", "out", "--model", "threshold", "--method", "method.yaml") == 1
    assert message in capsys.readouterr().err
    assert not Path("out").exists()


def test_the_stored_method_asks_what_it_did():
    images, method = STORED / "0.1.0/data/train/images", STORED / "0.2.0-method/method.yaml"
    summary = analyze(images, method=method).summary
    share, size = summary["verdicts"][0]["checks"]
    assert (share["min"], share["max"], size["max"]) == (0.01, 0.95, 0.5)
    assert (share["value"], size["value"]) == pytest.approx((0.2935, 4.076), rel=0.02)
    assert summary["heading"]["report_number"] == "0007"
    assert summary["specimens"][0]["about"] == {"Heat": "0042"}


def test_a_results_folder_can_be_moved_with_the_model_in_it(lab):
    shutil.copytree(STORED / "0.2.0-quick/run", "first/painted")
    assert run("--out", "first", "--model", "first/painted") == 0
    assert "model: ./painted\n" in Path("first/method.yaml").read_text()
    Path("first").rename("moved")
    assert run("--out", "second", "--method", "moved/method.yaml") == 0
    assert Path("second/fields.csv").read_bytes() == Path("moved/fields.csv").read_bytes()

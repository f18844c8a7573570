"""Nothing that a person made, kept or deleted in a results folder is undone by a rerun."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.imaging import read_image
from mmmetallo.inference.threshold import ThresholdModel

NAMES = ["a/1.png", "a/2.png", "b/1.png", "b/2.png"]


@pytest.fixture
def images(tmp_path, micrograph):
    for count, name in enumerate(NAMES, 2):
        micrograph(tmp_path / "in" / name, count)
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path, images):
    analyze(images, tmp_path / "out")
    return tmp_path / "out"


def analyze(*args, model="threshold", **settings):
    return mmmetallo.analyze(*args, model=model, **settings)


def seen(results, column="count"):
    return dict(zip(results.fields["image"], results.fields[column].tolist(), strict=True))


def edit(file, change):
    content = json.loads(file.read_bytes())
    change(content["shapes"])
    file.write_text(json.dumps(content, indent=2))  # as LabelMe lays it out
    return file.read_bytes()


def correct(out, stem):
    """Delete one particle."""
    return edit(out / f"labelme/{stem}.json", list.pop)


def labelme_files(out):
    return sorted(
        path.relative_to(out / "labelme").as_posix() for path in out.glob("labelme/*/*.json")
    )


def review(out, *arguments):
    return main(["review", str(out), *arguments])


def test_a_correction_goes_into_the_same_tables_and_report(images, out):
    saved = correct(out, "a/2")
    for _ in range(2):
        results = analyze(images, out)
        assert seen(results) == dict(zip(NAMES, [2, 2, 4, 5], strict=True))
        assert results.fields["state"].tolist() == ["found", "corrected", "found", "found"]
        assert results.specimens["corrected_fields"].tolist() == [1, 0]
        assert (out / "labelme/a/2.json").read_bytes() == saved
    assert read_image(out / "masks/a/2.png").mean() == results.fields["area_fraction"][1]
    assert "<dd>a/2.png. The figures are those of a person" in (out / "report.html").read_text(
        "utf-8"
    )
    assert not (out / "edited").exists()


def test_a_review_survives_another_model(images, out):
    correct(out, "a/1")
    before = analyze(images, out).fields["area_fraction"]
    kept = (out / "labelme/a/2.json").read_bytes()
    for stem in ("b/1", "b/2"):
        (out / f"labelme/{stem}.json").unlink()
    for _ in range(2):
        results = analyze(images, out, particles="dark")
        assert results.fields["state"].tolist() == ["corrected", "accepted", "found", "found"]
        assert (results.fields["area_fraction"] == before).tolist() == [True, True, False, False]
        assert labelme_files(out) == ["a/1.json", "a/2.json"]
    results = analyze(images, out, model="carbides")  # whose one class has another name
    assert results.fields["area_fraction"][:2].tolist() == before[:2].tolist()
    assert (out / "labelme/a/2.json").read_bytes() == kept


def test_a_file_that_is_only_saved_again_is_accepted(images, out):
    edit(out / "labelme/b/1.json", lambda shapes: shapes[0].update(description="", mask=None))
    assert analyze(images, out).summary["accepted"] == ["b/1.png"]


def test_deleting_a_correction_withdraws_it_and_accepts_nothing(images, out):
    correct(out, "a/1")
    analyze(images, out)
    (out / "labelme/a/1.json").unlink()
    results = analyze(images, out)
    assert (seen(results)["a/1.png"], set(results.fields["state"])) == (2, {"found"})
    assert "a/1.json" not in labelme_files(out)


def test_a_correction_of_a_replaced_image_is_set_aside_and_returns_with_it(images, out, micrograph):
    saved = correct(out, "a/1")
    micrograph(images / "a/1.png", 7)
    results = analyze(images, out)
    assert (seen(results)["a/1.png"], results.summary["corrected"]) == (7, [])
    assert "a/1.png is now another image" in results.summary["notes"][0]
    assert [path.read_bytes() for path in out.glob("edited/**/*.json")] == [saved]
    assert analyze(images, out).summary["notes"] == []
    micrograph(images / "a/1.png", 2)
    assert seen(analyze(images, out))["a/1.png"] == 1


def test_corrections_follow_images_that_are_renamed_moved_or_swapped(images, out):
    correct(out, "a/1")
    correct(out, "b/2")
    moved = images.rename(images.with_name("moved"))
    (moved / "b").rename(moved / "quenched")
    (moved / "a/1.png").rename(moved / "spare.png")
    (moved / "a/2.png").rename(moved / "a/1.png")
    (moved / "spare.png").rename(moved / "a/2.png")
    results = analyze(moved, out)
    assert seen(results) == {"a/1.png": 3, "a/2.png": 1, "quenched/1.png": 4, "quenched/2.png": 4}
    assert labelme_files(out) == ["a/1.json", "a/2.json", "quenched/1.json", "quenched/2.json"]
    assert json.loads((out / "labelme/a/2.json").read_bytes())["imagePath"] == "2.png"


@pytest.mark.parametrize("part", ["b", "b/2.png"])
@pytest.mark.parametrize("folder", ["in", "renamed"])
def test_a_run_on_a_part_keeps_the_rest_and_the_corrections(images, out, part, folder):
    correct(out, "a/1")
    analyze(images, out)
    correct(out, "b/2")
    results = analyze(images.rename(images.with_name(folder)) / part, out)
    assert seen(results) == dict(zip(NAMES, [1, 3, 4, 4], strict=True))
    assert results.summary["corrected"] == ["a/1.png", "b/2.png"]


def test_equal_images_keep_their_own_reviews(images, out):
    shutil.copy(images / "b/2.png", images / "b/1.png")
    analyze(images, out)
    correct(out, "b/2")
    assert analyze(images, out).fields["count"].tolist()[2:] == [5, 4]


def test_each_page_of_a_stack_has_its_own_review(images, out, micrograph):
    for count in (6, 7):
        tifffile.imwrite(images / "b/stack.tif", micrograph(count=count), append=True)
    analyze(images, out)
    correct(out, "b/stack_page2")
    assert analyze(images / "a", out).fields["count"].tolist()[4:] == [6, 6]


def test_a_correction_that_cannot_be_read_fails_its_field_until_it_is_mended(images, out):
    file = out / "labelme/a/1.json"
    good = file.read_bytes()
    for content, cause in [
        (b"{", "not valid JSON"),
        (good.replace(b"particle", b"pore"), "'pore'"),
    ]:
        file.write_bytes(content)
        (failure,) = analyze(images, out).summary["failed"]
        assert failure["reason"].startswith("labelme/a/1.json: ") and cause in failure["reason"]
        assert file.read_bytes() == content
    file.write_bytes(good)
    results = analyze(images, out)
    assert (seen(results)["a/1.png"], results.summary["corrected"]) == (2, [])


def test_an_area_marked_to_be_ignored_leaves_the_field(images, out):
    half = {"label": "__ignore__", "shape_type": "rectangle", "points": [[0, 48], [160, 96]]}
    before = analyze(images, out).fields["area_fraction"][0]
    edit(out / "labelme/a/1.json", lambda shapes: shapes.append(half))
    assert analyze(images, out).fields["area_fraction"][0] == pytest.approx(2 * before)


def test_an_excluded_field_is_listed_and_leaves_the_means(images, out, capsys):
    assert review(out, "b/1.png", "--exclude", "<i>scratched") == 0
    results = analyze(images, out)
    assert results.specimens["fields"].tolist() == [2, 1]
    assert results.specimens["area_fraction"][1] == results.fields["area_fraction"][3]
    assert results.summary["left_out"] == [{"image": "b/1.png", "reason": "<i>scratched"}]
    assert set(results.particles["image"][~results.particles["in_means"]]) == {"b/1.png"}
    assert "Excluded by a person: &lt;i&gt;scratched" in (out / "report.html").read_text("utf-8")
    assert review(out, "b/*", "--exclude", "over-etched") == 0
    assert np.isnan(analyze(images, out).specimens["area_fraction"][1])
    capsys.readouterr()
    review(out)
    assert "a/2.png: found\nb/1.png: excluded (over-etched)\n" in capsys.readouterr().out


def test_an_unfamiliar_field_stays_out_of_the_means_until_it_is_accepted(
    images, tmp_path, monkeypatch
):
    def doubting(*args, predict=ThresholdModel.predict):
        found = predict(*args)
        return replace(found, unfamiliar="odd" if found.mask.sum() > 1400 else None)

    monkeypatch.setattr(ThresholdModel, "predict", doubting)
    out = tmp_path / "out"
    results = analyze(images, out)
    assert results.summary["left_out"] == [{"image": "b/2.png", "reason": "odd"}]
    assert results.specimens["count"].tolist() == [5, 4]
    (out / "labelme/a/1.json").unlink()  # the others are thus kept, which vouches for none
    assert analyze(images, out).specimens["count"].tolist() == [5, 4]
    review(out, "b/2.png", "--accept")
    assert analyze(images, out).specimens["count"].tolist() == [5, 9]


def test_a_reset_gives_fields_back_to_the_model_and_keeps_the_correction(images, out):
    saved = correct(out, "a/1")
    (out / "labelme/a/2.json").unlink()
    assert review(out, "*", "--reset") == 0
    results = analyze(images, out)
    assert (seen(results)["a/1.png"], set(results.fields["state"])) == (2, {"found"})
    assert len(labelme_files(out)) == 4
    assert [path.read_bytes() for path in out.glob("edited/**/*.json")] == [saved]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a/3.png", "--accept"], "Did you mean"),
        (["--reset"], "Name the"),
        (["*", "--exclude", ""], "reason"),
    ],
)
def test_an_unclear_decision_is_refused(out, capsys, arguments, cause):
    assert review(out, *arguments) == 1
    assert cause in capsys.readouterr().err

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmmetallo.labels import split_samples


def names(folder, **options):
    splits = split_samples(folder.sound(), **options)
    return {split: [sample.name[:-4] for sample in part] for split, part in splits.items()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["S1_0_512", "S1_256_768", "S2_0_512"], ["S1", "S1", "S2"]),
        (["img_1_x0_y0", "img_1_x9_y0", "img_2_x0_y0"], ["img_1", "img_1", "img_2"]),
        (["img_1", "img_2"], ["img_1", "img_2"]),
        (["a (1)", "a (2)", "b"], ["a", "a", "b"]),
        (["a_jpg.rf.0f3", "a_jpg.rf.9ab", "b_jpg.rf.77c"], ["a", "a", "b"]),
        (["images/A/x", "images/A/y", "images/B/x"], ["A", "A", "B"]),
    ],
)
def test_specimens(folder, files, expected):
    for file in files:
        folder.boxed(file, "pore")
    assert [sample.field.specimen for sample in folder.sound().samples] == expected


def test_a_declared_specimen_pattern(folder):
    folder.boxed("images/s1-top", "pore"), folder.boxed("images/s2-top", "pore")
    folder.declare(r"specimen: '^s(\d)'")
    assert [sample.field.specimen for sample in folder.sound().samples] == ["1", "2"]


def test_declared_names_and_globs(folder):
    for file in "0012", "a[1]", "b/1", "b/2", "c":
        folder.boxed(file, "pore")
    folder.declare("val: [0012, 'a[1].png']\ntest: [b/*]")
    assert names(folder) == {"train": ["c"], "val": ["0012", "a[1]"], "test": ["b/1", "b/2"]}
    folder.declare("val: [d]")
    assert "'d' under `val` matches no labelled image" in folder.only_problem(fatal=True)


def test_val_comes_out_of_train_where_only_test_is_given(folder):
    for file in "train/a", "train/b", "test/c":
        folder.boxed(file, "pore")
    splits = names(folder)
    assert splits["test"] == ["test/c"] and len(splits["val"]) == 1
    assert sorted(splits["train"] + splits["val"]) == ["train/a", "train/b"]


def test_one_image_trains_and_leaves_val_empty(folder):
    folder.masked("a", 0, 1)
    assert names(folder) == {"train": ["images/a"], "val": [], "test": []}


def test_a_class_of_one_specimen_stays_in_train(folder):
    for specimen in "abcde":
        folder.masked(specimen, 0, 1, 2 if specimen == "c" else 0)
    chosen = {name for seed in range(20) for name in names(folder, seed=seed)["val"]}
    assert chosen == {f"images/{specimen}" for specimen in "abde"}


def test_with_a_name_for_each_class_every_class_is_scored(folder):
    for label in "pits", "scale", "scratch":
        for number in range(1, 6):
            folder.boxed(f"{label}_{number}", label)
    assert names(folder)["val"] == ["pits_5", "scale_5", "scratch_5"]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 4), st.sampled_from("aab")), min_size=3, max_size=8))
def test_specimens_stay_together_and_classes_stay_in_train(new_folder, specimens):
    folder = new_folder()
    for number, (count, label) in enumerate(specimens):
        for tile in range(count):
            folder.boxed(f"s{number}_{tile}", "common", "also common", label)
    labelled = folder.sound()
    splits = split_samples(labelled)
    train, val = splits["train"], splits["val"]
    assert val and len(train) >= len(val) and len({*train, *val}) == len(labelled.samples)
    assert not {sample.field.specimen for sample in train} & {
        sample.field.specimen for sample in val
    }
    assert len({index for s in train for index in s.read_boxes()[1]}) == len(labelled.classes)
    assert split_samples(labelled) == splits

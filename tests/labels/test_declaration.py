from pathlib import Path

import pytest

from mmmetallo.errors import InputError
from mmmetallo.labels import read_labelled, write_declaration
from mmmetallo.labels.declaration import read_declaration


def test_the_stored_sample_of_format_1():
    declared = read_declaration(Path(__file__).with_name("declaration_v1.yaml"))
    assert (declared.background, declared.classes) == ("ferrite", ("pearlite", "no"))
    assert declared.values == {"ferrite": 255, "pearlite": "#ff0000", "no": 85}
    assert (declared.painted, declared.nearest, declared.ignore) == (True, False, (7, "#00ff00"))
    assert (declared.ignore_margin, declared.data_bar_rows, declared.format) == (32, 38, "masks")
    assert (declared.val, declared.test) == (("0012", "1e3"), ("b/*",))
    assert declared.pixel_size == pytest.approx(0.039)
    assert declared.specimen.search("s1_2.png")[1] == "s1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clases: [a]", "Did you mean 'classes'"),
        ("format_version: 2", "'2' is not 1"),
        ("classes: [a]\nclasses: [b]", "'classes' is given twice"),
        ("classes: [a, A]", "named twice"),
        ("classes:\n  a: #ff0000", "needs quotes"),
        ("classes: {a: 1, b: 1}", "1 has two meanings"),
        ("classes: {a: 255}\nignore: 255", "255 has two meanings"),
        ("background: m\nclasses: {a: 0}", "the background has no value"),
        ("classes: [a, matrix]", "stands among the classes"),
        ("classes: {a: [300, 0, 0]}", "above 255"),
        ("painted: true", "need the value or colour"),
        ("pixel_size: 0.039", "no known unit"),
        ("ignore_margin: -1", "whole number"),
        ("specimen: '('", "`specimen` cannot be read"),
        ("classes: [a", "not valid YAML"),
        ("- a", "key: value"),
    ],
)
def test_a_faulty_declaration_is_refused(folder, text, message):
    folder.declare(text)
    with pytest.raises(InputError, match=rf"labels\.yaml: .*{message}"):
        folder.read()


def test_pixel_sizes_from_a_table_or_for_all(folder):
    folder.masked("a", 0, 1), folder.masked("b", 0, 1)
    folder.text("pixel_size.csv", "image,um_per_px\na.png,0.5\n")
    assert [sample.field.um_per_px() for sample in folder.sound().samples] == [0.5, None]
    folder.declare("pixel_size: 2 um")
    assert [sample.field.um_per_px() for sample in folder.sound().samples] == [2, 2]


def test_a_written_declaration_serves_a_folder_that_has_none(new_folder):
    trained, other = new_folder(), new_folder()
    trained.masked("a", 0, 85, 170), other.masked("b", 170, 170)
    trained.declare("classes: [network, spheroidite]\nval: [a]")
    write_declaration(trained.path("run/labels.yaml"), trained.sound().declaration)
    labelled = read_labelled(other.root, fallback=trained.path("run/labels.yaml"))
    assert labelled.classes == ("network", "spheroidite") and labelled.problems == []
    assert (labelled.samples[0].read_mask() == 2).all()


@pytest.mark.parametrize(
    ("stored", "declaration", "model", "expected", "is_noted"),
    [
        ((0, 170), "", ("value 85", "value 170"), (0, 2), False),
        ((0, 170), "classes: [b]", ("value 85", "value 170"), (0, 2), False),
        ((0, 1, 2), "classes: [a, b]", ("B", "c", "A"), (0, 3, 1), False),
        ((0, 255), "", ("carbide",), (0, 1), True),
        ((0, 2), "", ("a", "b", "c"), (0, 2), True),
        ((0, 85, 170), "", ("a", "b"), (0, 1, 2), True),
    ],
)
def test_labels_in_a_models_class_order(folder, stored, declaration, model, expected, is_noted):
    folder.masked("a", *stored)
    folder.declare(declaration)
    labelled = folder.sound().with_classes(model, "matrix")
    assert labelled.classes == model and bool(labelled.problems) == is_noted
    assert (labelled.samples[0].read_mask() == folder.stripes(*expected)).all()


@pytest.mark.parametrize(
    ("stored", "declaration", "model"),
    [
        ((0, 1), "classes: [pore]", ("carbide",)),
        ((0, 170), "", ("a", "b")),
        ((0, 85, 255), "", ("value 85", "value 170")),
    ],
)
def test_a_class_that_the_model_lacks(folder, stored, declaration, model):
    folder.masked("a", *stored)
    folder.declare(declaration)
    with pytest.raises(InputError, match="the model has no class"):
        folder.sound().with_classes(model, "matrix")


def test_tabs_and_pasted_spaces(folder):
    folder.masked("a", 0, 9)
    folder.declare("\ufeffclasses:\r\n\tpore:\xa09\r\n")
    assert folder.sound().classes == ("pore",)

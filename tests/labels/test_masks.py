import pickle

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mmmetallo.errors import InputError
from mmmetallo.labels import label_statistics

BLACK, RED, BLUE = (0, 0, 0), (255, 0, 0), (0, 0, 255)


def masks_of(labelled):
    return [sample.read_mask() for sample in labelled.samples]


@pytest.mark.parametrize("values", [(0, 255), (0, 1), (0, 85, 170, 255)])
def test_each_value_is_a_class_and_255_is_not_ignored(folder, values):
    folder.masked("a", *values)
    labelled = folder.sound()
    assert labelled.kind == "masks"
    assert labelled.classes == tuple(f"value {value}" for value in values[1:])
    assert (masks_of(labelled)[0] == folder.stripes(*range(len(values)))).all()


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
def test_masks_of_any_depth(folder, dtype):
    folder.image("a.png")
    tifffile.imwrite(folder.path("a_mask.tif"), folder.stripes(0, 300, 2, dtype=dtype))
    assert folder.sound().classes == ("value 2", "value 300")
    assert (masks_of(folder.read())[0] == folder.stripes(0, 2, 1)).all()


def test_a_probability_map_is_refused(folder):
    folder.image("a.png")
    tifffile.imwrite(folder.path("a_mask.tif"), folder.stripes(0, 0.5, dtype=np.float32))
    assert "fractions" in folder.only_problem(fatal=True)


def test_declared_ignore_value_and_margin(folder):
    folder.masked("a", 0, 255, 1)
    folder.declare("classes: [carbide]\nignore: 255\nignore_margin: 3")
    expected = np.pad(folder.stripes(0, 255, 1)[3:-3, 3:-3], 3, constant_values=255)
    (sample,) = pickle.loads(pickle.dumps(folder.sound())).samples
    assert (sample.read_mask() == expected).all()
    assert sample.read_boxes()[0].tolist() == [[40, 0, 60, 40]]


def test_boxes_are_components_and_those_in_the_margin_need_not_be_found(folder):
    mask = np.zeros(folder.size, np.uint8)
    mask[0:2, 0:3] = mask[10:15, 20:30] = mask[15, 30] = 1
    mask[20:30, 5:8] = 2
    folder.image("a.png")
    folder.picture("a_mask.png", mask)
    folder.declare("ignore_margin: 4")
    boxes, classes, difficult = folder.sound().samples[0].read_boxes()
    assert boxes.tolist() == [[0, 0, 3, 2], [20, 10, 31, 16], [5, 20, 8, 30]]
    assert classes.tolist() == [0, 0, 1] and difficult.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("declaration", "stored", "background", "expected"),
    [
        ("classes: [a, b]", (2, 0), "matrix", (2, 0)),
        ("classes: [a, b]", (200, 0, 100), "matrix", (2, 0, 1)),
        ("classes: [a]", (1, 2), "matrix", (0, 1)),
        ("classes: [a]", (RED, BLACK), "matrix", (1, 0)),
        ("classes: [background, a]", (0, 1), "background", (0, 1)),
        ("classes: {b: 200, a: 100}", (0, 100, 200), "matrix", (0, 2, 1)),
        ("classes: {matrix: 255, pore: 0}", (0, 255), "matrix", (1, 0)),
        ("classes: {ferrite: 0, pearlite: 255}", (0, 255), "ferrite", (0, 1)),
        ("classes: {a: [0, 0, 255], b: red}", (RED, BLUE, BLACK), "matrix", (2, 1, 0)),
        ("classes: [a]\nignore: 0", (0, 1, 2), "matrix", (255, 0, 1)),
        ("classes: [a, b]\nignore: 0", (0, 1, 2, 3), "matrix", (255, 0, 1, 2)),
    ],
)
def test_declared_classes(folder, declaration, stored, background, expected):
    folder.masked("a", *stored)
    folder.declare(declaration)
    labelled = folder.sound()
    assert labelled.background == background
    assert (masks_of(labelled)[0] == folder.stripes(*expected)).all()


@pytest.mark.parametrize("stored", [(0, 170), (BLACK, RED, BLUE), (0, 1, 2, 255)])
def test_a_list_that_does_not_tell_the_values_apart_is_refused(folder, stored):
    folder.masked("a", *stored)
    folder.declare("classes: [a, b]")
    assert "Give each its value" in folder.only_problem(fatal=True)


def test_the_background_is_zero_even_where_it_is_absent(folder):
    folder.masked("a", 85, 170)
    assert folder.read().classes == ("value 85", "value 170")
    assert "no mask holds 0" in folder.only_problem(fatal=False)


def test_flat_colours_map_alike_across_the_set(folder):
    folder.masked("a", BLACK, RED)
    folder.masked("b", BLUE, RED)
    labelled = folder.sound()
    assert labelled.classes == ("#0000ff", "#ff0000")
    assert np.array_equal(masks_of(labelled), [folder.stripes(0, 2), folder.stripes(1, 2)])


@pytest.mark.parametrize("declaration", ["", "classes: [a, b]", "classes: {a: maroon, b: green}"])
def test_labelme_palettes(folder, declaration):
    for name, indices in ("a", (0, 1)), ("b", (0, 2)):
        folder.image(f"{name}_json/img.png")
        folder.image(f"{name}_json/label_viz.png")
        palette = [*BLACK, 128, 0, 0, 0, 128, 0]
        folder.picture(f"{name}_json/label.png", folder.stripes(*indices), palette)
    folder.declare(declaration)
    assert np.array_equal(masks_of(folder.sound()), [folder.stripes(0, 1), folder.stripes(0, 2)])


@pytest.mark.parametrize("palette", [[*RED, *BLUE], [*BLACK, *BLUE], None])
def test_a_mask_saved_with_another_palette_keeps_its_colours(folder, palette):
    folder.image("a.png"), folder.image("b.png")
    folder.picture("a_mask.png", folder.stripes(0, 1), [*BLACK, *RED])
    pixels = folder.stripes(0, 1) if palette else folder.stripes(RED, BLUE)
    folder.picture("b_mask.png", pixels, palette)
    labelled = folder.sound()
    assert labelled.classes == ("#0000ff", "#ff0000")
    assert (masks_of(labelled)[0] == folder.stripes(0, 2)).all()
    assert (masks_of(labelled)[1][:, 30:] == 1).all()


def test_painted_colours_need_the_declaration_that_the_message_shows(folder):
    painted = np.dstack([folder.image("a.png")] * 3)
    painted[:, :20], painted[:, 50:] = BLUE, RED
    folder.picture("a_mask.png", painted)
    message = folder.only_problem(fatal=True)
    assert "painted over the micrograph" in message
    folder.declare("\n".join(message.split("`")[1::2]))
    assert (masks_of(folder.sound())[0] == folder.stripes(1, 1, 0, 0, 0, 2)).all()
    folder.declare("painted: true\nclasses: {a: blue}")
    assert "#ff0000" in folder.only_problem(fatal=False)


@pytest.mark.parametrize(
    ("suffix", "factor", "cause"),
    [("jpg", 1, "JPEG"), ("png", 2, "anti-aliasing"), ("png", 8, "anti-aliasing")],
)
def test_blended_masks_are_refused_until_declared(folder, suffix, factor, cause):
    large = np.zeros(np.multiply(folder.size, factor), np.uint8)
    cv2.circle(large, (30 * factor, 20 * factor), 13 * factor, 255, -1)
    blended = cv2.resize(large, folder.size[::-1], interpolation=cv2.INTER_AREA)
    folder.image("images/a.png")
    folder.picture(f"masks/a.{suffix}", blended)
    message = folder.only_problem(fatal=True)
    assert cause in message and folder.read().classes == ()
    folder.declare("\n".join(message.split("`")[1::2]))
    assert (masks_of(folder.sound())[0] == (blended > 127)).all()


def test_a_blended_edge_gets_no_rim_of_the_class_between(folder):
    large = np.zeros(np.multiply(folder.size, 8), np.uint8)
    cv2.circle(large, (160, 160), 100, 170, -1)
    large[:, 400:416] = 85
    blended = cv2.resize(large, folder.size[::-1], interpolation=cv2.INTER_AREA)
    folder.image("a.png"), folder.picture("a_mask.png", blended)
    folder.declare("classes: {crack: 85, pore: 170}\nnearest: true")
    (mask,) = masks_of(folder.sound())
    assert (mask[:, :45] == 2 * (blended[:, :45] > 85)).all() and (mask[:, 50:52] == 1).all()


def pores(ground, pore, radius=3):
    mask = np.full((40, 60, *np.shape(ground)), ground, np.uint8)
    for x in 10, 30, 50:
        mask[20 - radius : 20 + radius, x - radius : x + radius] = pore
    return mask


@pytest.mark.parametrize(
    ("ground", "pore"), [(255, 0), (2, 1), (1, 2), (255, 127), ((255, 255, 255), RED)]
)
def test_a_ground_that_is_not_zero_is_found_and_told(folder, ground, pore):
    folder.image("a.png"), folder.picture("a_mask.png", pores(ground, pore))
    assert "is read as the background" in folder.only_problem(fatal=False)
    assert (masks_of(folder.read())[0] == pores(0, 1)).all()


@pytest.mark.parametrize(
    ("mask", "declaration"),
    [
        (pores(255, 0, 8), ""),
        (pores(1, 0), ""),
        (pores(255, 0), "classes: [pore]"),
        (pores(2, 1), "classes: [pore]"),
    ],
)
def test_a_ground_that_could_be_a_class_is_a_question(folder, mask, declaration):
    folder.image("a.png"), folder.picture("a_mask.png", mask)
    folder.declare(declaration)
    first, second = folder.only_problem(fatal=True).split("`")[1::2]
    for answer, expected in (first, mask != mask[0, 0]), (second, mask == mask[0, 0]):
        folder.declare(answer)
        assert (masks_of(folder.sound())[0] == expected).all()


def test_one_inverted_mask_among_the_others_is_named(folder):
    for name, mask in ("a", pores(0, 255)), ("b", pores(0, 255)), ("c", pores(255, 0)):
        folder.image(f"{name}.png"), folder.picture(f"{name}_mask.png", mask)
    assert "c_mask.png: has 255 as its ground" in folder.only_problem(fatal=True)


def test_imagejs_inverting_lut_changes_only_the_display(folder):
    folder.image("a.png"), folder.image("b.png")
    folder.picture("a_mask.png", pores(0, 255), np.arange(255, -1, -1).repeat(3).tolist())
    tifffile.imwrite(folder.path("b_mask.tif"), pores(0, 255), photometric="miniswhite")
    assert np.array_equal(masks_of(folder.sound()), [pores(0, 1)] * 2)


@pytest.mark.parametrize(("ground", "one", "other"), [(BLACK, RED, (254, 1, 0)), (0, 255, 254)])
def test_colours_that_look_the_same_are_one_class(folder, ground, one, other):
    folder.masked("a", ground, one), folder.masked("b", ground, other)
    assert "is read as" in folder.only_problem(fatal=False)
    assert np.array_equal(masks_of(folder.read()), [folder.stripes(0, 1)] * 2)


def test_a_declared_colour_takes_those_that_look_the_same(folder):
    folder.masked("a", BLACK, (250, 3, 3))
    folder.declare("classes: {pore: red}")
    assert (masks_of(folder.sound())[0] == folder.stripes(0, 1)).all()


@pytest.mark.parametrize("values", [(0, 100, 101), (BLACK, (1, 0, 0), (2, 0, 0))])
def test_classes_that_are_counted_stay_apart(folder, values):
    folder.masked("a", *values)
    assert len(folder.sound().classes) == 2


def test_ilastiks_strokes_are_not_taken_for_full_labels(folder):
    strokes = np.zeros(folder.size, np.uint8)
    strokes[5, 5:30], strokes[30, 5:30] = 1, 2
    folder.image("a.png"), folder.picture("a_Labels.png", strokes)
    assert "`ignore: 0`" in folder.only_problem(fatal=True)
    folder.declare("ignore: 0")
    assert (masks_of(folder.sound())[0] == strokes - 1).all()


def test_a_stray_value_far_into_a_declared_set_is_found_on_reading(folder):
    for number in range(52):
        folder.masked(f"{number}", 0, 1 if number < 51 else 7)
    folder.declare("classes: [a]")
    labelled = folder.sound()
    with pytest.raises(InputError, match=r"51\.png: holds values that are no declared class: 7"):
        labelled.samples[-1].read_mask()
    (problem,) = label_statistics(labelled.samples, labelled.classes).problems
    assert problem.fatal and problem.file.name == "51.png"


@pytest.mark.parametrize("mask_height", [200, 240])
def test_the_data_bar_is_left_out_whether_or_not_the_mask_covers_it(folder, mask_height):
    image = folder.image("a.png", (240, 320))
    image[200:] = 0
    cv2.putText(image, "SE 10 kV 5 um", (10, 228), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 1)
    folder.picture("a.png", image)
    folder.picture("a_mask.png", np.eye(mask_height, 320, dtype=np.uint8))
    (sample,) = folder.sound().samples
    assert (sample.read_mask() == np.eye(200, 320)).all()
    assert (sample.read_image() == image[:200]).all() and sample.size == (200, 320)


def test_any_other_difference_in_size_names_both(folder):
    folder.image("a.png", (50, 60))
    folder.picture("a_mask.png", folder.stripes(0, 1))
    assert "labels 60x40 pixels, but a.png has 60x50" in folder.only_problem(fatal=True)
    folder.declare("data_bar_rows: 10")
    assert folder.sound().samples[0].read_image().shape == (40, 60)


def test_the_pages_of_a_stack_are_samples(folder):
    for name, pages in ("a", [(9, 9), (7, 7)]), ("a_labels", [(0, 1), (1, 0)]):
        tifffile.imwrite(folder.path(f"{name}.tif"), [folder.stripes(*page) for page in pages])
    first, second = folder.sound().samples
    assert (first.name, second.name) == ("a.tif#1", "a.tif#2")
    assert (second.read_image() == 7).all() and (second.read_mask() == folder.stripes(1, 0)).all()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12)), elements=st.integers(0, 3)),
    st.lists(st.tuples(*[st.integers(0, 255)] * 3), min_size=4, max_size=4, unique=True),
    st.booleans(),
)
def test_any_declared_colours_read_back(new_folder, mask, colours, as_palette):
    folder = new_folder()
    folder.image("a.png", mask.shape)
    if as_palette:
        folder.picture("a_mask.png", mask, [part for colour in colours for part in colour])
    else:
        folder.picture("a_mask.png", np.array(colours, np.uint8)[mask])
    names = "matrix", "a", "b", "c"
    folder.declare(f"classes: {dict(zip(names, map(list, colours), strict=True))}")
    assert (masks_of(folder.sound())[0] == mask).all()

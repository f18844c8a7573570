import cv2
import numpy as np
import pytest
import tifffile
from skimage.segmentation import find_boundaries

from mmmetallo.cli import main
from mmmetallo.labels import read_labelled, split_samples

SIZE = 150, 200


def voronoi(count=30):
    """Ids from 1, of grains that are none too small."""
    grid = np.stack(np.meshgrid(np.arange(5), np.arange(6), indexing="ij"), -1).reshape(-1, 2)
    seeds = (grid + np.random.default_rng(0).uniform(0.25, 0.75, grid.shape)) * (30, 33)
    pixels = np.stack(np.indices(SIZE), -1)[..., None, :]
    return np.linalg.norm(pixels - seeds[:count], axis=-1).argmin(-1).astype(np.int32) + 1


def discs(count=12):
    """Ids from 1, touching in pairs."""
    ids = np.zeros(SIZE, np.int32)
    for number in range(count):
        pair, side = divmod(number, 2)
        cv2.circle(ids, (25 + pair % 3 * 60 + 18 * side, 30 + pair // 3 * 45), 10, number + 1, -1)
    return ids


def lines_of(ids, width):
    if width == 1:
        return (np.diff(ids, axis=0, append=ids[-1:]) != 0) | (
            np.diff(ids, append=ids[:, -1:]) != 0
        )
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width - 1, width - 1))
    return cv2.dilate(find_boundaries(ids).astype(np.uint8), pen) > 0


def grey(lines):
    return lines.astype(np.uint8) * 255


def write(folder, pixels, name="masks/a.png"):
    folder.image("images/a.png", SIZE)
    if name.endswith(".tif"):
        tifffile.imwrite(folder.path(name), pixels)
    else:
        folder.picture(name, pixels)


def agreement(ids, truth):
    """The share of pixels whose object is the best match of their true object."""
    overlaps = np.zeros((truth.max() + 1, ids.max() + 1))
    np.add.at(overlaps, (truth, ids), 1)
    return min(overlaps.max(0).sum(), overlaps.max(1).sum()) / ids.size


def objects_in(folder):
    labelled = folder.sound()
    (sample,) = labelled.samples
    ids, classes = sample.read_objects()
    assert labelled.kind == "instances" and ids.dtype == np.int32
    assert np.unique(ids[ids > 0]).tolist() == list(range(1, len(classes) + 1))
    assert (sample.read_mask() == np.r_[0, classes + 1][ids]).all()
    assert len(sample.read_boxes()[0]) == len(classes)
    return ids


@pytest.mark.parametrize(
    ("dtype", "step", "name"),
    [(np.uint8, 1, "a.png"), (np.uint8, 20, "a.png"), (np.uint16, 999, "a.png")]
    + [(dtype, 70_001, "a.tif") for dtype in (np.int32, np.uint32, np.float32)],
)
def test_id_images_of_any_depth(folder, dtype, step, name):
    write(folder, (discs() * step).astype(dtype), f"masks/{name}")
    assert (objects_in(folder) == discs()).all() and folder.read().classes == ("particle",)


@pytest.mark.parametrize("ground", [0, 255])
def test_objects_in_random_colours(folder, ground):
    colours = np.random.default_rng(0).integers(0, 256, (13, 3), np.uint8)
    colours[0] = ground
    write(folder, colours[discs()])
    ids = objects_in(folder)
    assert agreement(ids, discs()) == 1 and ((ids > 0) == (discs() > 0)).all()


@pytest.mark.parametrize("declaration", ["", "classes: {grain: 1}\nnearest: true"])
def test_numbered_grains_have_no_background(folder, declaration):
    write(folder, voronoi().astype(np.uint16))
    folder.declare(declaration)
    assert (objects_in(folder) == voronoi()).all() and folder.read().classes == ("grain",)


def test_numbered_grains_grow_over_the_lines_between_them(folder):
    write(folder, np.where(lines_of(voronoi(), 2), 0, voronoi()).astype(np.uint8))
    ids = objects_in(folder)
    assert ids.min() == 1 and agreement(ids, voronoi()) > 0.99


def test_an_object_in_two_pieces_is_one_unless_numbers_are_reused(folder):
    ids = discs()
    ids[:, 22:24] = 0
    write(folder, ids.astype(np.uint8))
    assert objects_in(folder).max() == 12
    write(folder, np.where(discs(), discs() % 2 + 1, 0).astype(np.uint8))
    folder.declare("marks: objects")
    assert agreement(objects_in(folder), discs()) == 1


def test_few_numbers_could_be_classes_so_we_ask(folder):
    write(folder, discs(4).astype(np.uint8))
    assert "`marks: classes` or `marks: objects`" in folder.only_problem(fatal=True)
    folder.declare("marks: classes")
    assert len(folder.sound().classes) == 4 and folder.read().kind == "masks"
    for answer in "marks: objects", "classes: [pore]":
        folder.declare(answer)
        assert objects_in(folder).max() == 4


def test_a_folder_named_instances_needs_no_question(folder):
    write(folder, discs(3).astype(np.uint16), "instances/a.png")
    assert objects_in(folder).max() == 3


def test_ignored_pixels_are_no_object_and_the_margin_cuts_none(folder):
    ids = discs()
    ids[140:] = 255
    write(folder, ids.astype(np.uint8))
    folder.declare("ignore: 255\nignore_margin: 22")
    (sample,) = folder.sound().samples
    assert (sample.read_objects()[0] == discs()).all() and not sample.read_valid()[:22].any()


@pytest.mark.parametrize("width", [1, 2, 4, 6])
@pytest.mark.parametrize("is_dark", [False, True])
def test_traced_grains_grow_to_the_middle_of_the_lines(folder, width, is_dark):
    write(folder, grey(lines_of(voronoi(), width) ^ is_dark))
    ids = objects_in(folder)
    assert (ids.min(), ids.max()) == (1, 30) and agreement(ids, voronoi()) > 0.94
    assert folder.read().declaration.marks == "boundaries"


@pytest.mark.parametrize("name", ["masks/a.png", "boundaries/a.jpg"])
def test_smoothed_tracings(folder, name):
    write(folder, cv2.GaussianBlur(grey(lines_of(voronoi(), 4)), (0, 0), 0.8), name)
    assert objects_in(folder).max() == 30


def test_a_tracing_that_counts_from_one(folder):
    write(folder, lines_of(voronoi(), 2).astype(np.uint8) + 1)
    assert objects_in(folder).max() == 30


def test_more_objects_than_eight_bits_can_number(folder):
    ids = np.arange(300).reshape(15, 20).repeat(10, 0).repeat(10, 1)
    write(folder, (ids % 255 + 1).astype(np.uint8))
    assert agreement(objects_in(folder), ids) == 1


def test_lines_painted_over_the_micrograph(folder):
    painted = np.dstack([folder.image("images/a.png", SIZE)] * 3)
    painted[lines_of(voronoi(), 2)] = 255, 0, 0
    write(folder, painted)
    folder.declare("marks: boundaries\npainted: true\nclasses: {boundary: red}")
    assert objects_in(folder).max() == 30
    assert folder.read().with_classes(["grain"], "matrix").samples[0].read_objects()[0].max() == 30


def test_lines_that_cover_most_of_the_picture_could_be_a_matrix(folder):
    write(folder, grey(lines_of(voronoi(), 10)))
    assert "`marks: boundaries`" in folder.only_problem(fatal=True)
    folder.declare("marks: boundaries\nmin_grain_area: 10")
    assert objects_in(folder).max() == 30


@pytest.mark.parametrize(("gap", "grains"), [(3, 6), (24, 5)])
def test_only_small_gaps_are_closed(folder, gap, grains):
    lines = np.zeros(SIZE, bool)
    lines[74:77] = lines[:, 65:68] = lines[:, 130:133] = True
    lines[25 : 25 + gap, 65:68] = False
    write(folder, grey(lines))
    assert objects_in(folder).max() == grains


def test_regions_under_the_declared_area_are_no_grains(folder):
    lines = grey(lines_of(voronoi(), 2))
    cv2.circle(lines, (115, 75), 5, 255, 2)
    write(folder, lines)
    assert objects_in(folder).max() > 30
    folder.declare("min_grain_area: 100")
    assert objects_in(folder).max() == 30


def test_a_declared_phase_stays_a_class_though_it_looks_traced(folder):
    write(folder, grey(lines_of(voronoi(), 4)))
    folder.declare("classes: [cementite]")
    assert "`marks: boundaries`" in folder.only_problem(fatal=False)
    assert folder.read().kind == "masks"


def test_a_model_trained_on_one_kind_of_objects_reads_the_other(folder):
    write(folder, voronoi().astype(np.uint8))
    folder.declare("classes: [grain]\nmarks: boundaries")
    assert objects_in(folder).max() == 30
    write(folder, grey(lines_of(voronoi(), 2)))
    folder.declare("classes: [grain]\nmarks: objects")
    assert objects_in(folder).min() == 1


def test_the_objects_of_a_class_mask_are_its_regions(folder):
    folder.masked("a", 1, 2, 0, 1)
    ids, classes = folder.sound().samples[0].read_objects()
    assert classes.tolist() == [0, 0, 1] and ids[0, ::15].tolist() == [1, 3, 0, 2]


def circle(label, x, y, radius):
    return label, "circle", [[x, y], [x + radius, y]]


@pytest.fixture
def powder(folder):
    """Two satellites, drawn before the particles that they lie on."""
    folder.image("a.png", SIZE)
    satellites = circle("particle", 20, 40, 3), circle("satellite", 38, 40, 3)
    folder.labelme(
        "a.json", *satellites, *[circle("particle", 20 + 18 * k, 40, 10) for k in range(9)]
    )
    return folder


def test_outlines_that_touch_or_hide_each_other_stay_apart(powder):
    assert objects_in(powder).max() == 11
    powder.declare("marks: classes")
    assert powder.sound().kind == "masks"


@pytest.mark.parametrize("to", ["coco", "masks"])
@pytest.mark.parametrize("source", ["outlines", "tracing"])
def test_objects_stay_apart_through_convert(powder, tmp_path, to, source):
    if source == "tracing":
        powder.path("a.json").unlink()
        powder.picture("a_boundaries.png", grey(lines_of(voronoi(), 4)))
    assert main(["convert", str(powder.root), "--to", to, "--out", str(tmp_path / "out")]) == 0
    after = read_labelled(tmp_path / "out")
    assert (after.kind, after.problems) == ("instances", [])
    assert agreement(after.samples[0].read_objects()[0], objects_in(powder)) == 1
    assert (after.samples[0].read_mask() == powder.read().samples[0].read_mask()).all()


def test_a_few_touching_outlines_stay_apart_through_convert_too(folder, tmp_path):
    folder.image("a.png")
    folder.labelme("a.json", circle("pore", 20, 20, 10), circle("pore", 35, 20, 10))
    main(["convert", str(folder.root), "--to", "masks", "--out", str(tmp_path / "out")])
    assert len(read_labelled(tmp_path / "out").samples[0].read_objects()[1]) == 2


def test_one_class_of_objects_is_the_models_whatever_its_name(folder):
    write(folder, discs().astype(np.uint8))
    labelled = folder.sound().with_classes(["powder"], "matrix")
    assert labelled.samples[0].read_objects()[1].tolist() == [0] * 12


def test_the_public_sets_of_objects(real_data):
    powder = read_labelled(real_data / "powder")
    assert powder.kind == "instances"
    assert sum(len(sample.read_objects()[1]) for sample in powder.samples) == 1122
    for name in "grains_316l", "grains_tbm":
        assert read_labelled(real_data / name).declaration.marks == "boundaries"
    declared = read_labelled(real_data / "grains_316l", "configs/declarations/grains_316l.yaml")
    assert [len(part) for part in split_samples(declared).values()] == [21, 5, 6]

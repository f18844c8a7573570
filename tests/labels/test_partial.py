import numpy as np
import pytest
from skimage.measure import label

from mmmetallo.cli import main
from mmmetallo.labels import coverage_problems
from mmmetallo.synth import generate_carbides

PORE = "pore", "polygon", [[30, 20], [50, 20], [50, 30], [30, 30]]


def drawn(folder, *shapes):
    folder.image("a.png")
    folder.labelme("a.json", *shapes)


def counts(labelled):
    values, pixels = np.unique(labelled.samples[0].read_mask(), return_counts=True)
    return dict(zip(values.tolist(), pixels.tolist(), strict=True))


def test_lines_and_points_are_strokes_and_all_else_is_ignored(folder):
    drawn(
        folder,
        ("matrix", "line", [[5.5, 5.5], [14.5, 5.5]]),
        ("pore", "linestrip", [[30, 10], [40, 10], [40, 20]]),
        ("slag", "point", [[50, 30]]),
        PORE,
    )
    labelled = folder.sound()
    assert (labelled.kind, labelled.classes) == ("masks", ("pore", "slag"))
    mask = labelled.samples[0].read_mask()
    assert (mask[4:7, 4:16] == 0).all() and (mask[29:32, 49:52] == 2).all()
    assert (mask[9:12, 29:42] == 1).all() and mask[25, 35] == 1 and mask[15, 35] == 255
    assert (counts(labelled)[0], counts(labelled)[2]) == (36, 9)


def test_a_stroke_may_leave_the_image(folder):
    drawn(folder, ("pore", "line", [[-20, 5], [9, 5]]), ("matrix", "point", [[900, 900]]))
    assert counts(folder.read()) == {1: 33, 255: 2367}


def test_a_sample_of_the_background_makes_the_rest_unlabelled(folder):
    drawn(folder, PORE, ("matrix", "rectangle", [[2, 2], [12, 7]]))
    assert "what is not drawn counts as unlabelled" in folder.only_problem(fatal=False)
    assert counts(folder.read()) == {0: 50, 1: 200, 255: 2150}
    folder.declare("partial: true")
    assert counts(folder.sound()) == {0: 50, 1: 200, 255: 2150}
    folder.declare("partial: false")
    assert counts(folder.read()) == {0: 2200, 1: 200}


def test_background_drawn_over_an_object_only_erases(folder):
    drawn(folder, PORE, ("matrix", "rectangle", [[35, 22], [45, 27]]))
    assert counts(folder.read()) == {0: 2250, 1: 150}


def test_in_partial_masks_zero_is_unlabelled(folder):
    folder.masked("a", 0, 1, 2)
    folder.declare("classes: [ferrite, pearlite]\npartial: true")
    assert counts(folder.sound()) == {1: 800, 2: 800, 255: 800}


@pytest.mark.parametrize("one_in", [8, 1])
def test_labels_that_leave_most_particles_out_are_noticed(folder, capsys, one_in):
    for seed in (2, 3, 4):  # these hold enough particles
        image, mask = generate_carbides(np.random.default_rng(seed), 256)
        mask[label(mask) % one_in > 0] = 0
        folder.picture(f"images/{seed}.png", image)
        folder.picture(f"masks/{seed}.png", mask.astype(np.uint8))
    assert main(["check", str(folder.root)]) == 0
    assert ("look partly labelled" in capsys.readouterr().out) == (one_in > 1)
    if one_in > 1:
        run = str(folder.root.with_name("run"))
        assert main(["train", str(folder.root), "--out", run, "--model", "quick"]) == 1
        assert "look partly labelled" in capsys.readouterr().err
        folder.declare("partial: false")
        assert not coverage_problems(folder.read())

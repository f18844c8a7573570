import numpy as np

from mmmetallo.imaging.draw import class_colours, draw_boxes, draw_mask, hatch


def test_colours_differ_and_do_not_depend_on_the_count():
    assert len({tuple(colour) for colour in class_colours(12)}) == 12
    assert (class_colours(30)[:3] == class_colours(3)).all()


def test_a_mask_is_outlined_and_tinted_and_the_matrix_left_alone():
    image = np.full((32, 32), 100, np.uint8)
    mask = np.zeros_like(image)
    mask[2:9, 2:9] = 2
    picture = draw_mask(image, mask)
    colour = class_colours(2)[1]
    assert (picture[mask == 0] == 100).all()
    assert (picture[2, 5] == colour).all()
    assert np.allclose(picture[5, 5], 0.65 * 100 + 0.35 * colour, atol=1)


def test_what_is_left_out_is_faded_and_hatched():
    valid = np.ones((32, 32), bool)
    valid[16:] = False
    picture = hatch(np.zeros((32, 32, 3), np.uint8), valid)
    assert not picture[:16].any()
    assert (picture[20, 20] == 0).all() and (picture[20, 22] == 112).all()


def test_a_box_is_drawn_on_its_outermost_pixels_of_a_copy():
    image = np.zeros((10, 10, 3), np.uint8)
    picture = draw_boxes(image, np.array([[2.0, 3, 6, 8]]), np.array([1]))
    expected = np.zeros_like(image)
    expected[3:8, 2:6] = class_colours(2)[1]
    expected[4:7, 3:5] = 0
    assert (picture == expected).all() and not image.any()

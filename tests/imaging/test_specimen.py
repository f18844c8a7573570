import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageFont

from mmmetallo.imaging import find_images, find_specimen, read_image, read_opaque
from mmmetallo.imaging.specimen.view import specimen_view

Y, X = np.mgrid[:360, :480]
PORES = np.hypot((X - 40) % 80 - 40, (Y - 20) % 80 - 40) < 8
PORES &= (abs(X - 240) < 170) & (abs(Y - 180) < 110)


def photographed(levels, noise=3):
    blurred = cv2.GaussianBlur(levels.astype(np.float32), (0, 0), 1)
    noisy = blurred + np.random.default_rng(0).normal(0, noise, levels.shape)
    return noisy.clip(0, 255).round().astype(np.uint8)


def section(other=False, level=45):
    return photographed(np.where(other, level, np.where(PORES, 45, 190)))


def as_jpeg(image):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=85)
    return read_image(file.getvalue())


def assert_leaves_out(image, outside, margin=5):
    specimen = find_specimen(image)
    assert specimen is not None
    assert specimen[outside].mean() < 0.01
    beyond = cv2.distanceTransform((~outside).view(np.uint8), cv2.DIST_C, 3) > margin
    assert specimen[beyond].all()


RESIN = {
    "side": X > 440,
    "wavy surface": 50 + 15 * np.sin(X / 25) > Y,
    "corner": X + Y < 110,
    "round section": np.hypot(X - 240, Y - 180) > 230,
    "all round": (abs(X - 240) > 200) | (abs(Y - 180) > 140),
}


@pytest.mark.parametrize("level", [-20, 45, 85])
@pytest.mark.parametrize("shape", RESIN)
def test_resin_is_left_out(shape, level):
    assert_leaves_out(section(RESIN[shape], level), RESIN[shape])


def test_grey_resin_is_known_by_the_gap_at_its_edge():
    assert find_specimen(section(X > 420, 125)) is None  # as likely a second phase
    assert_leaves_out(section(X > 420, np.where(X > 426, 125, 10)), X > 420)


@pytest.mark.parametrize("level", [-20, 45, 280])
@pytest.mark.parametrize("centre", [(0, 0), (240, 0), (470, 180), (490, 370)])
def test_a_large_pore_or_particle_at_the_border_is_specimen(centre, level):
    assert find_specimen(section(np.hypot(X - centre[0], Y - centre[1]) < 100, level)) is None


def test_bands_layers_and_fading_light_are_specimen():
    assert find_specimen(photographed(np.where(Y % 90 < 30, 45, 190))) is None
    porous_layer = np.where(np.hypot(X % 30 - 15, Y % 30 - 15) < 3, 10, 80)
    assert find_specimen(section(Y > 240, porous_layer)) is None
    assert find_specimen(photographed(200 - ((X - 240) ** 2 + (Y - 180) ** 2) / 550)) is None
    assert find_specimen(photographed(np.where(PORES, 200, 40))) is None


@pytest.mark.parametrize("shapes", [PORES, X < 60, Y % 40 < 10, (abs(X - 99) < 50) & (Y // 8 == 9)])
def test_shapes_in_a_drawing_are_particles(shapes):
    assert find_specimen(np.where(shapes, 0, 180).astype(np.uint8)) is None


FILLS = {
    "corners": ((X < 190) & (Y < 40)) | ((X > 280) & (Y > 330)),
    "rotated": (0.2 * X + Y < 60) | (X - 0.2 * Y > 430),
    "margin": (X < 2) | (Y > 347),
}


@pytest.mark.parametrize("saved", [np.copy, as_jpeg])
@pytest.mark.parametrize("colour", [0, 128, 255, (255, 0, 255)])
@pytest.mark.parametrize("shape", FILLS)
def test_the_fill_of_a_mosaic_is_left_out(shape, colour, saved):
    image = np.dstack([section()] * 3)
    image[FILLS[shape]] = colour
    specimen = find_specimen(saved(image))
    assert specimen[FILLS[shape]].mean() < (0.01 if saved is np.copy else 0.2)
    assert specimen[PORES].all() and specimen[~FILLS[shape]].mean() > 0.98


def test_resin_is_found_within_a_mosaic():
    image = section(RESIN["round section"])
    image[FILLS["corners"]] = 255
    assert_leaves_out(image, RESIN["round section"] | FILLS["corners"])


def lettered(ink, backing=None, bar=True, text="100 um"):
    picture = Image.fromarray(section()).convert("RGB")
    draw = ImageDraw.Draw(picture, "RGBA")
    if backing:
        draw.rectangle((340, 305, 470, 352), fill=backing)
    draw.text((370, 310), text, ink, ImageFont.load_default(20))
    if bar:
        draw.rectangle((350, 338, 460, 342), fill=ink)
    image = np.array(picture)
    return image, abs(image - section()[..., None].astype(int)).max(axis=2) > 20


@pytest.mark.parametrize("saved", [np.copy, as_jpeg])
@pytest.mark.parametrize("bar", [True, False])
@pytest.mark.parametrize(
    ("ink", "backing"),
    [
        ("black", None),
        ("white", None),
        ("red", None),
        ("black", "white"),
        ("yellow", "black"),
        ("white", (0, 0, 0, 120)),
    ],
)
def test_lettering_is_left_out(ink, backing, bar, saved):
    image, drawn = lettered(ink, backing, bar)
    assert_leaves_out(saved(image), drawn, margin=22)


def test_a_bar_needs_no_caption():
    assert_leaves_out(*lettered("black", text=""))


def test_a_large_mosaic_keeps_exact_edges_and_small_lettering():
    image = np.tile(section(), (6, 6))
    outside = np.zeros(image.shape, bool)
    outside[:333, :1001] = True
    image[outside] = 255
    corner, drawn = lettered("black")
    image[-360:, -480:], outside[-360:, -480:] = corner[..., 0], drawn
    assert_leaves_out(image, outside, margin=22)
    assert find_specimen(image)[335:, :1000].all()


@pytest.mark.parametrize("kind", ["RGBA.png", "LA.png", "P.png", "RGBA.tif", "LA.tif", "RGBA.webp"])
def test_transparent_pixels_are_left_out(kind, tmp_path):
    opaque = np.hypot(X - 240, Y - 180) < 200
    picture = Image.fromarray(np.dstack([section(), opaque * np.uint8(255)]))
    if kind == "P.png":
        picture = Image.fromarray(section() * opaque).convert("P")
        picture.save(tmp_path / kind, transparency=0)
    else:
        picture.convert(kind.split(".")[0]).save(tmp_path / kind, lossless=True)
    assert np.array_equal(read_opaque(tmp_path / kind), opaque)
    assert np.array_equal(find_specimen(read_image(tmp_path / kind), opaque), opaque)


@pytest.mark.parametrize("alpha", [0, 100, 255])
def test_even_alpha_hides_nothing(alpha, tmp_path):
    Image.new("RGBA", (40, 30), (9, 9, 9, alpha)).save(tmp_path / "a.png")
    assert read_opaque(tmp_path / "a.png") is None


def test_a_fourth_channel_is_not_always_alpha(tmp_path):
    channels = np.dstack([section()] * 4)
    tifffile.imwrite(tmp_path / "a.tif", channels, photometric="rgb", extrasamples=["unspecified"])
    assert read_opaque(tmp_path / "a.tif") is None


@pytest.mark.parametrize("name", ["carbides/images", "cast_iron", "oxide/val/images", "powder"])
def test_real_fields_are_all_specimen(real_data, name):
    paths = find_images([real_data / name])
    assert paths
    for path in paths:
        assert find_specimen(read_image(path)) is None, path


def test_real_sections_lose_their_resin(real_data):
    paths = find_images([real_data / "meltpool/data/validation"])
    assert paths
    for path in paths[::4]:
        image = read_image(path)
        specimen = find_specimen(image)
        assert np.mean(image[specimen] < 50) < 0.005 < 0.9 < np.mean(image[~specimen] < 70), path


def test_the_view_is_the_largest_rectangle_of_specimen():
    image = np.arange(64 * 64).reshape(64, 64)
    valid = np.ones((64, 64), bool)
    valid[:10, :30] = valid[:, 50:] = False
    assert np.array_equal(specimen_view(image, valid), image[10:, :50])


@pytest.mark.parametrize("phase", [np.hypot(X - 480, Y - 180) < 150, X > 400])
def test_a_dark_matrix_beside_a_large_bright_phase_is_specimen(phase):
    assert find_specimen(photographed(np.where(PORES | phase, 200, 40))) is None


def test_lamellae_are_no_text():
    colony = (abs(X - 240) < 60) & (abs(Y - 180) < 12) & ((X + Y // 2) % 9 < 3)
    assert find_specimen(photographed(np.where(colony, -50, 190))) is None


def test_a_small_section_is_found_in_filled_resin():
    resin = (abs(X - 240) > 150) | (abs(Y - 180) > 110)
    filler = (np.hypot(X % 40 - 20, Y % 40 - 20) < 4) & (
        (abs(X - 240) > 170) | (abs(Y - 180) > 130)
    )
    assert_leaves_out(section(resin, np.where(filler, 170, 30)), resin)

import numpy as np
import pytest
import tifffile

from mmmetallo.cli import main
from mmmetallo.imaging import (
    CHAINS,
    apply_chain,
    read_image,
    read_scale_table,
    sharpen,
    write_image,
)


def preprocess(tmp_path, *options, out="out"):
    return main(["preprocess", str(tmp_path / "in"), "--out", str(tmp_path / out), *options])


def test_a_folder_as_users_have_it(tmp_path, particles, with_bar, capsys):
    write_image(tmp_path / "in/a.png", with_bar(particles))
    write_image(tmp_path / "in/a.tif", 255 - particles)
    write_image(tmp_path / "in/s/a.png", particles)
    stack = np.stack([particles, particles[::-1]])
    options = {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um"}}
    tifffile.imwrite(tmp_path / "in/=cmd().TIF", stack, **options)
    (tmp_path / "in/empty.png").touch()

    assert preprocess(tmp_path) == 1
    assert "empty.png: the file is empty" in capsys.readouterr().err
    sources = {
        "a_png": particles,
        "a_tif": 255 - particles,
        "s/a": particles,
        "=cmd()_page2": stack[1],
    }
    for name, source in sources.items():
        expected = apply_chain(source, CHAINS["paper-single-phase"])
        np.testing.assert_array_equal(read_image(tmp_path / f"out/images/{name}.png"), expected)
        figure = read_image(tmp_path / f"out/stages/{name}.png")
        assert (figure[-150:, :200] == source).all() and (figure[-150:, -206:-6] == expected).all()
    table = tmp_path / "out/pixel_size.csv"
    assert read_scale_table(table) == {"=cmd()_page1.png": 0.25, "=cmd()_page2.png": 0.25}
    assert b"\n=" not in table.read_bytes()


def test_a_chain_file_and_the_data_bar_override(tmp_path, particles):
    write_image(tmp_path / "in/a.png", particles)
    (tmp_path / "mine.json").write_text('[{"name": "sharpen", "gain": 2}]', encoding="utf-8-sig")
    for chain, out in (("mine.json", "out"), ("out/chain.json", "again")):
        assert preprocess(tmp_path, "--chain", str(tmp_path / chain), "--data-bar=10", out=out) == 0
        assert (read_image(tmp_path / out / "images/a.png") == sharpen(particles[:-10], 2)).all()


@pytest.mark.parametrize(
    ("options", "out", "message"),
    [([], "in", "is not empty"), (["--chain", "papre"], "out", "Unknown chain 'papre'")],
)
def test_a_refusal_writes_nothing(tmp_path, particles, capsys, options, out, message):
    write_image(tmp_path / "in/a.png", particles)
    assert preprocess(tmp_path, *options, out=out) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.png", "in"]

import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import find_images


def test_every_image_is_found_once_and_litter_is_not(tmp_path):
    images = ["A #1.TIF", "a.png", "a.tif", "s1/x.JPG", "s2/x.JPG", "试样.bmp"]
    litter = ["Thumbs.db", "._a.png", ".git/b.png", "__MACOSX/s1/x.JPG", "notes.txt"]
    root = tmp_path / ".inside a hidden folder"
    for name in images + litter:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    found = find_images([root, root / "s1", root / "a.png"])
    assert [path.relative_to(root).as_posix() for path in found] == images


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    for name in ("data", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere/a.png").touch()
    try:
        (tmp_path / "data/link").symlink_to(tmp_path / "elsewhere")
        (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    except OSError:
        pytest.skip("this account may not make links")
    assert find_images([tmp_path / "data"]) == [tmp_path / "data/link/a.png"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="typo: no such file"):
        find_images([tmp_path / "typo"])


def test_a_link_to_itself_is_an_image_that_fails(tmp_path):
    (tmp_path / "a.png").touch()
    for name in ("loop.png", "loop"):
        (tmp_path / name).symlink_to(name)
    assert find_images([tmp_path]) == [tmp_path / "a.png", tmp_path / "loop.png"]
    assert find_images([tmp_path / "loop.png"]) == [tmp_path / "loop.png"]

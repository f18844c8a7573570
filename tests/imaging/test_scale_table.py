import pytest

from mmmetallo.errors import InputError
from mmmetallo.imaging import read_scale_table


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "sizes.csv").write_bytes(text.encode(encoding))
    return read_scale_table(path)


@pytest.mark.parametrize(
    "text",
    [
        "image,um_per_px\na.png,0.04\ns/b.tif,1.25\n",
        "\ufeffImage;Pixel size (µm)\r\na.png;0,04\r\n;\r\ns\\b.tif;1,250\r\n",
        "Batch 7, May\n\nFile name\tnm/px\tnote\na.png\t40\n./s/b.tif\t1250\tetched\nc.png\t\n",
        'pixel_size, file\n40 nm, a.png\n"1,25 um", "s/b.tif"',
        "image,scale,unit\na.png,40,nm\nimage,scale,unit\ns/b.tif,1.25,um\na.png,40,nm\n",
        "image,bar,units,um_per_px\na.png,500,nm,0.04\ns/b.tif,1,mm,1.25\n",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    assert read(tmp_path, text) == pytest.approx({"a.png": 0.04, "s/b.tif": 1.25})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,pixel_size\na.png,0.04", "line 2: '0.04' has no known unit"),
        ("image,um_per_px\na.png,1,25", "line 2: more cells"),
        ('image,nm_per_px\na.png,"1,250"', "decimals or thousands"),
        ("image,um_per_px\na.png,1\na.png,2", "line 3: a.png has another"),
        ("image,um_per_px\na.png,#DIV/0!", "not a length"),
        ("image,um_per_px\n,2", "no image"),
        ("image,um_per_px,nm_per_px\na.png,1,5", "Keep one"),
        ("image,px_per_um\na.png,25", "no header"),
        ("image,um_per_px\n", "no pixel sizes"),
        ("image,µm/px\na.png,1", "CSV UTF-8"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"sizes\.csv.*{message}"):
        read(tmp_path, text, "cp1252")


def test_the_uhcs_table(real_data):
    sizes = read_scale_table(real_data / "uhcs/pixel_size.csv")
    assert len(sizes) == 24 and sizes["uhcs0006.png"] == 0.16129


@pytest.mark.parametrize("cell", ["n/a", "N/A", "NA", "#N/A", "n.a.", "NaN", "-", "—", "?", "None"])
def test_words_for_no_value_are_an_empty_cell(tmp_path, cell):
    (tmp_path / "t.csv").write_text(f"image,um_per_px\na.png,{cell}\nb.png,2\n", "utf-8")
    assert read_scale_table(tmp_path / "t.csv") == {"b.png": 2}

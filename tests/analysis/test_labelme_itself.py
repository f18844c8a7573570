"""The folder `labelme` in LabelMe's own code, which runs in a process of its own because of Qt."""

import json
import subprocess
import sys

import numpy as np
import tifffile
from PIL import Image

from mmmetallo import analyze
from mmmetallo.imaging import read_image

# Opens every picture that LabelMe lists, keeps what it shows, and saves it with one shape fewer.
LABELME = """
import json, sys
from dataclasses import replace
from pathlib import Path
from labelme._app import _scan_image_files
from labelme._label_file import read_label_file, write_label_file

shown = {}
for picture in map(Path, _scan_image_files(root_dir=sys.argv[1])):
    name = str(picture.with_suffix(".json"))
    file = read_label_file(filename=name)
    shown[picture.stem] = file.image_data.hex()
    fewer = replace(file, shapes=file.shapes[:-1])
    write_label_file(
        filename=name, annotation=fewer, image_height=86, image_width=160, save_image_data=False
    )
print(json.dumps(shown))
"""


def test_labelme_shows_what_was_measured_and_its_corrections_come_back(tmp_path, micrograph):
    images, grey = tmp_path / "in", micrograph(count=7)
    (images / "sub").mkdir(parents=True)
    Image.fromarray(grey).convert("P").save(images / "palette.tif")
    Image.fromarray(grey.astype("u2") * 16).save(images / "sub/sixteen.png")
    tifffile.imwrite(images / "lzw.tif", grey.astype("u2") * 257, compression="lzw", predictor=True)
    tifffile.imwrite(images / "turned.tif", grey[::-1, ::-1], extratags=[(274, "H", 1, 3)])
    tifffile.imwrite(images / "stack.tif", np.stack([grey, grey]))
    analyze(images, tmp_path / "out", model="threshold", data_bar=10)

    printed = subprocess.check_output([sys.executable, "-c", LABELME, tmp_path / "out/labelme"])
    shown = json.loads(printed)
    assert sorted(shown) == ["lzw", "palette", "sixteen", "stack_page1", "stack_page2", "turned"]
    for content in shown.values():
        np.testing.assert_array_equal(read_image(bytes.fromhex(content)), grey[:-10])
    fields = analyze(images, tmp_path / "out", model="threshold", data_bar=10).fields
    assert (set(fields["count"]), set(fields["state"])) == ({6}, {"corrected"})

import json

import numpy as np
import pytest
from PIL import Image

from mmmetallo.labels import read_labelled


class Folder:
    """Builds a labelled folder, file by file."""

    size = (40, 60)

    def __init__(self, root):
        self.root = root

    def path(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def text(self, name, text, encoding="utf-8"):
        self.path(name).write_bytes(text.encode(encoding))

    def declare(self, text):
        self.text("labels.yaml", text)

    def picture(self, name, pixels, palette=None, **options):
        picture = Image.fromarray(pixels)
        if palette:
            picture.putpalette(palette)
        picture.save(self.path(name), **options)

    def image(self, name, size=size):
        seed = list(name.encode())
        pixels = np.random.default_rng(seed).integers(60, 200, size, np.uint8)
        self.picture(name, pixels)
        return pixels

    def stripes(self, *values, dtype=np.uint8):
        """A mask with a stripe of each value or colour, all equally wide."""
        row = np.array(values, dtype).repeat(self.size[1] // len(values), axis=0)
        return np.stack([row] * self.size[0])

    def masked(self, name, *values):
        self.image(f"images/{name}.png")
        self.picture(f"masks/{name}.png", self.stripes(*values))

    def labelme(self, name, *shapes, encoding="utf-8", **entries):
        """Each shape is (label, kind, points), and perhaps a dict of further entries."""
        listed = [
            {"label": label, "shape_type": kind, "points": points, **dict(*more)}
            for label, kind, points, *more in shapes
        ]
        content = {"shapes": listed, "imagePath": self.path(name).stem + ".png"} | entries
        self.text(name, json.dumps(content, ensure_ascii=False), encoding)

    def boxed(self, name, *labels):
        self.image(f"{name}.png")
        self.labelme(
            f"{name}.json", *[(label, "rectangle", [[5, 5], [20, 15]]) for label in labels]
        )

    def coco(self, name, files, annotations, categories=((1, "pore"),)):
        content = {
            "images": [
                {"id": id_, "file_name": file, "height": self.size[0], "width": self.size[1]}
                for id_, file in enumerate(files)
            ],
            "annotations": [{"image_id": 0, "category_id": 1} | own for own in annotations],
            "categories": [{"id": id_, "name": label} for id_, label in categories],
        }
        self.text(name, json.dumps(content))

    def voc(self, name, filename, *objects, size=size):
        """Each object is (label, xmin, ymin, xmax, ymax, difficult)."""
        element = (
            "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax>"
            "<ymax>{}</ymax></bndbox><difficult>{}</difficult></object>"
        )
        self.text(
            name,
            f"<annotation><filename>{filename}</filename><size><width>{size[1]}</width><height>"
            f"{size[0]}</height></size>{''.join(element.format(*own) for own in objects)}"
            "</annotation>",
        )

    def read(self):
        return read_labelled(self.root)

    def sound(self):
        labelled = self.read()
        assert labelled.problems == []
        return labelled

    def only_problem(self, fatal):
        (problem,) = self.read().problems
        assert problem.fatal == fatal
        return str(problem)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path.resolve() / "data")


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    return lambda: Folder(tmp_path_factory.mktemp("data").resolve())

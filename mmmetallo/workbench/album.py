"""The fields of the opened folder, and their pixels."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mmmetallo.analysis.layout import input_images
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.store import content_key
from mmmetallo.errors import InputError
from mmmetallo.files import file_digest
from mmmetallo.imaging import IMAGE_SUFFIXES, Field, Picture, read_image
from mmmetallo.imaging.listing import list_fields, output_stems
from mmmetallo.labels.names import natural_order
from mmmetallo.workbench.recent import Recent
from mmmetallo.workbench.tiles import Pyramid, thumbnail


class Album:
    """Fields are asked for by name, and named as `analyze` names them."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder. Name the folder that holds your images.")
        self.folder = folder
        self._digests: dict[tuple[Path, int, int, int], str] = {}
        self._pyramids: Recent[Pyramid] = Recent(2)
        self._pictures: Recent[Picture] = Recent(2)
        self._thumbnails: Recent[bytes] = Recent(2000)
        self.look_again()

    def look_again(self) -> None:
        """Take in the images that have come or gone."""
        self.images = input_images([self.folder])
        fields, self.failed = list_fields(self.images, self.folder)
        if not fields:
            why = "".join(f" {name}: {cause}" for name, cause in list(self.failed.items())[:1])
            raise InputError(f"{self.folder}: no images found ({' '.join(IMAGE_SUFFIXES)}).{why}")
        fields.sort(key=lambda field: (natural_order(field.file), field.page))
        self.fields = {field.name: field for field in fields}
        self.stems = {field.name: stem for field, stem in output_stems(fields).items()}
        self.contents = {f.name: content_key(self.digest(f.path), f.page) for f in fields}

    def digest(self, path: Path) -> str:
        status = path.stat()
        key = path, status.st_ino, status.st_size, status.st_mtime_ns
        if key not in self._digests:
            self._digests[key] = file_digest(path)
        return self._digests[key]

    def content(self, name: str) -> str:
        """What the field shows now. Its file may have been replaced since it was listed."""
        if name not in self.fields:
            raise InputError(f"There is no field {name!r}. Reload the page.")
        field = self.fields[name]
        self.contents[name] = content_key(self.digest(field.path), field.page)
        return self.contents[name]

    def with_settings(self, settings: Settings) -> dict[str, Field]:
        fields = {name: replace(field) for name, field in self.fields.items()}
        settings.apply_to(list(fields.values()))
        return fields

    def pyramid(self, name: str) -> Pyramid:
        return self._pyramids.get(self.content(name), lambda: Pyramid(self._frame(name)))

    def picture(self, name: str, settings: Settings) -> Picture:
        key = self.content(name), settings.data_bar, settings.whole_image
        field = replace(self.fields[name], bar_rows=settings.data_bar)
        return self._pictures.get(key, field.read if settings.whole_image else field.read_specimen)

    def thumbnail(self, name: str) -> bytes:
        frame = partial(self._frame, name)
        return self._thumbnails.get(self.content(name), lambda: thumbnail(frame()))

    def _frame(self, name: str) -> np.ndarray:
        return read_image(self.fields[name].path, self.fields[name].page)

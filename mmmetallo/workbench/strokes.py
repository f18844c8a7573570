"""What has been painted. It is kept as a labelled set, which `mmmetallo train` reads."""

import re
from pathlib import Path

import numpy as np

from mmmetallo.analysis.layout import STROKES
from mmmetallo.files import atomic_path
from mmmetallo.imaging import read_raw, write_image
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.declaration import DECLARATION_NAME
from mmmetallo.workbench.album import Album
from mmmetallo.workbench.gesture import Gesture
from mmmetallo.workbench.palette import Palette
from mmmetallo.workbench.recent import Recent
from mmmetallo.workbench.tiles import png

_TAGGED = re.compile(r".*-([0-9a-f]{10}p\d+)\.png")


class Strokes:
    """A file's name ends in a tag of its image's content, so that strokes follow the image."""

    def __init__(self, album: Album, out: Path) -> None:
        self._album, self.root = album, out / STROKES
        self._masks: Recent[np.ndarray] = Recent(2)

    def palette(self) -> Palette:
        return Palette.read(self.root / DECLARATION_NAME)

    def set_palette(self, palette: Palette) -> None:
        palette.write(self.root / DECLARATION_NAME)

    def files(self) -> dict[str, Path]:
        """The masks of the painted fields, by field."""
        tagged = ((_TAGGED.fullmatch(file.name), file) for file in self.root.glob("masks/*"))
        by_tag = {match[1]: file for match, file in tagged if match}
        tags = {name: _tag(content) for name, content in self._album.contents.items()}
        return {name: by_tag[tag] for name, tag in tags.items() if tag in by_tag}

    def version(self, name: str) -> str:
        """Changes with every stroke. Empty if there is none."""
        if not (file := self._file(name)).exists():
            return ""
        return self._album.digest(file)[:16]

    def mask(self, name: str) -> np.ndarray:
        """Of the whole frame: each pixel's value in the palette, or 255."""
        if not (version := self.version(name)):
            return np.full(self._album.pyramid(name).image.shape[:2], IGNORED, np.uint8)
        return self._masks.get(version, lambda: read_raw(self._file(name))[0])

    def painted(self, name: str, gesture: Gesture) -> bytes:
        """The field's file as it is after this stroke."""
        mask = self.mask(name).copy()
        window, covered = gesture.cover(mask.shape)
        mask[window][covered] = gesture.index
        return png(mask, compress=True) if mask.min() < IGNORED else b""

    def read(self, name: str) -> bytes:
        return file.read_bytes() if (file := self._file(name)).exists() else b""

    def write(self, name: str, content: bytes) -> None:
        file = self._file(name)
        image = self.root / "images" / file.name
        if not content:
            file.unlink(missing_ok=True)
            image.unlink(missing_ok=True)
            return
        if not image.exists():
            self.set_palette(self.palette())
            write_image(image, self._album.pyramid(name).image)
        with atomic_path(file) as partial:
            partial.write_bytes(content)

    def _file(self, name: str) -> Path:
        tag, stem = _tag(self._album.content(name)), Path(self._album.stems[name]).name
        fresh = self.root / "masks" / f"{stem[:60]}-{tag}.png"
        return next(fresh.parent.glob(f"*-{tag}.png"), fresh)


def _tag(content: str) -> str:
    digest, page = content.split(":")
    return f"{digest[:10]}p{page}"

"""The painted model: learnt from the strokes, and saved as a run that `analyze` takes."""

import shutil
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.analysis.settings import Settings
from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.inference.quick import Examples, Features, fit
from mmmetallo.workbench.album import Album
from mmmetallo.workbench.recent import Recent
from mmmetallo.workbench.strokes import Strokes

RUN = "painted"
_KEPT_TILES = 6
_HINT_GRID = 96  # cells along the longer side
_WORTH_A_HINT = 48  # of 255: the doubt of a patch, not of an outline


class Learner:
    def __init__(self, album: Album, strokes: Strokes, out: Path) -> None:
        self._album, self._strokes = album, strokes
        self.run = out / RUN
        self._features: Recent[Features] = Recent(1)
        self._examples: dict[tuple, Examples] = {}
        self._learnt: Recent[int] = Recent(1)
        self._count = 0

    def features(self, name: str, settings: Settings) -> Features:
        def make() -> Features:
            picture = self._album.picture(name, settings)
            return Features(picture.image, picture.valid, kept=_KEPT_TILES)

        key = self._album.content(name), settings.data_bar, settings.whole_image
        return self._features.get(key, make)

    def update(self, settings: Settings) -> int:
        """Bring the run up to date. Return a number that changes when it does."""
        palette = self._strokes.palette()
        common = tuple(palette.values.values()), settings.data_bar, settings.whole_image
        keys = {
            (self._album.content(name), self._strokes.version(name), *common): name
            for name in sorted(self._strokes.files())
        }
        learn = partial(self._learn, keys, palette.indices(), list(palette.values), settings)
        return self._learnt.get((*keys, *palette.values), learn)

    def _learn(
        self, keys: dict[tuple, str], indices: np.ndarray, names: list[str], settings: Settings
    ) -> int:
        self._examples = {
            key: self._examples.get(key) or self._examples_of(name, indices, settings)
            for key, name in keys.items()
        }
        try:
            model = fit(list(self._examples.values()), names[1:], names[0])
        except InputError:
            shutil.rmtree(self.run, ignore_errors=True)  # it was learnt from strokes that are gone
            self._learnt = Recent(1)
            raise InputError("Paint a few strokes on at least two classes.") from None
        model.save(self.run)
        self._count += 1
        return self._count

    def _examples_of(self, name: str, indices: np.ndarray, settings: Settings) -> Examples:
        features = self.features(name, settings)
        return features.examples(cv2.LUT(self._strokes.mask(name)[: len(features.image)], indices))


def where_to_paint(doubt: np.ndarray, strokes: np.ndarray) -> list[float] | None:
    """The x and y of the most doubtful patch that has no stroke yet."""
    cell = max(max(doubt.shape) / _HINT_GRID, 4)
    grid = [max(round(side / cell), 1) for side in doubt.shape[::-1]]
    coarse, unpainted = (
        cv2.resize(image, grid, interpolation=cv2.INTER_AREA)
        for image in (doubt, (strokes == IGNORED) * np.uint8(255))
    )
    is_free = cv2.erode(unpainted, np.ones((5, 5), np.uint8)) == 255
    patches = cv2.blur(coarse, (3, 3), borderType=cv2.BORDER_CONSTANT) * is_free
    if patches.max() < _WORTH_A_HINT:
        return None
    row, column = np.unravel_index(patches.argmax(), patches.shape)
    return (np.array([column + 0.5, row + 0.5]) * doubt.shape[::-1] / grid).tolist()

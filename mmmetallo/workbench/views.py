"""A field's result as the page shows it: by the code of `analyze`, but held in memory."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from mmmetallo.analysis.areas import leave_out
from mmmetallo.analysis.method_file import Options
from mmmetallo.analysis.reviews import Review, Reviews
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import ModelSource, Observation
from mmmetallo.errors import InputError
from mmmetallo.imaging import Picture
from mmmetallo.imaging.listing import reason
from mmmetallo.inference.quick import QuickModel
from mmmetallo.tasks import Masks
from mmmetallo.workbench.album import Album
from mmmetallo.workbench.choices import Choices
from mmmetallo.workbench.learning import Learner, where_to_paint
from mmmetallo.workbench.recent import Recent
from mmmetallo.workbench.strokes import Strokes
from mmmetallo.workbench.tiles import Overlay

Box = tuple[int, int, int, int]  # x1, y1, x2, y2

# Of a field with more pixels, only a square is analysed until the whole is asked for.
MOST_PIXELS, MOST_PAINTED_PIXELS, PREVIEW_SIDE = 25e6, 6.5e6, 1024
_PREVIEW_STEP = 128


class Found(NamedTuple):
    seen: Observation
    doubt: np.ndarray | None = None


@dataclass
class View:
    name: str
    method: dict[str, Any]
    review: Review
    found: Found  # before areas are left out
    box: Box | None  # the part that a preview covers
    version: str

    @cached_property
    def seen(self) -> Observation:
        corner = self.box[:2] if self.box else (0, 0)
        areas = [np.subtract(area, corner).tolist() for area in self.review.left_out]
        return leave_out(self.found.seen, areas)

    @cached_property
    def overlay(self) -> Overlay:
        return Overlay(self.seen)


class Views:
    def __init__(self, album: Album, choices: Choices, strokes: Strokes, out: Path) -> None:
        self._album, self._choices, self._strokes, self._out = album, choices, strokes, out
        self.learner = Learner(album, strokes, out)
        self._working = RLock()  # one model at a time, which bounds the memory
        self._sources: Recent[ModelSource] = Recent(2)
        self._found: Recent[Found] = Recent(3)
        self._views: Recent[View] = Recent(3)

    def is_painted(self, options: Options) -> bool:
        return options.get("model") == str(self.learner.run)

    def source(self, options: Options) -> ModelSource:
        if "model" not in options:
            raise InputError("Choose how the objects or phases are to be found.")
        keys = ("model", "model_sha256", "particles", "threshold")
        own, learnt = {key: options[key] for key in keys if key in options}, 0
        if self.is_painted(options):
            own.pop("model_sha256", None)
            with self._working:
                learnt = self.learner.update(Settings.of(options))
            self._choices.unpin()
        file = Path(options["model"])
        written = file.exists() and file.stat().st_mtime_ns  # a run may be trained again
        return self._sources.get((json.dumps(own), learnt, written), lambda: ModelSource.of(own))

    def picture(self, name: str) -> Picture:
        return self._album.picture(name, Settings.of(self._choices.read()))

    def shown(self, version: str) -> View:
        if not (view := self._views.peek(version)):
            raise InputError("This result is no longer the current one. Look at it again.")
        return view

    def show(self, name: str, near: tuple[float, float] | None = None) -> View:
        """The field's result. Given a point `near`, a large field gets only a preview around it."""
        with self._working:
            options, reviews = self._choices.read(), Reviews(self._out)
            source, settings = self.source(options), Settings.of(options)
            method, review = source.prepare([]), reviews.of(name, self._album.content(name))
            key = _key(review, method, settings)
            if review.labels:
                box, make = None, partial(self._read, reviews, review, method, settings)
            else:
                um_per_px = self._um_per_px(source, name, settings)
                key += str(um_per_px)
                box = None if self._found.peek(key) else self._preview(source, name, near)
                make = partial(self._predict, source, name, settings, um_per_px, box)
            found = self._found.get(f"{key}{box or ''}", make)
            shown = f"{name} {key} {box} {review.left_out}"
            version = hashlib.sha256(shown.encode()).hexdigest()[:24]
            view = self._views.get(version, lambda: View(name, method, review, found, box, version))
            view.review = review
            return view

    def remember(self, review: Review, method: dict[str, Any], seen: Observation) -> None:
        """Spare reading back the labels that were just written."""
        key = _key(review, method, Settings.of(self._choices.read()))
        self._found.get(key, lambda: Found(seen))

    def hint(self, view: View) -> list[float] | None:
        if (doubt := view.found.doubt) is None:
            return None
        left, top = view.box[:2] if view.box else (0, 0)
        strokes = self._strokes.mask(view.name)[top:, left:][: len(doubt), : doubt.shape[1]]
        valid = view.seen.picture.valid
        point = where_to_paint(doubt if valid is None else doubt * valid, strokes)
        return point and [point[0] + left, point[1] + top]

    def _read(self, reviews: Reviews, review: Review, method: dict, settings: Settings) -> Found:
        field = replace(self._album.fields[review.image], bar_rows=settings.data_bar)
        try:
            return Found(reviews.observe(review, field, method))
        except InputError as error:
            raise InputError(
                f"This field is {review.state}, but its outlines do not suit this model:"
                f" {reason(error, reviews.labels_of(review))}"
            ) from error

    def _preview(
        self, source: ModelSource, name: str, near: tuple[float, float] | None
    ) -> Box | None:
        picture = self.picture(name)
        most = MOST_PAINTED_PIXELS if isinstance(source.model, QuickModel) else MOST_PIXELS
        return _square(near, picture) if near and np.prod(picture.image.shape[:2]) > most else None

    def _predict(
        self,
        source: ModelSource,
        name: str,
        settings: Settings,
        um_per_px: float | None,
        box: Box | None,
    ) -> Found:
        picture = self._album.picture(name, settings)
        if box:
            window = np.s_[box[1] : box[3], box[0] : box[2]]
            valid = None if picture.valid is None else picture.valid[window]
            picture = Picture(np.ascontiguousarray(picture.image[window]), 0, valid)
        if isinstance(source.model, QuickModel):
            features = self.learner.features(name, settings)  # kept from stroke to stroke
            mask, doubt = source.model.guess(features, box)
            masks = Masks(mask, unfamiliar=source.model.unfamiliar(features))
            return Found(Observation(picture, masks), doubt)
        return Found(source.look_at(picture, um_per_px))

    def _um_per_px(self, source: ModelSource, name: str, settings: Settings) -> float | None:
        """None where the model has no use for it, so that setting the scale costs no new result."""
        is_used = bool(source.model.card.pixel_sizes)
        return self._album.with_settings(settings)[name].um_per_px() if is_used else None


def _key(review: Review, method: dict[str, Any], settings: Settings) -> str:
    reading = settings.data_bar, settings.whole_image
    return json.dumps([review.content, review.labels, method, reading])


def _square(near: tuple[float, float], picture: Picture) -> Box:
    size = np.array(picture.image.shape[1::-1])
    corner = np.round((np.array(near) - PREVIEW_SIDE / 2) / _PREVIEW_STEP) * _PREVIEW_STEP
    left, top = corner.clip(0, (size - PREVIEW_SIDE).clip(0)).astype(int).tolist()
    return left, top, min(left + PREVIEW_SIDE, int(size[0])), min(top + PREVIEW_SIDE, int(size[1]))

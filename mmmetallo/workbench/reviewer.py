"""Accepting, correcting and leaving out. These are the reviews that every analysis obeys."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.analysis.deciding import keep_result, revise
from mmmetallo.analysis.output import open_folder
from mmmetallo.analysis.reviews import Review, Reviews
from mmmetallo.analysis.scope import settle_scope
from mmmetallo.analysis.sources import Observation
from mmmetallo.errors import InputError
from mmmetallo.workbench.album import Album
from mmmetallo.workbench.editing import TOOLS
from mmmetallo.workbench.gesture import Gesture
from mmmetallo.workbench.views import View, Views


class Reviewer:
    def __init__(self, album: Album, views: Views, out: Path) -> None:
        self._album, self._views, self._out = album, views, out
        self._drafts: set[str] = set()  # the labels written here, which undo may need

    def follow_images(self) -> list[str]:
        album, inputs = self._album, [self._album.folder]
        with open_folder(self._out, inputs) as folder:
            receipts = folder.fields.receipts
            scope = settle_scope(self._out, inputs, album.images, receipts, album.digest)
            if scope.others:
                raise InputError(
                    f"{self._out}: it also holds the results of {receipts[scope.others[0]].name}."
                    f" Open {scope.root}, or give --out another folder."
                )
            folder.reviews.follow(album.contents, ())
            return folder.reviews.notes

    def gather(self) -> None:
        """Take in what has been edited in LabelMe."""
        with open_folder(self._out):
            pass

    def drop_drafts(self) -> None:
        Reviews(self._out).forget_labels(self._drafts)

    def review(self, name: str) -> Review:
        return Reviews(self._out).of(name, self._album.content(name))

    def labelled_fields(self) -> list[str]:
        reviews = Reviews(self._out)
        return [name for name, key in self._album.contents.items() if reviews.of(name, key).labels]

    def put(self, review: Review) -> None:
        image = self._views.picture(review.image).image
        with open_folder(self._out) as folder:
            revise(folder, self._album.stems[review.image], review, image)

    def accept(self, name: str, version: str) -> None:
        view = self._current(name, version)
        review = replace(view.review, mark="accepted", reason="")
        self.put(review if review.labels else self._labelled(review, view, view.found.seen))

    def correct(self, name: str, version: str, tool: str, gesture: Gesture) -> None:
        view = self._current(name, version)
        picture, found = view.found.seen
        tools = TOOLS[view.method["task"]]
        if tool not in tools or not 0 <= gesture.index <= len(view.method["classes"]):
            raise InputError("This model has no such class or tool.")
        found = tools[tool](found, gesture)
        seen = Observation(picture, found if picture.valid is None else found.within(picture.valid))
        self.put(self._labelled(replace(view.review, is_changed=True), view, seen))

    def exclude(self, name: str, reason: str) -> None:
        if not reason.strip():
            raise InputError("Give a reason. The report will show it.")
        self.put(replace(self.review(name), mark="excluded", reason=reason.strip()))

    def include(self, name: str) -> None:
        self.put(replace(self.review(name), mark="", reason=""))

    def give_back(self, name: str) -> None:
        """Let the model decide again. A correction is kept in `edited`, as by `review --reset`."""
        review = self.review(name)
        if review.is_changed:
            Reviews(self._out).copy_correction(review)
        self.put(Review(name, review.content, left_out=review.left_out))

    def leave_out(self, name: str, gesture: Gesture) -> None:
        """An outline leaves out its inside. A click puts back the area that it falls in."""
        review, outline = self.review(name), gesture.points.round(1)
        if len(outline) == 1:
            areas = [area for area in review.left_out if not _contains(area, outline[0])]
            if areas == review.left_out:
                raise InputError("Draw around the area to leave out.")
        elif cv2.contourArea(outline.astype(np.float32)) < 1:
            raise InputError("That line encloses nothing. Draw around the area to leave out.")
        else:
            areas = [*review.left_out, outline.tolist()]
        self.put(replace(review, left_out=areas))

    def _current(self, name: str, version: str) -> View:
        if self._views.shown(version).box:
            raise InputError("This is only a preview. Analyse the whole field first.")
        if (view := self._views.show(name)).version != version:
            raise InputError("The result has changed meanwhile. Look at it, and try again.")
        return view

    def _labelled(self, review: Review, view: View, seen: Observation) -> Review:
        with open_folder(self._out) as folder:
            known = set(folder.reviews.kept_labels)
            labels = keep_result(folder, self._album.stems[view.name], seen, view.method["classes"])
        self._drafts |= {labels} - known
        review = replace(
            review,
            labels=labels,
            method=view.method,
            unfamiliar=seen.found.unfamiliar or "",
            unseen=", ".join(view.method["classes"][index] for index in seen.found.unseen),
        )
        self._views.remember(review, view.method, seen)
        return review


def _contains(area: list[list[float]], point: np.ndarray) -> bool:
    return cv2.pointPolygonTest(np.array(area, np.float32), point.tolist(), False) >= 0

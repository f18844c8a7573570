"""Each field's record: the stored one if that is up to date, else a new one with its files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from mmmetallo import __version__
from mmmetallo.analysis import corrections
from mmmetallo.analysis.areas import area_shapes, leave_out
from mmmetallo.analysis.layout import LABELME
from mmmetallo.analysis.output import OutputFolder
from mmmetallo.analysis.record import Record, measure_field
from mmmetallo.analysis.report.pictures import write_overlay
from mmmetallo.analysis.reviews import Review
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.sources import Observation, Source
from mmmetallo.analysis.store import Writers
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field, write_image
from mmmetallo.imaging.listing import reason
from mmmetallo.labels.formats.labelme_writer import write_labelme


@dataclass
class Measurer:
    source: Source
    method: dict[str, Any]
    settings: Settings
    folder: OutputFolder
    digest: Callable[[Path], str]
    reused: int = 0

    @property
    def recipe(self) -> str:
        """The method and settings that a record depends on. The rest are applied at every run."""
        settings = self.settings
        grains = [settings.grain_size, settings.min_size] if settings.grain_size else None
        return json.dumps(
            [
                __version__,
                self.method,
                settings.data_bar,
                settings.whole_image,
                grains,
                settings.layer,
            ]
        )

    def record(
        self, field: Field, stem: str, review: Review, observe: Callable[[Field], Observation]
    ) -> Record:
        scale, store = scale_facts(field), self.folder.fields
        self.settings.min_size_px(scale["pixel_size_um"])  # raises if it needs a scale
        made_from = {
            "path": str(field.path),
            "sha256": self.digest(field.path),
            "names": [field.name, field.specimen],
            "scale": scale,
            "recipe": self.recipe,
            "labels": review.labels,
            **({"left_out": review.left_out} if review.left_out else {}),
        }
        path = store.path_for(stem)
        if record := store.reuse(path, made_from, with_labelme=not review.is_deleted):
            self.reused += 1
            return record
        seen = self._read_labels(field, stem, review) if review.labels else observe(field)
        seen = leave_out(seen, review.left_out)
        record = measure_field(field, stem, seen, self.method["classes"], scale, self.settings)
        writers: Writers = {
            record.facts["overlay"]: partial(write_overlay, record.pictures, record.facts)
        }
        shapes = ""
        if self.source.writes_labels:
            for name, image in seen.found.label_images(seen.picture.valid).items():
                writers[name.format(stem)] = partial(write_image, image=image)
            is_crowded = len(record.objects["class"]) > corrections.MAX_LABELME_OBJECTS
            if review.labels or not (review.is_deleted or is_crowded):
                shapes = self._add_labelme(writers, stem, seen, review)
            writers.setdefault(f"{LABELME}/{stem}.json", None)  # a person may yet draw one
        self.folder.begin_changes()
        store.put(path, made_from, record, writers, shapes)
        return record

    def observe(self, field: Field) -> Observation:
        return self.source.observe(field, self.settings.whole_image)

    def _read_labels(self, field: Field, stem: str, review: Review) -> Observation:
        try:
            return self.folder.reviews.observe(review, field, self.method)
        except InputError as error:
            cause = reason(error, self.folder.reviews.labels_of(review))
            raise InputError(f"{LABELME}/{stem}.json: {cause}") from error

    def _add_labelme(self, writers: Writers, stem: str, seen: Observation, review: Review) -> str:
        """Add the LabelMe file and its picture. Return the digest of its shapes.

        The picture is a PNG, as LabelMe shows many instruments' files wrongly or not at all.
        """
        image, picture = seen.picture.image, f"{PurePosixPath(stem).name}.png"
        writers[f"{LABELME}/{stem}.png"] = partial(write_image, image=image)
        if review.labels:
            file = self.folder.reviews.labels_of(review)
            ignored = area_shapes(review.left_out)
            content = corrections.relinked(file, picture, image.shape, ignored)
            writers[f"{LABELME}/{stem}.json"] = lambda path: path.write_bytes(content)
            return corrections.digest_of(json.loads(content)["shapes"])
        shapes = corrections.shapes_of(seen, self.method["classes"])
        writers[f"{LABELME}/{stem}.json"] = lambda path: write_labelme(
            path, path.with_name(picture), image.shape, shapes
        )
        return corrections.digest_of(shapes)


def scale_facts(field: Field) -> dict[str, Any]:
    scale = field.scale()
    return {
        "pixel_size_um": scale.um_per_px if scale else None,
        "scale_origin": scale.origin if scale else "",
        "scale_overrules_file": field.overrules_own_scale(),
    }

"""Writing predictions as a LabelMe file, to be corrected there and trained on."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.files import write_text
from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.names import BACKGROUND, IGNORE
from mmmetallo.labels.objects import id_boxes, indices_in
from mmmetallo.labels.outlines import Outline, trace_outlines

_LABELME_VERSION = "5.5.0"  # whose format this is


def write_labelme(path: Path, image_path: Path, size: tuple[int, ...], shapes: list[dict]) -> None:
    """`size` is the image's height and width. It is linked by a relative path, not embedded."""
    content: dict = {
        "version": _LABELME_VERSION,
        "flags": {},
        "imagePath": _link(Path(image_path), Path(path).parent),
        "imageData": None,
        "imageHeight": int(size[0]),
        "imageWidth": int(size[1]),
        "shapes": shapes,
    }
    # Escaped to ASCII, which reads the same whatever encoding LabelMe opens it with.
    write_text(Path(path), json.dumps(content, separators=(",", ":")))


def rectangles(boxes: np.ndarray, names: Iterable[str]) -> list[dict]:
    corners = np.asarray(boxes, float).round(2).reshape(-1, 2, 2).tolist()
    return [_shape(name, points, "rectangle") for name, points in zip(names, corners, strict=True)]


def polygons(mask: np.ndarray, classes: Sequence[str], first_group: int = 1) -> Iterator[dict]:
    """Shapes that read back to the same pixels. `classes` is without the background.

    The largest come first, so that what lies within a region is drawn, and can be picked, above it.
    """
    outlines = [
        (IGNORE if index == IGNORED else classes[index - 1], outline)
        for index in indices_in(mask)
        for outline in trace_outlines(mask == index)
    ]
    outlines.sort(key=lambda entry: -cv2.contourArea(entry[1].points.astype(np.float32)))
    for number, (name, outline) in enumerate(outlines, first_group):
        yield from _group(name, [outline], number)


def object_polygons(ids: np.ndarray, names: Sequence[str]) -> Iterator[dict]:
    """An object's pieces and holes have its id as their group, and so read back as one."""
    for number, (left, top, right, bottom) in enumerate(id_boxes(ids).tolist(), 1):
        outlines = trace_outlines(ids[top:bottom, left:right] == number)
        yield from _group(names[number - 1], outlines, number, origin=(left, top))


def _group(
    name: str, outlines: list[Outline], number: int, origin: tuple[int, int] = (0, 0)
) -> Iterator[dict]:
    group = number if len(outlines) > 1 or outlines[0].holes else None
    for outline in outlines:
        yield _shape(name, (outline.points + origin).tolist(), "polygon", group)
        for hole in outline.holes:
            yield _shape(BACKGROUND, (hole + origin).tolist(), "polygon", group)


def _shape(name: str, points: list, kind: str, group: int | None = None) -> dict:
    return {"label": name, "points": points, "group_id": group, "shape_type": kind, "flags": {}}


def _link(image: Path, folder: Path) -> str:
    image = image.parent.resolve() / image.name
    try:
        return Path(os.path.relpath(image, folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return image.as_posix()

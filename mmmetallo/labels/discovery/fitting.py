"""Checking from the files' headers that labels fit their image."""

from dataclasses import dataclass
from pathlib import Path

from mmmetallo.imaging import Field, count_fields, image_size
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.pairing import Pair
from mmmetallo.labels.formats.labelme import embedded_image
from mmmetallo.labels.problems import LabelError, Problem, noting
from mmmetallo.labels.shapes import Annotation, clip, has_area

_STRAY_PIXELS = 1  # by which tools' conventions differ at the border


@dataclass(frozen=True)
class Fit:
    """A field of an image that its labels fit."""

    image: Path
    labels: Annotation | Path
    page: int
    pages: int
    frame: tuple[int, int]
    bar_rows: int | None


def fit_pair(pair: Pair, declared: Declaration, problems: list[Problem]) -> list[Fit]:
    """One fit for each labelled field, or none and a problem."""
    with noting(problems, pair.image):
        if isinstance(pair.labels, Annotation):
            return [_fit_shapes(pair.image, pair.labels, declared, problems)]
        frames = _field_sizes(pair.image)
        with noting(problems, pair.labels):
            return _fit_masks(pair.image, frames, pair.labels, declared)
    return []


def _field_sizes(path: Path) -> list[tuple[int, int]]:
    return [image_size(path, page) for page in range(_count_fields(path))]


def _count_fields(path: Path) -> int:
    return count_fields(path) if path.suffix.lower() in (".tif", ".tiff") else 1


def _fit_masks(
    image: Path, frames: list[tuple[int, int]], mask: Path, declared: Declaration
) -> list[Fit]:
    sizes = _field_sizes(mask)
    if len(sizes) != len(frames):
        message = f"has {len(sizes)} page(s), but {image.name} has {len(frames)}"
        raise LabelError(mask, message, "Give each page of the image one page of mask.")
    return [
        Fit(
            image,
            mask,
            page,
            len(frames),
            frame,
            _bar_rows(image, page, frame, mask, size, declared),
        )
        for page, (frame, size) in enumerate(zip(frames, sizes, strict=True))
    ]


def _fit_shapes(
    image: Path, annotation: Annotation, declared: Declaration, problems: list[Problem]
) -> Fit:
    file, pages = annotation.file, 1
    if image != file:
        frame = image_size(image)
        if annotation.embeds_image and annotation.size not in (None, frame):
            image = file  # the labels were drawn on the copy inside
        elif (pages := _count_fields(image)) > 1:
            fix = "Save its pages as files of their own to label the others."
            problems.append(Problem(file, f"labels only the first page of {image.name}", fix))
    if image == file:
        frame, size = image_size(embedded_image(file)), None
    else:
        size = annotation.size
    bar_rows = _bar_rows(image, 0, frame, file, size or frame, declared)
    if annotation.is_relative:
        annotation.shapes = [shape.stretched(frame) for shape in annotation.shapes]
    _drop_empty_shapes(annotation, frame, problems)
    return Fit(image, annotation, 0, pages, frame, bar_rows)


def _bar_rows(
    image: Path,
    page: int,
    frame: tuple[int, int],
    file: Path,
    size: tuple[int, int],
    declared: Declaration,
) -> int | None:
    """The rows to leave out, where declared or where labels of `size` stop above the data bar."""
    rows, lacking = declared.data_bar_rows, frame[0] - size[0]
    if min(frame[0] - (rows or 0), frame[1]) <= 2 * declared.ignore_margin:
        message = "nothing of it is left within the declared `ignore_margin` and `data_bar_rows`"
        raise LabelError(image, message, "Declare fewer pixels.")
    if size == frame:
        return rows
    fix = "Use the image that was labelled, at the size it had then."
    if size[1] == frame[1] and lacking > 0:
        if rows is None:
            rows = Field(image, image.name, page).read().bar_rows
        if abs(lacking - rows) <= rows // 2:  # people crop by eye
            return max(lacking, rows)
        fix += f" If the difference is a data bar, declare `data_bar_rows: {lacking}`."
    elif size == frame[::-1]:
        fix = "One is turned, often by an EXIF orientation. Save the image as it was labelled."
    message = f"labels {size[1]}x{size[0]} pixels, but {image.name} has {frame[1]}x{frame[0]}"
    raise LabelError(file, message, fix)


def _drop_empty_shapes(
    annotation: Annotation, frame: tuple[int, int], problems: list[Problem]
) -> None:
    where = f" of {annotation.image_name}" if annotation.shares_file else ""
    kept, clipped = [], 0
    for shape in annotation.shapes:
        x1, y1, x2, y2 = shape.box
        if has_area(clip(shape.box, frame)):
            kept.append(shape)
            clipped += max(-x1, -y1, x2 - frame[1], y2 - frame[0]) > _STRAY_PIXELS
        else:
            cause = "lies outside the image" if has_area(shape.box) else "has zero area"
            message = f"{shape.name!r} at ({x1:g}, {y1:g}){where} {cause} and is unused"
            problems.append(Problem(annotation.file, message, "Draw it again, or delete it."))
    if clipped:
        message = f"{clipped} object(s){where} reach outside the image and are clipped"
        fix = "If they were not drawn so, check that this is the image that was labelled."
        problems.append(Problem(annotation.file, message, fix))
    annotation.shapes = kept

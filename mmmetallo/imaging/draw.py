"""Masks and boxes drawn over an image, in colours that colour-blind readers can tell apart."""

import cv2
import numpy as np

IGNORED = 255  # in a mask: neither matrix nor any class

# Okabe and Ito's palette, then Paul Tol's muted one, without their greys: micrographs are grey.
_PALETTE = "e69f00 56b4e9 009e73 f0e442 0072b2 d55e00 cc79a7 332288 882255 999933 44aa99 aa4499"
# Objects are tinted from blue to red, by how many doublings their diameter is from the typical one.
_SIZE_OCTAVES = (-1.5, 0, 1)
_SIZE_COLOURS = np.array([(0, 60, 255), (255, 255, 190), (230, 0, 0)])
_FILL_OPACITY = 0.35
_HATCH_PERIOD = 8
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def class_colours(count: int) -> np.ndarray:
    """(count, 3) uint8 RGB. Row k is box class k and mask index k + 1. Twelve, then repeated."""
    return np.resize(np.frombuffer(bytes.fromhex(_PALETTE), np.uint8), (count, 3))


def labels_under(
    image: np.ndarray, labels: np.ndarray, zoom: float, corner: tuple[int, int]
) -> np.ndarray:
    """For each pixel of a picture's part, which begins at x, y once it is zoomed, its label."""
    for axis, start in enumerate(corner[::-1]):
        centres = (start + np.arange(image.shape[axis]) + 0.5) / zoom
        labels = labels.take(centres.astype(int), axis, mode="clip")
    return labels


def draw_mask(image: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """An RGB copy with each class tinted and outlined."""
    picture = rgb_copy(image)
    table = np.zeros((256, 1, 3), np.uint8)
    table[1:IGNORED, 0] = class_colours(IGNORED - 1)
    colours = cv2.LUT(cv2.merge([mask] * 3), table)
    labelled = (mask != 0).view(np.uint8)
    tinted = cv2.addWeighted(picture, 1 - _FILL_OPACITY, colours, _FILL_OPACITY, 0)
    cv2.copyTo(tinted, labelled, picture)
    outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _CROSS) != 0
    cv2.copyTo(colours, labelled & outline, picture)
    return picture


def draw_objects(
    image: np.ndarray, ids: np.ndarray, areas: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """An RGB copy with each object tinted by its size, and outlined in the colour of its class."""
    picture = rgb_copy(image)
    if not areas.any():
        return picture
    octaves = np.log2(areas.clip(1)) / 2  # of the diameter
    octaves -= np.average(octaves, weights=areas)
    tints = np.array([np.interp(octaves, _SIZE_OCTAVES, part) for part in _SIZE_COLOURS.T]).T
    inside = ids > 0
    tinted = cv2.addWeighted(
        picture, 1 - _FILL_OPACITY, tints.astype(np.uint8)[ids - 1], _FILL_OPACITY, 0
    )
    cv2.copyTo(tinted, inside.view(np.uint8), picture)
    outline = inside & (cv2.erode(ids.astype(np.float32), _CROSS) != ids)  # once where two meet
    picture[outline] = class_colours(int(classes.max()) + 1)[classes[ids[outline] - 1]]
    return picture


def draw_boxes(image: np.ndarray, boxes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """An RGB copy with each (x1, y1, x2, y2) box outlined in the colour of its class index."""
    picture = rgb_copy(image)
    colours = class_colours(int(np.max(classes, initial=0)) + 1).tolist()
    thickness = 1 + max(image.shape[:2]) // 1000
    for (x1, y1, x2, y2), index in zip(np.rint(boxes).astype(int).tolist(), classes, strict=True):
        cv2.rectangle(picture, (x1, y1), (x2 - 1, y2 - 1), colours[index], thickness)
    return picture


def hatch(picture: np.ndarray, valid: np.ndarray | None) -> np.ndarray:
    """Fade and hatch what is not valid, in place. Faded, even black shows the hatching."""
    if valid is not None:
        picture[~valid] = picture[~valid] // 2 + 112
        for offset in range(_HATCH_PERIOD):
            line = np.s_[offset::_HATCH_PERIOD, offset::_HATCH_PERIOD]
            picture[line][~valid[line]] = 0
    return picture


def rgb_copy(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image.copy()

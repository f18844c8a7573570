"""Which pixels of a picture show the specimen."""

import numpy as np

from mmmetallo.imaging.specimen.fill import find_fill
from mmmetallo.imaging.specimen.grid import is_drawing
from mmmetallo.imaging.specimen.lettering import find_lettering
from mmmetallo.imaging.specimen.resin import find_resin


def find_specimen(
    image: np.ndarray, opaque: np.ndarray | None = None, is_mounted: bool = True
) -> np.ndarray | None:
    """A mask of the specimen in a picture without its data bar, or None if all of it is specimen.

    Left out are pixels that are not `opaque`, the fill around a mosaic, lettering, scale bars and,
    if the specimen may be mounted, resin. What may as well be a pore or a phase stays in.
    """
    specimen = np.ones(image.shape[:2], bool) if opaque is None else opaque.astype(bool)
    if min(specimen.shape) >= 32 and not is_drawing(image, specimen):
        for find in (find_fill, find_lettering, *([find_resin] if is_mounted else [])):
            if specimen.any() and (found := find(image, specimen)) is not None:
                specimen[found] = False
    return None if specimen.all() else specimen

"""Reading micrographs with their scale and data bar, and filtering them. Free of torch."""

from mmmetallo.imaging.chain import CHAINS, apply_chain
from mmmetallo.imaging.data_bar import data_bar_rows
from mmmetallo.imaging.field import Field, Picture
from mmmetallo.imaging.filters import morphology, sauvola, sharpen
from mmmetallo.imaging.finding import IMAGE_SUFFIXES, find_images, is_litter, is_vacant
from mmmetallo.imaging.lengths import parse_length
from mmmetallo.imaging.reading import (
    count_fields,
    image_size,
    read_image,
    read_opaque,
    read_raw,
    to_grey,
    write_image,
)
from mmmetallo.imaging.robust_pca import prpca
from mmmetallo.imaging.scale import Scale, read_scale
from mmmetallo.imaging.scale_table import read_scale_table
from mmmetallo.imaging.specimen import find_specimen

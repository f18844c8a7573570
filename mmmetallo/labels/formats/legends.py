"""The files in which tools name the values of their masks."""

from pathlib import Path

from mmmetallo.labels.formats.mask_file import Value, colour_value, parse_value
from mmmetallo.labels.formats.text_files import read_table, read_text, well_formed
from mmmetallo.labels.shapes import class_name

Legend = dict[Value, str]

_LEVELS_UP = 3


def legends_of(mask: Path) -> list[Legend]:
    """The ways to read the nearest legend in or above the mask's folder, likeliest first."""
    if mask.parent.name == "SegmentationObject":  # its colours number objects
        return []
    for folder in mask.parents[:_LEVELS_UP]:
        for name, reader in _READERS.items():
            if (folder / name).is_file():
                return reader(folder / name)
    return []


def _cvat(path: Path) -> list[Legend]:
    """Lines of name:r,g,b:parts:actions. Masks hold those colours, or else the lines' order."""
    by_colour: Legend = {}
    names: list[str] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            with well_formed(path, f"line {number}"):
                name, colour, *_ = (*line.split(":"), "")
                colour = colour.replace(" ", "")
                value = parse_value(colour) if colour else _voc_colour(len(names))
                names.append(class_name(name).strip())
                by_colour[value] = names[-1]
    return [by_colour, _in_order(names)]


def _voc_colour(index: int) -> Value:
    """VOC's palette deals an index's bits to red, green and blue in turn, from their top bit."""
    channels = [0, 0, 0]
    for bit in range(8):
        channels[bit % 3] |= (index >> bit & 1) << (7 - bit // 3)
    return colour_value(*channels)


def _roboflow(path: Path) -> list[Legend]:
    legend: Legend = {}
    for line, row in read_table(path, "pixel value"):
        with well_formed(path, f"line {line}"):
            legend[int(row["pixel value"])] = class_name(row["class"])
    return [legend] if legend else []


def _labelme(path: Path) -> list[Legend]:
    return [_in_order([line.strip() for line in read_text(path).splitlines() if line.strip()])]


def _in_order(names: list[str]) -> Legend:
    """The background is 0 wherever it stands, and even if it is left out."""
    classes = [name for name in names if name.strip("_").lower() != "background"]
    return dict(enumerate(["background", *classes]))


_READERS = {"labelmap.txt": _cvat, "_classes.csv": _roboflow, "class_names.txt": _labelme}

"""The optional file in which a lab says what its labels cannot: names, colours, scale, split."""

import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mmmetallo.files import caseless, write_text
from mmmetallo.imaging import parse_length
from mmmetallo.imaging.scale_table import TABLE_SUFFIXES
from mmmetallo.labels.formats.mask_file import Value, parse_value
from mmmetallo.labels.formats.text_files import read_yaml
from mmmetallo.labels.names import class_key, suggestion
from mmmetallo.labels.problems import LabelError

DECLARATION_NAME = "labels.yaml"
FORMAT_VERSION = 1
FORMATS = ("labelme", "coco", "cvat", "via", "voc", "yolo", "masks")
MARKS = ("classes", "objects", "boundaries")


@dataclass(frozen=True)
class Declaration:
    path: Path
    background: str = "matrix"
    classes: tuple[str, ...] = ()
    values: dict[str, Value] = field(default_factory=dict)  # by class name, background included
    painted: bool = False
    nearest: bool = False
    ignore: tuple[Value, ...] = ()
    ignore_margin: int = 0
    data_bar_rows: int | None = None
    pixel_size: float | str | None = None  # micrometres, or the name of a table
    format: str | None = None
    val: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    specimen: re.Pattern | None = None
    marks: str | None = None  # one of MARKS
    min_grain_area: int | None = None  # pixels, between the lines of a tracing
    partial: bool | None = None  # whether what is not drawn is unlabelled, and not background

    @property
    def marks_objects(self) -> bool:
        """Whether objects that touch are told apart, so that a class mask would lose that."""
        return self.marks in ("objects", "boundaries")


def read_declaration(path: Path) -> Declaration:
    entries = read_yaml(path) or {}
    if not isinstance(entries, dict):
        raise LabelError(path, "holds no `key: value` lines", "Begin with `classes: [carbide]`.")

    settings = {}
    for key, entry in entries.items():
        if key not in _KEYS:
            fix = f"{suggestion(caseless(key), _KEYS)}The keys are {', '.join(_KEYS)}."
            raise LabelError(path, f"unknown key {key!r}", fix)
        parse, example = _KEYS[key]
        try:
            if entry not in ("", "null", "~"):
                settings[key] = parse(entry)
        except (ValueError, re.error) as error:
            cause = f"`{key}` cannot be read: {str(error).rstrip('.')}"
            raise LabelError(path, cause, f"Write it like `{key}: {example}`.") from None
    settings.pop("format_version", None)
    settings |= _settle_classes(path, settings.get("classes", {}), settings.get("background"))
    declaration = Declaration(path, **settings)
    _check_values(declaration)
    return declaration


def write_declaration(path: Path, declaration: Declaration, **more: object) -> None:
    """Write what holds for other folders too (not the split, scale or `partial`), and `more`."""
    entries = {
        "format_version": FORMAT_VERSION,
        "background": declaration.background,
        "classes": declaration.values or list(declaration.classes),
        "marks": declaration.marks,
        "min_grain_area": declaration.min_grain_area,
        "painted": declaration.painted,
        "nearest": declaration.nearest,
        "ignore": list(declaration.ignore),
        "ignore_margin": declaration.ignore_margin,
    }
    given = {key: entry for key, entry in entries.items() if entry}
    write_text(path, yaml.safe_dump(given | more, sort_keys=False, allow_unicode=True))


def _settle_classes(path: Path, given: dict[str, Value | None], background: str | None) -> dict:
    """Take the background out of the classes, and give it the value 0 unless it has its own."""
    values = {name: value for name, value in given.items() if value is not None}
    at_zero = next((name for name, value in values.items() if value == 0), None)
    by_key = {class_key(name): name for name in given}
    if background is None:
        background = by_key.get("matrix") or by_key.get("background") or at_zero or "matrix"
    background = by_key.get(class_key(background), background)
    if values and background not in values:
        if at_zero:
            fix = f"List the background under `classes` too, like `{background}: 255`."
            raise LabelError(path, f"0 is {at_zero!r}, so the background has no value", fix)
        values = {background: 0, **values}
    elif not values and background in list(given)[1:]:
        fix = "Put it first, or give each name its value, like `classes: {pore: 0, matrix: 1}`."
        raise LabelError(path, f"the background {background!r} stands among the classes", fix)
    classes = tuple(name for name in given if name != background)
    return {"background": background, "classes": classes, "values": values}


def _check_values(declaration: Declaration) -> None:
    values = [*declaration.values.values(), *declaration.ignore]
    if len(set(values)) < len(values):
        cause = f"{max(values, key=values.count)} has two meanings"
        raise LabelError(declaration.path, cause, "Give each value to one class, or to `ignore`.")
    if (declaration.painted or declaration.nearest) and not declaration.values:
        cause = "`painted` and `nearest` need the value or colour of each class"
        raise LabelError(declaration.path, cause, 'Write `classes: {carbide: "#ff0000"}`.')


def _text(entry: Any) -> str:
    if not isinstance(entry, str) or not entry.strip():
        raise ValueError(f"found {reprlib.repr(entry)}")
    return entry.strip()


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(entry: Any) -> str:
        if caseless(_text(entry)) not in choices:
            raise ValueError(f"{entry!r} is not {' or '.join(choices)}")
        return caseless(_text(entry))

    return parse


def _flag(entry: Any) -> bool:
    return _one_of("true", "false", "yes", "no")(entry) in ("true", "yes")


def _pixels(entry: Any) -> int:
    if not (match := re.fullmatch(r"(\d{1,6})(?: ?px)?", _text(entry))):
        raise ValueError(f"{entry!r} is not a whole number of pixels")
    return int(match[1])


def _listed(entry: Any) -> list:
    return entry if isinstance(entry, list) else [entry]


def _names(entry: Any) -> tuple[str, ...]:
    return tuple(map(_text, _listed(entry)))


def _classes(entry: Any) -> dict[str, Value | None]:
    if not isinstance(entry, dict | list):
        raise ValueError("it is neither a list nor a mapping")
    names = _names(list(entry))
    if len(set(map(class_key, names))) < len(names):
        raise ValueError("a class is named twice")
    if isinstance(entry, list):
        return dict.fromkeys(names)
    return dict(zip(names, map(parse_value, entry.values()), strict=True))


def _pixel_size(entry: Any) -> float | str:
    text = _text(entry)
    return text if text.lower().endswith(TABLE_SUFFIXES) else parse_length(text)


_KEYS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "format_version": (_one_of(str(FORMAT_VERSION)), str(FORMAT_VERSION)),
    "background": (_text, "matrix"),
    "classes": (_classes, '{carbide: 255, pore: "#ff0000"}` or `classes: [carbide, pore]'),
    "marks": (_one_of(*MARKS), "objects"),
    "min_grain_area": (_pixels, "200"),
    "partial": (_flag, "true"),
    "painted": (_flag, "true"),
    "nearest": (_flag, "true"),
    "ignore": (lambda entry: tuple(map(parse_value, _listed(entry))), '[255, "#00ff00"]'),
    "ignore_margin": (_pixels, "32"),
    "data_bar_rows": (_pixels, "38"),
    "pixel_size": (_pixel_size, "0.039um"),
    "format": (_one_of(*FORMATS), "masks"),
    "val": (_names, '[field-3, "specimen-b/*"]'),
    "test": (_names, '[field-3, "specimen-b/*"]'),
    "specimen": (lambda entry: re.compile(_text(entry)), "'^([^_]+)_'"),
}

"""Label files as text, CSV, YAML, JSON or XML, within stated limits."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from mmmetallo.labels.problems import LabelError

MAX_JSON_BYTES = 512 * 2**20
MAX_XML_BYTES = 64 * 2**20
MAX_LIST_BYTES = 2 * 2**20  # the declaration, and lists of image names
MAX_OBJECTS = 500_000  # in one image
_HEAD_BYTES = 4096  # within which a file shows its kind


def read_text(path: Path, limit: int = MAX_LIST_BYTES) -> str:
    content = _read_bytes(path, limit)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LabelError(
            path, f"its encoding is not UTF-8 (line {line})", "Save it again as UTF-8."
        ) from None


def read_head(path: Path) -> str:
    """The ASCII letters of a file's start, by which to tell its kind whatever its encoding."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(_HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    return ""


def read_yaml(path: Path) -> Any:
    """With every scalar as text."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ").expandtabs(4)  # as typed or pasted
    try:
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise LabelError(path, f"not valid YAML ({cause})", "Correct that line.") from None


def read_json(path: Path) -> Any:
    text = read_text(path, MAX_JSON_BYTES)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise LabelError(
            path, f"not valid JSON ({error})", "Save it again as UTF-8 from the labelling tool."
        ) from None


def read_table(path: Path, column: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows of a CSV file that has this column, by line; none for any other file."""
    if column not in read_head(path).lower():
        return
    text = read_text(path, MAX_JSON_BYTES)
    start = text.lower().rfind("\n", 0, text.lower().index(column)) + 1
    delimiter = max(",;\t", key=text[start:].partition("\n")[0].count)
    csv.field_size_limit(MAX_JSON_BYTES)  # an outline of many points is one cell
    rows = csv.reader(io.StringIO(text[start:], newline=""), delimiter=delimiter)
    header = [cell.strip().lower() for cell in next(rows)]
    for row in rows:
        if any(cells := [cell.strip() for cell in row]):
            yield rows.line_num + text.count("\n", 0, start), dict(zip(header, cells, strict=False))


def read_xml(path: Path) -> ElementTree.Element:
    class Builder(ElementTree.TreeBuilder):
        def doctype(self, *_: object) -> None:  # where entities that expand without end are defined
            raise ValueError("a DOCTYPE is not allowed")

    content = _read_bytes(path, MAX_XML_BYTES)
    try:
        return ElementTree.fromstring(content, ElementTree.XMLParser(target=Builder()))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise LabelError(path, f"not valid XML ({error})", "Save it as plain UTF-8 XML.") from None


def check_object_count(path: Path, count: int) -> None:
    if count > MAX_OBJECTS:
        raise LabelError(
            path,
            f"{count:,} objects in one image are over the limit of {MAX_OBJECTS:,}",
            "Cut the image up, or use a mask.",
        )


@contextmanager
def well_formed(path: Path, part: str) -> Iterator[None]:
    """Report a missing or mistyped entry met within the block as a fault of `part` of the file."""
    try:
        yield
    except LabelError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        cause = f"lacks {error}" if isinstance(error, KeyError) else f"is malformed ({error})"
        raise LabelError(
            path, f"{part} {cause}", "Correct it, or save the file again from the labelling tool."
        ) from None


class _TextLoader(yaml.BaseLoader):
    """Keeps scalars as text, or YAML would make image 0012 ten and class `no` false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            raise yaml.YAMLError(f"{max(mapping, key=keys.count)!r} is given twice")
        return mapping


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise LabelError(path, f"over the limit of {limit >> 20} MiB", "Split or shorten it.")
        return path.read_bytes()
    except OSError as error:
        raise LabelError(path, str(error.strerror), "Check its path and permissions.") from None

"""Which split and which specimen an image belongs to, as far as the folder tells."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mmmetallo.files import caseless
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.discovery.layout import is_split_list, place_of, split_named
from mmmetallo.labels.formats.text_files import read_text
from mmmetallo.labels.problems import Problem, noting

_ROBOFLOW_COPY = re.compile(r"(_[a-z]{3,4})?\.rf\.\w+$")
_COUNTER = re.compile(
    r"(?:[-_. ]+(?:[xyzrcf]|row|col|tile|crop|patch|field|pos)?[-_ ]?\d+(?:[xyc]\d+)?| ?\(\d+\))$"
)


def aliases(name: str) -> list[str]:
    """The ways to name a sample, fullest first: with or without its folders and its suffix."""
    parts = caseless(name).split("/")
    paths = ["/".join(parts[start:]) for start in range(len(parts))]
    return [alias for path in paths for alias in (path, path.rpartition(".")[0])]


def listed_splits(
    names: list[str], files: list[Path], kind: str, declared: Declaration, problems: list[Problem]
) -> dict[str, str]:
    """The splits that the declaration gives, or lists like VOC's ImageSets/Main/val.txt."""
    lists = [path for path in files if path.suffix.lower() == ".txt" and is_split_list(path)]
    preferred = "Main" if kind == "boxes" else "Segmentation"
    lists = [path for path in lists if path.parent.name == preferred] or lists
    by_alias = names_by_alias(names if lists or declared.val or declared.test else [])

    splits: dict[str, str] = {}
    for path in sorted(lists, key=lambda path: split_named(path.stem) != "train"):
        with noting(problems, path):
            lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
            found = [_first_known(line, by_alias) for line in lines]
            splits |= {name: split_named(path.stem) or "" for each in found for name in each}
            if unknown := [line for line, each in zip(lines, found, strict=True) if not each]:
                message = f"{len(unknown)} line(s) name no labelled image, such as {unknown[0]!r}"
                problems.append(Problem(path, message, "Correct or delete them."))

    declared_splits: dict[str, str] = {}
    for split, patterns in (("val", declared.val), ("test", declared.test)):
        for pattern in patterns:
            matched = names_matching(pattern, by_alias)
            clashes = [name for name in matched if declared_splits.setdefault(name, split) != split]
            if clashes or not matched:
                cause = "is under `val` too" if clashes else "matches no labelled image"
                message = f"{pattern!r} under `{split}` {cause}"
                fix = "Correct or delete that entry."
                problems.append(Problem(declared.path, message, fix, fatal=True))
    return splits | declared_splits


def names_by_alias(names: Iterable[str]) -> dict[str, list[str]]:
    by_alias = defaultdict(list)
    for name in names:
        for alias in aliases(name):
            by_alias[alias].append(name)
    return by_alias


def _first_known(line: str, by_alias: dict[str, list[str]]) -> list[str]:
    """A line is a name or a path, which a mask's path may follow."""
    texts = (text.replace("\\", "/") for text in (line, line.split()[0]))
    known = (by_alias[alias] for text in texts for alias in aliases(text) if alias in by_alias)
    return next(known, [])


def names_matching(pattern: str, by_alias: dict[str, list[str]]) -> list[str]:
    pattern = caseless(pattern).replace("\\", "/").removeprefix("./")
    if pattern in by_alias:
        return by_alias[pattern]
    globs = pattern, f"{pattern.rstrip('/')}/*"
    found = (alias for glob in globs for alias in fnmatch.filter(by_alias, glob))
    return [name for alias in found for name in by_alias[alias]]


def specimens(names: list[str], declared: Declaration, problems: list[Problem]) -> list[str]:
    """By the declared pattern, else by subfolder, else by the name without its last numbers."""
    if declared.specimen:
        matches = [declared.specimen.search(name) for name in map(without_layout, names)]
        if missed := [name for name, match in zip(names, matches, strict=True) if not match]:
            message = f"`specimen` does not match {len(missed)} image(s), such as {missed[0]}"
            fix = "Each is a specimen of its own; widen the pattern if that is wrong."
            problems.append(Problem(declared.path, message, fix))
        return [
            (match[match.lastindex or 0] if match else name)
            for name, match in zip(names, matches, strict=True)
        ]
    folders = [without_layout(name).rpartition("/")[0] for name in names]
    stems = _shared_stems(name.rpartition("/")[2].rpartition(".")[0] for name in names)
    if len(set(folders)) == 1:
        return stems
    return [folder or stem for folder, stem in zip(folders, stems, strict=True)]


def without_layout(name: str) -> str:
    """A sample's name without folders such as images and train."""
    *folders, file = name.split("/")
    return "/".join([*(folder for folder in folders if place_of((folder,)).folders), file])


def _shared_stems(stems: Iterable[str]) -> list[str]:
    """Counters and tile positions are cut off, as far as that leaves two or more specimens."""
    cuts = []
    for stem in stems:
        shorter = [_ROBOFLOW_COPY.sub("", stem)]
        while (match := _COUNTER.search(shorter[0])) and match.start():
            shorter.insert(0, shorter[0][: match.start()])
        cuts.append(shorter)
    found: list[str] = []
    for kept in range(max(map(len, cuts), default=0)):
        found = [shorter[min(kept, len(shorter) - 1)] for shorter in cuts]
        if len(set(found)) > 1:
            break
    return found

"""Finding a folder's label files, and choosing one source of labels for each image."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from mmmetallo.imaging import IMAGE_SUFFIXES
from mmmetallo.labels.declaration import FORMATS, Declaration
from mmmetallo.labels.discovery.annotations import read_annotations
from mmmetallo.labels.discovery.layout import is_preview
from mmmetallo.labels.discovery.pairing import Pair, label_split, pair_annotations, pair_masks
from mmmetallo.labels.discovery.results import holds_corrections
from mmmetallo.labels.formats.mask_twins import mask_beside
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.shapes import Annotation


def find_pairs(
    root: Path, files: list[Path], declared: Declaration, problems: list[Problem]
) -> list[Pair]:
    """Each labelled image once. Drawn shapes of all formats mix; masks and shapes do not."""
    are_corrections = holds_corrections(root)
    wanted = "labelme" if are_corrections else declared.format
    pictures = [
        path
        for path in files
        if path.suffix.lower() in IMAGE_SUFFIXES and not is_preview(path.parts[len(root.parts) :])
    ]
    shape_problems: list[Problem] = []
    annotations = []
    if wanted != "masks":
        annotations = read_annotations(root, files, declared.classes, shape_problems)
    annotations = [found for found in annotations if wanted in (None, found.format)]
    shapes = pair_annotations(root, annotations, pictures, shape_problems)
    mask_problems: list[Problem] = []
    masks = pair_masks(root, pictures, mask_problems) if wanted in (None, "masks") else []

    # CVAT's VOC export has an XML file for every image, empty where it was labelled with masks.
    masked = {pair.image for pair in masks}
    telling = [pair for pair in shapes if not (_is_empty_voc(pair) and pair.image in masked)]
    if _merit(masks) > _merit(telling):
        pairs, unused = masks, [pair for pair in shapes if not _is_empty_voc(pair)]
        problems += mask_problems
        # Beside masks, a damaged JSON or XML file is unlikely to be labels at all.
        problems += [replace(problem, fatal=False) for problem in shape_problems if problem.fatal]
    else:
        pairs, unused = shapes, masks
        problems += shape_problems + ([] if shapes else mask_problems)
    if unused:
        message = f"{len(unused)} labels in the format {_format(unused[0])} are unused"
        fix = f"To use them instead, declare `format: {_format(unused[0])}`."
        problems.append(Problem(root, message, fix))
    pairs = _one_for_each_image(root, pairs, problems)

    accounted = {pair.image for pair in pairs} | {pair.file for pair in masks}
    accounted |= {problem.file for problem in problems}
    fix = "If it is a clean field, save empty labels for it."
    for path in pictures if pairs and not are_corrections else []:
        if path not in accounted and not mask_beside(path):
            problems.append(Problem(path, "an image without labels, so it is unused", fix))
    return pairs


def _merit(pairs: list[Pair]) -> tuple[int, int]:
    """Labels for more images, or else nearer the top: other tools' output lies in a subfolder."""
    depth = min((len(pair.file.parts) for pair in pairs), default=0)
    return len({pair.image for pair in pairs}), -depth


def _is_empty_voc(pair: Pair) -> bool:
    labels = pair.labels
    return isinstance(labels, Annotation) and labels.format == "voc" and not labels.shapes


def _one_for_each_image(root: Path, pairs: list[Pair], problems: list[Problem]) -> list[Pair]:
    def rank(pair: Pair) -> tuple[int, bool, int]:
        return FORMATS.index(_format(pair)), label_split(root, pair.labels) is None, pair.doubt

    chosen: dict[Path, Pair] = {}
    repeats: Counter[tuple[Path, Path]] = Counter()
    for pair in sorted(pairs, key=rank):
        first = chosen.setdefault(pair.image, pair)
        if first is pair:
            continue
        if rank(first) == rank(pair) and _differ(first, pair):
            message = f"labels {pair.image.name}, and so does {first.file}"
            problems.append(Problem(pair.file, message, "Merge them, or remove one.", fatal=True))
        else:
            repeats[pair.file, first.file] += 1
    for (file, used), count in repeats.items():
        message = f"unused for {count} image(s) whose labels are taken from {used}"
        problems.append(Problem(file, message, "Remove the labels that you do not want."))
    return list(chosen.values())


def _differ(one: Pair, other: Pair) -> bool:
    if isinstance(one.labels, Path) or isinstance(other.labels, Path):
        return True
    boxes = [
        {(shape.name, shape.box) for shape in each.shapes} for each in (one.labels, other.labels)
    ]
    return boxes[0] != boxes[1]


def _format(pair: Pair) -> str:
    return "masks" if isinstance(pair.labels, Path) else pair.labels.format

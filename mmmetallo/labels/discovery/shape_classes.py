"""Finding the classes of drawn shapes, whose names are typed by hand."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from mmmetallo.imaging.draw import IGNORED
from mmmetallo.labels.declaration import Declaration
from mmmetallo.labels.names import BACKGROUND, IGNORE, class_key, natural_order, suggestion
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.shapes import Annotation


def settle_shape_classes(
    annotations: list[Annotation], declared: Declaration, problems: list[Problem]
) -> tuple[Declaration, dict[str, int]]:
    """The declaration with its classes filled in, and the mask index of each spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    files: dict[str, Path] = {}
    for annotation in annotations:
        for name, count in Counter(shape.name for shape in annotation.shapes).items():
            spellings[class_key(name)][name] += count
            files.setdefault(name, annotation.file)

    reserved = {class_key(BACKGROUND): 0, class_key(declared.background): 0}
    reserved[class_key(IGNORE)] = IGNORED
    # The commonest spelling names a class; of equally common ones, that in lower case.
    found = {
        key: " ".join(max(names, key=lambda name: (names[name], name.strip())).split())
        for key, names in spellings.items()
        if key not in reserved
    }
    classes = declared.classes or tuple(sorted(found.values(), key=natural_order))
    by_key = reserved | {class_key(name): index for index, name in enumerate(classes, 1)}

    indices = {}
    for name, file in files.items():
        key = class_key(name)
        if key not in by_key:
            fix = f"{suggestion(name, classes)}Rename it, or add it to `classes`."
            problems.append(Problem(file, f"{name!r} is no declared class", fix, fatal=True))
        indices[name] = index = by_key.get(key, IGNORED)
        if 0 < index <= len(classes) and key in by_key and name != classes[index - 1]:
            message = f"{name!r} is merged into the class {classes[index - 1]!r}"
            problems.append(Problem(file, message, "If they are two classes, rename one."))
        elif index == 0 and name != BACKGROUND and not declared.partial:
            fix = "If it is a class, declare another name as `background`."
            problems.append(Problem(file, f"{name!r} is read as the background", fix))
    return replace(declared, classes=classes, values={}), indices

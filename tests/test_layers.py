"""Imports run one way, and the metallographer's tool needs no torch."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mmmetallo

PACKAGE = Path(mmmetallo.__file__).parent
STACK = {"torch", "torchvision", "mmengine", "mmcv", "mmdet", "mmseg"}

# Each part, and those right below it. It may import these and all that they may import.
LAYERS = {
    "errors": [],
    "sampling": [],
    "ready": [],
    "doctor": ["compat"],
    "files": ["errors"],
    "stack": ["errors"],
    "imaging": ["files", "sampling"],
    "labels": ["imaging"],
    "synth": ["labels"],
    "measure": ["imaging"],
    "tasks": ["labels", "measure"],
    "registry": [],
    "ops": ["registry"],
    "compat": ["ops", "files", "ready"],
    "models": ["compat", "tasks"],
    "datasets": ["compat", "tasks"],
    "recipes": ["models", "datasets"],
    "trained": ["recipes"],
    "inference": ["trained", "stack"],
    "evaluation": ["inference"],
    "analysis": ["inference"],
    "workbench": ["analysis"],
    "deploy": ["inference", "synth"],
    "training": ["deploy", "analysis", "evaluation"],
}
# The front doors reach everything, but only once they are called.
DOORS = {"__init__", "__main__", "cli"}
TORCH_FREE = [
    "imaging",
    "labels",
    "synth",
    "measure",
    "tasks",
    "inference",
    "evaluation",
    "analysis",
    "workbench",
]


def below(part):
    return {lower for near in LAYERS[part] for lower in {near} | below(near)}


def imports(part):
    """Pairs of a file and a name that it imports anywhere, split at the dots."""
    for file in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = ["mmmetallo", part] if node.level else node.module.split(".")
                yield from ((file.name, [*module, alias.name]) for alias in node.names)


def test_every_part_has_a_place_and_the_order_has_no_cycle():
    parts = {
        file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")
    }
    assert parts - DOORS - {".mim"} <= set(TopologicalSorter(LAYERS).static_order())


@pytest.mark.parametrize("part", LAYERS)
def test_imports_run_downwards(part):
    allowed = below(part) | {part, "__version__"}
    assert not [
        (file, name)
        for file, name in imports(part)
        if name[0] == "mmmetallo" and name[1:] and name[1] not in allowed
    ]


def modules_loaded_by(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_the_package_and_its_command_line_load_nothing_heavy():
    loaded = modules_loaded_by("import mmmetallo.cli; mmmetallo.cli.build_parser()")
    assert not loaded & {"numpy", "cv2", *STACK}


def test_the_metallographers_parts_load_no_torch():
    files = (file for part in TORCH_FREE for file in PACKAGE.glob(f"{part}/**/*.py"))
    names = {".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts) for file in files}
    names.remove("mmmetallo.evaluation.metrics")  # mmengine's wrappers
    assert not modules_loaded_by(f"import {', '.join(names)}") & STACK

"""Using a config that came with a model without running any of it.

An OpenMMLab config is code twice over: the file is Python, and while building a model the hosts
import, call or `eval` some of its strings. So the file is parsed as data, and the model's part
may hold only plain words and the names of classes that are registered already.
"""

import ast
import re
from collections.abc import Container, Iterator
from typing import Any

PLAIN_WORD = re.compile(r"[\w+\- ]*")
SCOPE = re.compile(r"^(mmengine|mmdet|mmseg|mmmetallo)\.")
# Types that are looked up by name outside the registries.
OTHER_TYPES = {"nms", "soft_nms", "RoIAlign"}
# Needed only in training. These are the keys that name files and downloads.
TRAINING_KEYS = {"init_cfg", "pretrained", "train_cfg", "class_weight", "teacher_ckpt"}


def parse_config(text: str) -> dict[str, Any]:
    """The variables of a config as mmengine dumps it. Anything else raises ValueError."""
    try:
        statements = ast.parse(text).body
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno} is not Python") from error
    variables = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name != "_base_":
                variables[name] = _value(value)
            case _:
                raise ValueError(f"line {statement.lineno} is code, not plain data")
    return variables


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Call(func=ast.Name(id="dict"), args=[] | [ast.Dict()] as pairs, keywords=keywords):
            if all(keyword.arg for keyword in keywords):
                named = {keyword.arg: _value(keyword.value) for keyword in keywords}
                return dict(*map(_value, pairs)) | named
        case ast.Dict(keys=keys, values=values):
            names = [key.value for key in keys if isinstance(key, ast.Constant)]
            if len(names) == len(values):
                return dict(zip(names, map(_value, values), strict=True))
        case ast.List(elts=items):
            return list(map(_value, items))
        case ast.Tuple(elts=items):
            return tuple(map(_value, items))
        case ast.Name(id="inf"):
            return float("inf")
        case ast.Constant(value=value) if not isinstance(value, bytes):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    raise ValueError(f"line {node.lineno} is code, not plain data")


def for_inference(part: Any) -> Any:
    """A model's config without what would read or download other weights."""
    if isinstance(part, dict):
        return {
            key: _switched_off(value) if key in TRAINING_KEYS else for_inference(value)
            for key, value in part.items()
        }
    return type(part)(map(for_inference, part)) if isinstance(part, list | tuple) else part


def _switched_off(value: Any) -> bool | None:
    return False if isinstance(value, bool) else None


def check_inert(part: Any, registered: Container[str], plain_words: bool = True) -> None:
    """Raise ValueError if building this part of a config could import or run anything.

    Without `plain_words` its strings may be any text, as paths and class names are.
    """
    for key, value in _leaves(part):
        if key in ("type", "constructor", "runner_type"):
            name = SCOPE.sub("", str(value))
            if name not in registered and name not in OTHER_TYPES:
                raise ValueError(f"{key}={value!r} is no class of mmdet, mmseg or mmmetallo")
        elif key in ("_scope_", "default_scope"):
            if not SCOPE.fullmatch(f"{value}."):
                raise ValueError(f"{key}={value!r} would import another package")
        elif plain_words and isinstance(value, str) and not PLAIN_WORD.fullmatch(value):
            raise ValueError(f"{key}={value!r} could name a file or hold code")


def _leaves(part: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(part, dict):
        for name, value in part.items():
            yield from _leaves(value, name)
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _leaves(item, key)
    else:
        yield key, part

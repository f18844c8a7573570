"""The method file: all that a run was asked, so that someone else can repeat it.

In Python a method is a dictionary of the keywords that `analyze` takes.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from mmmetallo.analysis.layout import METHOD, STATE, keep_edited
from mmmetallo.analysis.settings import names_a_table
from mmmetallo.errors import InputError
from mmmetallo.files import file_digest, write_text
from mmmetallo.labels.formats.text_files import read_yaml
from mmmetallo.labels.names import class_key, suggestion
from mmmetallo.ready import READY

FORMAT_VERSION = 1
Options = dict[str, Any]

_FILES = ("declaration", "logo", "specimens")
# An option that is given anew takes with it those that depended on its earlier value.
_DEPENDENT = {"model": ("model_sha256", "threshold"), "pixel_size": ("pixel_sizes",)}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def _text(entry: Any) -> str:
    if not isinstance(entry, str):
        raise ValueError(entry)
    return entry


def _texts(entry: Any) -> list[str]:
    return [_text(each) for each in (entry if isinstance(entry, list) else [entry])]


def _number_or_text(entry: Any) -> float | str:
    with suppress(ValueError):
        if math.isfinite(number := float(_text(entry))):
            return number
    return _text(entry)


def _by_name(parse: Callable[[Any], Any]) -> Callable[[Any], dict]:
    return lambda entry: {name: parse(value) for name, value in entry.items()}


# Each key's parser, and an example for the message if that fails.
_KEYS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "model": (_text, "carbides"),
    "model_sha256": (_text, "the 64 characters that a run saved"),
    "particles": (_text, "dark"),
    "threshold": (float, "128"),
    "declaration": (_text, "labels.yaml"),
    "pixel_size": (_number_or_text, "0.6um"),
    "pixel_sizes": (_by_name(_number_or_text), "{annealed: 0.6um}"),
    "data_bar": (int, "38"),
    "whole_image": (lambda entry: _TRUTHS[_text(entry).lower()], "true"),
    "min_size": (_number_or_text, "5um"),
    "rolling_direction": (_text, "horizontal"),
    "grain_size": (_texts, "[ferrite]"),
    "nodularity": (_texts, "[graphite]"),
    "layer": (_texts, "[oxide]"),
    "spheroidised_aspect": (float, "3"),
    "limits": (
        _by_name(_by_name(_by_name(_number_or_text))),
        "{graphite: {nodularity: {min: 80 %}}}",
    ),
    "decision_rule": (_text, "interval"),
    "title": (_text, "Graphite in ductile iron"),
    "laboratory": (_text, "Foundry laboratory"),
    "logo": (_text, "logo.png"),
    "report_number": (_text, "2027-014"),
    "operator": (_text, "Your name"),
    "signatures": (_texts, "[Tested by, Approved by]"),
    "paper": (_text, "A4"),
    "specimens": (_text, "specimens.xlsx"),
}


def read_method(path: Path) -> Options:
    """The files that it names are found from its own folder, and come back absolute."""
    entries = read_yaml(path)
    if not isinstance(entries, dict):
        raise InputError(f"{path}: it holds no `key: value` lines. Begin with `model: carbides`.")
    if (version := entries.pop("format_version", "1")) != str(FORMAT_VERSION):
        raise InputError(
            f"{path} has format version {version}, but this mmmetallo reads version"
            f" {FORMAT_VERSION}. Upgrade mmmetallo."
        )
    _check_keys(entries, f"{path}: ")
    options = {}
    for key, entry in entries.items():
        parse, example = _KEYS[key]
        try:
            if entry not in ("", "null", "~"):
                options[key] = parse(entry)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"{path}: `{key}` cannot be read. Write it like `{key}: {example}`."
            ) from None
    return _with_absolute_paths(options, path.parent)


def settle_options(methods: Iterable[Path], given: Mapping[str, Any]) -> Options:
    """Each file overrules those before it, and what is `given` and not None overrules them all."""
    _check_keys(given, "")
    options: Options = {}
    given = {key: value for key, value in given.items() if value is not None}
    for later in (*map(read_method, methods), given):
        for key in later.keys() & _DEPENDENT.keys():
            if later[key] != options.get(key, later[key]) or key == "pixel_size":
                options = {k: v for k, v in options.items() if k not in _DEPENDENT[key]}
        options |= later
    return options


def save_method(out: Path, options: Mapping[str, Any]) -> str | None:
    """Write a results folder's method. If that displaces a person's edit, say where it is kept."""
    file, digest = out / METHOD, out / STATE / "method.sha256"
    options = _plain(_with_absolute_paths(options, Path.cwd()))
    entries = {key: options[key] for key in _KEYS if options.get(key) not in (None, "", [], {})}
    if options.get("signatures") == []:  # no lines to sign, which is not the default
        entries["signatures"] = []
    kept = None
    if file.is_file() and not (digest.is_file() and digest.read_text() == file_digest(file)):
        with suppress(InputError):
            if read_method(file) == entries:  # it says the same, and may have comments
                return None
        kept = keep_edited(out, METHOD, file)
    entries = {"format_version": FORMAT_VERSION} | _with_own_files_relative(entries, out.resolve())
    write_text(file, yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=100))
    write_text(digest, file_digest(file))
    return kept


def _check_keys(keys: Iterable[str], where: str) -> None:
    for key in keys:
        if key not in _KEYS:
            hint = suggestion(class_key(key).replace(" ", "_"), _KEYS)
            raise InputError(f"{where}unknown key {key!r}. {hint}The keys are {', '.join(_KEYS)}.")


def _with_absolute_paths(options: Mapping[str, Any], folder: Path) -> Options:
    return {
        key: str((folder / Path(value).expanduser()).resolve())
        if value and _is_file(key, value)
        else value
        for key, value in options.items()
    }


def _with_own_files_relative(options: Options, folder: Path) -> Options:
    """So that a results folder can be moved or sent with the model that was painted in it."""
    return options | {
        key: f"./{Path(value).relative_to(folder).as_posix()}"
        for key, value in options.items()
        if _is_file(key, value) and Path(value).is_relative_to(folder)
    }


def _is_file(key: str, value: Any) -> bool:
    if key == "model":
        return value not in READY
    if key == "pixel_size":
        return names_a_table(value)
    return key in _FILES


def _plain(value: Any) -> Any:
    """As YAML can hold it: no tuple, and no number of NumPy's."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.item() if hasattr(value, "item") else value

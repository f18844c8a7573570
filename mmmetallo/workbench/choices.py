"""What has been chosen on the page. It is the results folder's method file, and nothing else."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from threading import RLock
from typing import Any

from mmmetallo.analysis.layout import METHOD
from mmmetallo.analysis.method_file import Options, read_method, save_method, settle_options
from mmmetallo.errors import InputError
from mmmetallo.imaging.listing import reason
from mmmetallo.imaging.scale_table import SCALE_TABLE

_LISTS_OF_CLASSES = ("grain_size", "nodularity", "layer")
_NEED_OUTLINES = ("nodularity", "layer", "rolling_direction", "spheroidised_aspect")


class Choices:
    def __init__(self, folder: Path, out: Path) -> None:
        self._out, self._table, self._writing = out, folder / SCALE_TABLE, RLock()

    def read(self) -> Options:
        if (self._out / METHOD).exists():
            return read_method(self._out / METHOD)
        return {"pixel_size": str(self._table)} if self._table.is_file() else {}

    def write(self, options: Options) -> None:
        with self._writing:
            save_method(self._out, options)

    def unpin(self) -> None:
        """Let the method take its model as it is now."""
        with self._writing:
            if (options := self.read()).pop("model_sha256", None):
                self.write(options)

    def with_changes(self, changes: Mapping[str, Any]) -> Options:
        """Entries come as they were typed, and are read as the file's would be. "" removes one."""
        options = self.read()
        if "model" in changes:
            options = {k: v for k, v in options.items() if k not in ("threshold", "particles")}
        if "pixel_size" in changes:
            options.pop("pixel_sizes", None)
        if changes.keys() & {"model", "threshold"}:
            options.pop("model_sha256", None)
        with tempfile.TemporaryDirectory() as scratch:
            save_method(Path(scratch), options | settle_options([], changes))
            try:
                return read_method(Path(scratch, METHOD))
            except InputError as error:
                raise InputError(reason(error, Path(scratch, METHOD))) from None


def for_classes(options: Options, names: Mapping[str, str], has_outlines: bool) -> Options:
    """Rename the classes that the options speak of, and drop what can no longer be measured."""
    fitted = {k: v for k, v in options.items() if has_outlines or k not in _NEED_OUTLINES}
    for key in fitted.keys() & _LISTS_OF_CLASSES:
        fitted[key] = [names[name] for name in fitted[key] if name in names]
    limits = fitted.get("limits", {})
    return fitted | {"limits": {names[name]: limits[name] for name in limits if name in names}}


def with_scale(options: Options, size: float, name: str, replaces: list[str]) -> Options:
    """For the specimen or field of this name, in place of the scales of those it `replaces`."""
    sizes = {k: v for k, v in options.get("pixel_sizes", {}).items() if k not in replaces}
    return options | {"pixel_sizes": sizes | {name: size}}

"""A benchmark's folder: runs/NAME/seed0[-fold0]/ and what each of these holds."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmmetallo.errors import InputError
from mmmetallo.files import write_text

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Trial:
    """One model, seed and fold. It stores "settings" at once, and then "result" or "failure"."""

    out: Path
    name: str
    seed: int
    fold: int | None

    def __str__(self) -> str:
        return f"{self.name}/{self.folder.name}"

    @property
    def folder(self) -> Path:
        fold = "" if self.fold is None else f"-fold{self.fold}"
        return self.out / "runs" / self.name / f"seed{self.seed}{fold}"

    @property
    def weights(self) -> Path:
        return self.folder / "final.pth"

    def checkpoints(self) -> list[Path]:
        """Those to resume from, the latest last."""
        found = [*self.folder.glob("iter_*.pth"), *self.folder.glob("epoch_*.pth")]
        return sorted(found, key=lambda path: int(path.stem.rpartition("_")[2]))

    def path(self, record: str) -> Path:
        return self.folder / f"{record}.json"

    def has(self, record: str) -> bool:
        return self.path(record).is_file()

    def read(self, record: str) -> dict[str, Any]:
        content = _read(self.path(record))
        if record == "result":  # release 0.1.0 did not name the recipe
            content.setdefault("recipe", "maunet" if "confusions" in content else "sasapd")
        return content

    def write(self, record: str, content: dict[str, Any]) -> None:
        header = {"name": self.name, "seed": self.seed, "fold": self.fold}
        text = json.dumps({"format_version": FORMAT_VERSION, **header, **content}, indent=1)
        write_text(self.path(record), text + "\n")

    def discard(self) -> None:
        for path in self.folder.glob("*.pth"):  # first, so that none outlives its settings
            path.unlink()
        shutil.rmtree(self.folder)


def stored_trials(out: Path) -> list[Trial]:
    trials = []
    for path in sorted(out.glob("runs/*/*/settings.json")):
        settings = _read(path)
        trials.append(Trial(out, path.parents[1].name, settings["seed"], settings["fold"]))
    return trials


def differences(stored: Any, asked: Any, key: str = "") -> Iterator[str]:
    """The dotted names of the settings that differ."""
    if isinstance(stored, dict) and isinstance(asked, dict):
        for name in sorted(stored.keys() | asked.keys()):
            yield from differences(stored.get(name), asked.get(name), f"{key}.{name}".lstrip("."))
    elif stored != asked:
        yield key


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Delete its folder to train it again.") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format {version}. Update mmmetallo to read it.")
    return content

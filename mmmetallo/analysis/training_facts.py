"""What a training run's folder tells a report's reader about its model."""

import datetime
from pathlib import Path
from typing import Any

from mmmetallo.errors import InputError
from mmmetallo.labels.formats.text_files import read_json, read_text
from mmmetallo.ready import READY
from mmmetallo.tasks import TASKS


def training_facts(model: str | Path | None, method: dict[str, Any]) -> dict[str, Any]:
    """Nothing for a ready model, and only its date for a file that the run did not score."""
    if model is None or model in READY or not (path := Path(model).expanduser()).exists():
        return {}
    run = path if path.is_dir() else path.parent
    dated = next(filter(Path.is_file, (path, run / "scores.json")), run)
    facts: dict[str, Any] = {"date": datetime.date.fromtimestamp(dated.stat().st_mtime).isoformat()}
    try:
        scores = read_json(run / "scores.json")
        if scores["model"]["sha256"] != method["sha256"]:
            return facts
        names = TASKS[method["task"]].headline_scores
        return facts | {
            "training_images": len(read_text(run / "trained_on.txt", 2**28).splitlines()),
            "scored_images": len(scores["scored_images"]),
            "scores": {name: float(scores[name]) for name in names if scores[name] is not None},
            "notes": list(scores["notes"]),
        }
    except (InputError, KeyError, TypeError, ValueError):  # the file was copied out of its run
        return facts

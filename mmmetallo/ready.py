"""The models that come with the package. The command line reads this before any heavy import."""

from pathlib import Path
from typing import NamedTuple

CARD_KEY = "mmmetallo.card"  # the ONNX metadata key of a model's card
_WEIGHTS = Path(__file__).with_name("inference") / "weights"


class Ready(NamedTuple):
    file: Path | None  # None for a model of rules, which has no weights
    any_class: bool = False  # whether its one class stands for whatever the labels call theirs


READY = {
    "carbides": Ready(_WEIGHTS / "carbides.onnx"),
    "cast-iron": Ready(None),
    "grains": Ready(_WEIGHTS / "grains.onnx", any_class=True),
    "particles": Ready(_WEIGHTS / "particles.onnx", any_class=True),
    "threshold": Ready(None, any_class=True),
}
DEFAULT = "carbides"

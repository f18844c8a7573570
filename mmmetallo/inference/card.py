"""What a model says about itself."""

from dataclasses import dataclass, field
from typing import Literal

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelCard:
    task: Literal["segmentation", "detection"]
    classes: tuple[str, ...]  # without the matrix: mask index k + 1, box class k
    background: str = "matrix"
    preprocessing: list[dict] = field(default_factory=list)  # for imaging.apply_chain
    input_scale: float = 1.0
    score_threshold: float = 0.3
    description: str = ""
    credit: str = ""
    format_version: int = FORMAT_VERSION

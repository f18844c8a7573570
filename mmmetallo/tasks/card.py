"""What a model says about itself. An exported file holds this as JSON."""

import json
import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, get_origin

from mmmetallo.imaging.tiling import GRID

FORMAT_VERSION = 1
SMALLEST_INPUT_SCALE = 0.02
FLIPS = {"horizontal": (1,), "vertical": (0,), "half_turn": (0, 1)}  # the axes that each reverses


@dataclass(frozen=True)
class ModelCard:
    """A config's `model_card` may set any field. Values out of range raise ValueError."""

    task: str  # its name in TASKS
    classes: tuple[str, ...]  # without the matrix: mask index k + 1, box class k
    background: str = "matrix"
    description: str = ""
    credit: str = ""
    licence: str = ""

    # What the network is shown.
    preprocessing: list[dict] = field(default_factory=list)  # for imaging.apply_chain
    particles: Literal["bright"] | None = None  # set if the model knows only bright particles
    input_scale: float = 1.0
    pixel_sizes: tuple[float, ...] = ()  # the least and the greatest in training, in µm, if known
    particle_diameters: tuple[float, ...] = ()  # set if images are scaled to bring theirs between
    object_diameter: float | None = None  # set if each image is scaled to make its objects so large
    finer_look: float = 1.0  # small objects are sought again at so many times that scale
    tile_size: int = 1024
    tile_margin: int = 64  # what a tile sees beyond the part that it answers for
    flips: tuple[str, ...] = ()  # of FLIPS: a segmentor's logits are averaged with these views'

    # For each class: a smaller island, or a less certain small one, joins its surroundings.
    speck_areas: tuple[int, ...] = ()
    speck_confidences: tuple[float, ...] = ()

    prominence: int = 52  # of 255: numbered objects with a shallower valley between them are one

    score_threshold: float = 0.3
    nms_iou: float = 0.5
    box_voting: bool = False  # each box becomes the mean of those that it suppressed
    voter_spacings: tuple[float, ...] = ()  # in pixels, on each level; missing voters lower a score

    # When a field is called unfamiliar.
    familiarity: dict | None = field(default=None, repr=False)  # see `familiarity.fit_reference`
    empty_familiarity: dict | None = field(default=None, repr=False)  # for where nothing is found
    least_confidence: float = 0.0  # if the network is less sure of what it marked, on average
    largest_share: float = 1.0  # if one particle covers more of the field
    least_solidity: float = 0.0  # if the particles fill less of their convex hulls
    least_clarity: float = 0.0  # with `object_diameter`: if the outlines are fainter
    space_filling: bool = False  # set for grains: if they cover less than half of the field

    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        texts = (*self.classes, self.background, self.description, self.credit, self.licence)
        rules = {
            "there must be 1 to 254 classes": 1 <= len(self.classes) <= 254,
            "names and descriptions must be text": all(isinstance(text, str) for text in texts),
            "input_scale must be from 0.02 to 8": SMALLEST_INPUT_SCALE <= self.input_scale <= 8,
            "object_diameter must be from 8 to 256": 8 <= (self.object_diameter or 8) <= 256,
            "pixel_sizes and particle_diameters each need the least and the greatest, or none": (
                _is_range(self.pixel_sizes) and _is_range(self.particle_diameters)
            ),
            "finer_look must be from 1 to 8": 1 <= self.finer_look <= 8,
            "prominence must be from 1 to 255": 1 <= self.prominence <= 255,
            "least_clarity must be from 0 to 1": 0 <= self.least_clarity <= 1,
            "least_confidence must be from 0 to 1": 0 <= self.least_confidence <= 1,
            "largest_share must be from 0 to 1": 0 <= self.largest_share <= 1,
            "least_solidity must be from 0 to 1": 0 <= self.least_solidity <= 1,
            "particles must be 'bright' or None": self.particles in ("bright", None),
            f"tile_size and tile_margin must be multiples of {GRID}": all(
                isinstance(length, int) and length % GRID == 0
                for length in (self.tile_size, self.tile_margin)
            ),
            "tile_size must be from 4 margins to 4096": (
                0 < 4 * self.tile_margin <= self.tile_size <= 4096
            ),
            f"flips must be among {', '.join(FLIPS)}": set(self.flips) <= set(FLIPS),
            "speck_areas needs a number for each class, or none": (
                len(self.speck_areas) in (0, len(self.classes))
                and all(area >= 0 for area in self.speck_areas)
            ),
            "speck_confidences needs a number from 0 to 1 for each class, or none": (
                len(self.speck_confidences) in (0, len(self.classes))
                and all(0 <= each <= 1 for each in self.speck_confidences)
            ),
            "voter_spacings must be above 0": all(each > 0 for each in self.voter_spacings),
            "score_threshold must be from 0 to 1": 0 <= self.score_threshold <= 1,
            "nms_iou must be from 0 to 1": 0 <= self.nms_iou <= 1,
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            raise ValueError("; ".join(broken))

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "ModelCard":
        """From JSON or a config, where lists stand for tuples."""
        lists = {name for name, kind in cls.__annotations__.items() if get_origin(kind) is tuple}
        if texts := sorted(key for key in fields.keys() & lists if isinstance(fields[key], str)):
            raise ValueError(f"{texts[0]} must be a list")
        sequences: dict = {key: tuple(fields[key]) for key in fields.keys() & lists}
        # Release 0.1.0 stored the half turn as "diagonal".
        flips = fields.get("flips", ())
        sequences["flips"] = tuple("half_turn" if flip == "diagonal" else flip for flip in flips)
        return cls(**fields | sequences)

    def rescaled(self, input_scale: float) -> "ModelCard":
        """For images at another magnification, where specks have other areas."""
        zoom = input_scale / self.input_scale
        areas = tuple(round(area / zoom**2) for area in self.speck_areas)
        return replace(self, input_scale=input_scale, speck_areas=areas)

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))


def _is_range(ends: tuple[float, ...]) -> bool:
    return not ends or (len(ends) == 2 and 0 < ends[0] <= ends[1] < math.inf)

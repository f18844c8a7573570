"""How well two tracings of the same grains agree, where fields of `grains_316l` overlap.

    MMMETALLO_DATA=FOLDER python benchmarks/tracing_agreement.py

No model can be expected to agree with a tracing much better than another tracing does.
"""

import cv2
import numpy as np
from grain_model import DATA, grain_size

from mmmetallo.compat import configs_dir
from mmmetallo.labels import Sample, read_labelled
from mmmetallo.labels.objects import objects_of
from mmmetallo.tasks.instances.scores import match_objects, score_objects

# Those whose overlap holds 70 grains or more.
PAIRS = [
    (1, 2),
    (7, 40),
    (16, 37),
    (17, 36),
    (18, 35),
    (22, 23),
    (15, 29),
]
RIM = 8


def placement(moved: Sample, onto: Sample) -> np.ndarray:
    detector = cv2.ORB_create(4000)
    (places, looks), (targets, target_looks) = (
        detector.detectAndCompute(each.read_image(), None) for each in (moved, onto)
    )
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(looks, target_looks)
    points = np.float32([(places[m.queryIdx].pt, targets[m.trainIdx].pt) for m in matches])
    return cv2.estimateAffinePartial2D(*points.swapaxes(0, 1).copy(), maxIters=20_000)[0]


def compare(first: Sample, second: Sample) -> tuple[float, float]:
    """The object Jaccard and the difference in G, of the part that both show."""
    own, other = (sample.read_objects()[0] for sample in (first, second))
    matrix, size = placement(second, first), own.shape[::-1]
    placed = cv2.warpAffine(np.float32(other), matrix, size, None, cv2.INTER_NEAREST, 0, -1)
    left, top, width, height = cv2.boundingRect(np.uint8(placed >= 0))
    window = np.s_[top + RIM : top + height - RIM, left + RIM : left + width - RIM]
    valid, indices = placed[window] >= 0, np.uint8(np.arange(2000) > 0)
    one, two = (objects_of((np.int32(ids[window] * valid), indices)) for ids in (own, placed))
    jaccard = score_objects([match_objects(*one, *two, 1)], ["grain"])["Jaccard"]
    return jaccard, abs(grain_size(one[0]) - grain_size(two[0]))


if __name__ == "__main__":
    steel = read_labelled(DATA / "grains_316l", configs_dir() / "declarations/grains_316l.yaml")
    fields = {sample.field.path.stem: sample for sample in steel.samples}
    rows = [compare(fields[f"RG{one}"], fields[f"RG{other}"]) for one, other in PAIRS]
    for name, values in zip(("Object Jaccard", "Difference in G"), np.array(rows).T, strict=True):
        print(f"{name}: {values.mean():.2f} on average, {values.min():.2f} to {values.max():.2f}")

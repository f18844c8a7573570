"""Draw the picture of each job's page, from the generated examples."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from mmmetallo.imaging import read_image
from mmmetallo.imaging.draw import IGNORED, draw_mask, rgb_copy
from mmmetallo.inference import load_model
from mmmetallo.inference.quick import Features, fit
from mmmetallo.synth.examples import write_examples
from mmmetallo.synth.strokes import paint

JOBS = {  # the picture: its folder of examples, and the model
    "grains": ("grains", "grains"),
    "carbides": ("carbides", "carbides"),
    "cast-iron": ("cast-iron", "cast-iron"),
    "powder": ("powder", "particles"),
    "layers": ("oxide", "threshold"),
}
SHOWN = np.s_[96:416, :420]


def save(name: str, before: np.ndarray, after: np.ndarray) -> None:
    pair = np.hstack([before[SHOWN], np.full_like(after[SHOWN][:, :8], 255), after[SHOWN]])
    path = Path(__file__).with_name(f"{name}.jpg")
    cv2.imwrite(str(path), pair[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])


def draw_phases(image: np.ndarray) -> None:
    is_pearlite = cv2.medianBlur(image, 9) < 150
    strokes = np.full_like(image, IGNORED)
    strokes[SHOWN] = paint(is_pearlite[SHOWN].astype(np.uint8), np.random.default_rng(0), 5)
    model = fit([Features(image).examples(strokes)], ["pearlite"], "ferrite")
    painted = rgb_copy(image)
    painted[strokes == 0], painted[strokes == 1] = (0, 114, 178), (230, 159, 0)
    save("phases", painted, draw_mask(image, model.predict(image).mask))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_examples(examples := Path(scratch, "examples"))
        for name, (folder, model) in JOBS.items():
            image = read_image(max(examples.glob(f"{folder}/*/*.png")))
            found = load_model(model).predict(image, "dark" if name == "layers" else "auto")
            save(name, rgb_copy(image), found.draw(image))
        draw_phases(read_image(min(examples.glob("ferrite-pearlite/*/*.png"))))

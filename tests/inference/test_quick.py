import numpy as np

from mmmetallo.inference.quick import Features, fit


def test_two_strokes_teach_two_phases():
    true = np.zeros((96, 128), np.uint8)
    true[:, 64:] = 1
    image = np.random.default_rng(0).normal(80 + 80 * true, 8).astype(np.uint8)
    strokes = np.full_like(true, 255)
    strokes[40:45, 10:50], strokes[40:45, 80:120] = 0, 1
    model = fit([Features(image).examples(strokes)], ["bright"])
    assert (model.predict(image).mask == true).mean() > 0.97

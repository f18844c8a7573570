import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mmmetallo
from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.imaging import write_image
from mmmetallo.tasks import Boxes, Masks, ModelCard

HOSTILE = "<script>alert(1)</script>"


def use_model(monkeypatch, task, classes, predict):
    card = ModelCard(task, classes, description=HOSTILE, preprocessing=[{"name": HOSTILE}])
    model = SimpleNamespace(name="lab", sha256="f" * 64, card=card, predict=predict)
    monkeypatch.setattr("mmmetallo.analysis.sources.load_model", lambda spec: model)


@pytest.fixture
def segmentor(monkeypatch):
    """Takes bright pixels for particles, and finds a grey matrix unfamiliar."""

    def predict(image, particles, valid):
        doubt = "its matrix is grey" if image.min() else None
        return Masks((image > 200).view(np.uint8), unfamiliar=doubt)

    use_model(monkeypatch, "segmentation", (HOSTILE,), predict)


def write_fields(folder, widths, matrix=0):
    for width in widths:
        image = np.full((50, 100), matrix, np.uint8)
        image[10:35, 10 : 10 + width] = 255
        write_image(folder / f"{width}.png", image)


def page_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def headline(page):
    return " ".join(re.sub("<.*?>", " ", re.search("<section.*?</section>", page, re.S)[0]).split())


def test_the_page_leads_with_the_figures_and_needs_nothing_else(tmp_path, segmentor):
    write_fields(tmp_path, [18, 20, 22])
    mmmetallo.analyze(tmp_path, tmp_path / "out", pixel_size="1um")
    page = page_of(tmp_path / "out")
    assert "Area fraction 10.0 ± 2.5 %" in headline(page)
    assert "f" * 64 in page
    assert HOSTILE not in page
    assert set(re.findall(r'(?:src|href)="(#|[^"]{5})', page)) == {"#", "data:"}


def test_unfamiliar_images_get_a_warning_instead_of_a_headline(tmp_path, segmentor, capsys):
    write_fields(tmp_path, [20], matrix=90)
    out = tmp_path / "out"
    assert main(["analyze", str(tmp_path), "--out", str(out)]) == 0
    page, printed = page_of(out), capsys.readouterr().out
    assert page.index("its matrix is grey") < page.index("<section")
    assert "10.0" not in headline(page)
    assert "WARNING" in printed
    assert "10.0" not in printed
    assert json.loads((out / "summary.json").read_bytes())["unfamiliar"] == ["20.png"]
    assert "its matrix is grey" in (out / "fields.csv").read_text(encoding="utf-8")

    write_fields(tmp_path, [18, 22])
    main(["analyze", str(tmp_path), "--out", str(out)])
    assert re.search("10.0 ± 12.7 %.*provisional.*leave out 1", headline(page_of(out)))
    assert "(provisional)" in capsys.readouterr().out


def test_boxes_give_coverage_and_no_area_fraction(tmp_path, monkeypatch):
    found = Boxes(
        boxes=np.array([[10, 10, 30, 30], [20, 10, 40, 30]], np.float32),
        box_classes=np.array([1, 1]),
        scores=np.array([0.9, 0.8]),
    )
    use_model(monkeypatch, "detection", ("ferrite", "pearlite"), lambda *_: found)
    write_fields(tmp_path, [20])
    results = mmmetallo.analyze(tmp_path, tmp_path / "out")
    assert results.fields["box_coverage"].tolist() == [0, 0.12]
    assert np.isnan(results.fields["area_fraction"]).all()
    assert results.particles["score"].tolist() == [0.9, 0.8]
    assert "pearlite Box coverage 12.0 %" in headline(page_of(tmp_path / "out"))
    assert "Area fraction" not in page_of(tmp_path / "out")
    with pytest.raises(InputError, match="need outlines"):
        mmmetallo.analyze(tmp_path, nodularity="ferrite")


def test_a_long_run_shows_some_pictures_and_lists_every_field(tmp_path, segmentor, monkeypatch):
    monkeypatch.setattr("mmmetallo.analysis.report.page.MAX_PICTURES", 4)
    write_fields(tmp_path, range(10, 22))
    write_fields(tmp_path, [22], matrix=90)
    mmmetallo.analyze(tmp_path, tmp_path / "out")
    page = page_of(tmp_path / "out")
    assert re.findall(r'<img alt="(\d+)', page) == ["10", "14", "18", "22"]
    assert all(f">{width}.png</a>" in page for width in range(10, 23))


def test_a_trained_model_is_described_and_specimens_are_compared(tmp_path):
    write_fields(tmp_path / "in/a", [18, 19, 20])
    write_fields(tmp_path / "in/b", [60, 61, 62])
    run = Path(__file__).parents[2] / "stored/0.1.0/run"
    mmmetallo.analyze(tmp_path / "in", tmp_path / "trained", model=run)
    assert re.search(r"from 6 labelled images.*\(mIoU\) 0.82", page_of(tmp_path / "trained"), re.S)
    mmmetallo.analyze(tmp_path / "in", tmp_path / "out", model="threshold", particles="bright")
    page = page_of(tmp_path / "out")
    assert "21.0 ± 1.1 percentage points higher in b than in a: more than their scatter" in page
    assert "SHA-256" not in page

import datetime

import openpyxl
import pytest

from mmmetallo import analyze
from mmmetallo.errors import InputError


def sheet(out, name):
    titles, *rows = openpyxl.load_workbook(out / "results.xlsx")[name].iter_rows()
    return [{title.value: cell for title, cell in zip(titles, row, strict=True)} for row in rows]


@pytest.fixture
def images(tmp_path, micrograph):
    for name, count in (("=1+1/a", 3), ("=1+1/b", 4), ("0042/a", 5)):
        micrograph(tmp_path / f"in/{name}.png", count)
    return tmp_path / "in"


def test_numbers_are_numbers_and_text_stays_text(images, tmp_path, read_csv):
    (tmp_path / "s.csv").write_text("Lot 7\nSample;Heat;count\n=1+1;=A1 <\x01>;1\n0042;1-2;2\n")
    out, limits = tmp_path / "out", {"particle": {"count": {"min": 6}}}
    options = {"specimens": tmp_path / "s.csv", "limits": limits, "operator": "@Kim"}
    results = analyze(images, out, model="threshold", pixel_size=0.5, **options)
    first, second = sheet(out, "Specimens")
    texts = [first["Specimen"], first["Heat"], second["Specimen"], second["Heat"]]
    assert [cell.value for cell in texts] == ["0042", "1-2", "=1+1", "=A1 <\ufffd>"]
    assert {cell.data_type for cell in texts} == {"s"}
    share = 100 * results.specimens["area_fraction"][0]
    assert first["Area fraction (%)"].value == pytest.approx(share)
    assert first["Area fraction, 95 % half-interval (%)"].value is None
    particles = sheet(out, "Particles")
    assert [row["Area (µm²)"].value for row in particles] == results.particles["area_um2"].tolist()
    assert particles[0]["Touches border"].value is False
    assert [row["Verdict"].value for row in sheet(out, "Verdicts")] == ["fail", "pass"]
    assert sheet(out, "About")[0]["Text"].value == "@Kim"
    rows = read_csv(out / "specimens.csv")
    assert [(row["Heat"][:4], row["count"]) for row in rows] == [("1-2", "5"), ("'=A1", "7")]


def test_too_many_particles_are_not_cut_short(images, tmp_path, monkeypatch):
    monkeypatch.setattr("mmmetallo.analysis.report.workbook.SPREADSHEET_ROWS", 11)
    analyze(images, tmp_path / "out", model="threshold")
    (row,) = sheet(tmp_path / "out", "Particles")
    assert "12 particles are more than a sheet holds" in row["Note"].value


def test_specimens_are_described_by_a_workbook(images, tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "s.xlsx"
    book.active.append(["Specimen", "Cast", "Carbon"])
    book.active.append([42, datetime.datetime(2026, 3, 1), 3.6])
    book.save(file)
    with pytest.raises(InputError, match="no row names one of the specimens"):
        analyze(images, model="threshold", specimens=file)
    book.active["A2"].number_format = "0000"
    book.save(file)
    summary = analyze(images, model="threshold", specimens=file, pixel_size=1).summary
    assert summary["specimens"][0]["about"] == {"Cast": "2026-03-01", "Carbon": 3.6}
    assert "no row for =1+1" in summary["warnings"][0]

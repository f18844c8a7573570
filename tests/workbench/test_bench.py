"""What the page's requests leave on disk, and what the other commands make of it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mmmetallo import analyze
from mmmetallo.analysis.deciding import decide
from mmmetallo.imaging import read_image, write_image
from mmmetallo.labels import read_labelled
from mmmetallo.tasks import Instances, ModelCard
from mmmetallo.workbench import views

AROUND_A_DISC = [[130, 30], [190, 30], [190, 90], [130, 90]]


@pytest.fixture
def client(connect, folder, out):
    client = connect(folder, out)
    client.post("method", changes={"model": "threshold"})
    return client


def paint(client, name="a.png"):
    client.post("method", changes={"model": str(client.bench.views.learner.run)})
    for label, points in ("phase", [[45, 60], [75, 60]]), ("matrix", [[110, 20], [110, 180]]):
        client.post("paint", name=name, points=points, width=5, **{"class": label})


def shapes(out):
    return json.loads((out / "labelme/a.json").read_bytes())["shapes"]


def test_a_correction_is_the_labelme_file_before_and_after_a_run(client, folder, out):
    client.correct("a.png", "remove", [[60, 60]])
    assert len(shapes(out)) == 2
    assert [sample.name for sample in read_labelled(out).samples] == ["a.png"]
    assert analyze(folder, out, model="threshold").fields["count"].tolist() == [2, 2]
    client.correct("a.png", "remove", [[160, 60]])
    results = analyze(folder, out, model="threshold")
    assert results.fields["count"].tolist() == [1, 2]
    assert results.fields["state"].tolist() == ["corrected", "found"]

    for count in (2, 3):
        client.post("undo")
        assert analyze(folder, out, model="threshold").fields["count"][0] == count
    assert client.post("redo")["fields"][0]["state"] == "corrected"
    assert not (out / "edited").exists()


def test_a_run_on_other_fields_keeps_one_that_was_corrected_or_reset(client, folder, out):
    analyze(folder, out, model="threshold")
    client.correct("a.png", "remove", [[60, 60]])
    assert decide(out, ["a.png"]) == ["a.png: corrected"]
    assert analyze(folder / "b.png", out, model="threshold").fields["count"].tolist() == [2, 2]
    decide(out, ["a.png"], reset=True)
    assert analyze(folder / "b.png", out, model="threshold").fields["count"].tolist() == [3, 2]


class Stripes:
    """A model that finds four grains, side by side."""

    name, sha256, card = "stripes", "0", ModelCard(Instances.task, ("grain",))

    def predict(self, image, particles, valid):
        return Instances(
            np.tile(np.arange(256, dtype=np.int32) // 64 + 1, (200, 1)), np.zeros(4, int)
        )


def test_split_and_joined_grains_are_measured_as_the_page_showed(client, folder, out, monkeypatch):
    monkeypatch.setattr("mmmetallo.analysis.sources.load_model", lambda name: Stripes())
    client.post("method", changes={"model": "stripes"})
    client.correct("a.png", "split", [[-5, 30], [70, 120]])
    client.correct("a.png", "join", [[150, 100], [220, 100]])
    shown = client.bench.views.show("a.png").seen.found.ids
    particles = analyze(folder, out, model="stripes").particles
    areas = sorted(particles["area_px"][particles["image"] == "a.png"])
    assert areas == sorted(np.bincount(shown.ravel())[1:])
    assert (sum(areas[:2]), *areas[2:]) == (12800, 12800, 25600)


def test_an_edit_in_labelme_is_taken_in_although_no_run_wrote_the_file(client, out):
    client.post("accept", name="a.png", version=client.version("a.png"))
    content = json.loads((out / "labelme/a.json").read_bytes())
    (out / "labelme/a.json").write_text(json.dumps(content | {"shapes": content["shapes"][:1]}))
    assert client.post("open")["fields"][0]["state"] == "corrected"
    assert client.figure("a.png", "Count") == 1


def test_what_is_given_back_to_the_model_is_kept_and_drafts_are_not(client, out):
    client.correct("a.png", "remove", [[60, 60]])
    client.correct("a.png", "remove", [[160, 60]])
    client.post("give-back", name="a.png")
    client.bench.reviewer.drop_drafts()
    assert client.figure("a.png", "Count") == 3
    (kept,) = out.glob("edited/labelme/a*.json")
    assert len(json.loads(kept.read_bytes())["shapes"]) == 1
    assert not list(out.glob(".mmmetallo/labels/*"))


def test_a_result_that_has_changed_in_another_tab_cannot_be_accepted(client):
    seen = client.version("a.png")
    client.post("method", changes={"threshold": "30"})
    assert "has changed" in client.send("accept", name="a.png", version=seen).text


@pytest.mark.parametrize("is_corrected", [False, True])
def test_an_area_is_left_out_of_figures_and_labels_until_it_is_put_back(
    client, folder, out, is_corrected
):
    client.post("leave-out", name="a.png", points=AROUND_A_DISC)
    if is_corrected:
        client.correct("a.png", "brush", [[220, 170]], width=9, index=1)
    fields = analyze(folder, out, model="threshold").fields
    assert fields["measured_px"].tolist() == [256 * 200 - 3600, 256 * 200]
    assert 100 * fields["area_fraction"][0] == pytest.approx(
        client.figure("a.png", "Area fraction"), abs=0.01
    )
    assert [shape["label"] for shape in shapes(out)].count("__ignore__") == 1
    client.post("leave-out", name="a.png", points=[[160, 60]])
    fields = analyze(folder, out, model="threshold").fields
    assert (fields["measured_px"][0], fields["count"][0]) == (256 * 200, 3 + is_corrected)


def test_a_run_on_another_field_takes_in_an_area_that_was_left_out_or_put_back(client, folder, out):
    analyze(folder, out, model="threshold")
    for points, pixels in (AROUND_A_DISC, 256 * 200 - 3600), ([[160, 60]], 256 * 200):
        client.post("leave-out", name="a.png", points=points)
        assert analyze(folder / "b.png", out, model="threshold").fields["measured_px"][0] == pixels


def test_the_narrowest_scale_wins_until_a_wider_one_is_set(client):
    def scale(reach, length):
        client.post("scale", name="a.png", length=length, pixels=100, reach=reach)
        return [client.get("field", name=n)["scale"]["um_per_px"] for n in ("a.png", "b.png")]

    assert scale("all", "100 um") == [1, 1]
    assert scale("field", "200 um") == [2, 1]
    assert scale("specimen", "0,3 mm") == [3, 3]
    assert scale("all", "400 nm") == [0.004, 0.004]


def test_strokes_are_a_labelled_set_whatever_happens_to_the_classes(client, out):
    paint(client)
    client.post("method", changes={"nodularity": ["phase"]})
    state = client.post("classes", change="renamed", to="graphite", **{"class": "phase"})
    assert state["options"]["nodularity"] == ["graphite"]
    client.post("classes", change="added", **{"class": "slag"})
    client.post("paint", name="a.png", points=[[230, 20]], width=5, **{"class": "slag"})
    client.post("classes", change="without", **{"class": "slag"})
    client.post("classes", change="with_matrix", **{"class": "graphite"})

    mask = read_labelled(out / "strokes").samples[0].read_mask()
    assert [mask[60, 60], mask[100, 110], mask[20, 230], mask[0, 0]] == [0, 1, 255, 255]
    assert client.figure("b.png", "Area fraction") > 85
    client.post("undo")
    assert client.figure("b.png", "Area fraction") < 15


def test_the_matrix_cannot_be_swapped_under_accepted_outlines(client):
    paint(client)
    client.post("accept", name="b.png", version=client.version("b.png"))
    refusal = client.send("classes", change="with_matrix", **{"class": "phase"})
    assert "b.png is accepted" in refusal.text


def test_a_field_unlike_the_painted_ones_is_doubted_as_in_the_report(client, folder, out):
    write_image(folder / "c.png", np.random.default_rng(0).integers(180, 190, (200, 256), np.uint8))
    client.post("open")
    paint(client)
    doubts = [client.get("result", name=name)["unfamiliar"] for name in ("a.png", "c.png")]
    assert [bool(doubt) for doubt in doubts] == [False, True]
    fields = analyze(folder, out, model=out / "painted").fields
    assert fields["unfamiliar"][[0, 2]].tolist() == doubts


def test_strokes_follow_their_image_and_the_model_goes_with_them(client, folder, out):
    paint(client)
    (folder / "a.png").rename(folder / "c.png")
    write_image(folder / "a.png", read_image(folder / "b.png")[::-1])
    assert [bool(each["strokes"]) for each in client.post("open")["fields"]] == [False, False, True]
    assert client.figure("c.png", "Count") == 3
    client.post("paint", name="c.png", points=[[128, 100]], width=600, **{"class": None})
    assert "two classes" in client.http.get("/token/result?name=c.png").text
    assert not [*out.glob("painted"), *out.glob("strokes/*/*")]


def test_a_large_field_is_previewed_in_part_which_cannot_be_accepted(client, monkeypatch):
    monkeypatch.setattr(views, "MOST_PIXELS", 1000)
    monkeypatch.setattr(views, "PREVIEW_SIDE", 128)
    result = client.get("result", name="a.png", x=250, y=0)
    assert (result["box"], result["is_preview"]) == ([128, 0, 256, 128], True)
    assert client.bench.views.shown(result["version"]).seen.found.mask[60, 32] == 1
    assert "preview" in client.send("accept", name="a.png", version=result["version"]).text
    assert not client.get("result", name="a.png")["is_preview"]
    assert not client.get("result", name="a.png", x=250, y=0)["is_preview"]


def test_a_stored_workbench_opens(connect, tmp_path):
    lab = shutil.copytree(Path(__file__).parents[1] / "stored/workbench-1", tmp_path / "lab")
    client = connect(lab / "steel", lab / "steel-results")
    state = client.get("state")
    assert [each["name"] for each in state["palette"]] == ["matrix", "particle"]
    assert [each["state"] for each in state["fields"]] == ["corrected", "excluded"]
    assert np.count_nonzero(client.bench.strokes.mask("a.png") == 1) > 100
    assert client.get("field", name="b.png")["scale"]["um_per_px"] == 0.5
    fields = analyze(lab / "steel", lab / "steel-results", model="threshold").fields
    assert (fields["measured_px"][0], fields["count"][0]) == (256 * 200 - 3600, 1)

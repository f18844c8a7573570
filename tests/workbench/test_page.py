"""The whole job in Chromium, by mouse and keyboard."""

import csv
import json
import math
import sys

import pytest

from mmmetallo.cli import main

keys = pytest.importorskip("selenium.webdriver").Keys
DISC = 100 * math.pi * 20**2 / (256 * 200)  # per cent of a field


def rows(file):
    return {row["image"]: row for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())}


def test_from_strokes_and_a_scale_bar_to_a_report_that_analyze_repeats(page, folder, out):
    images = {file: file.read_bytes() for file in folder.iterdir()}
    page.open(folder)
    page.press("s")
    page.drag((20, 185), (120, 186))
    page.press("50", keys.ENTER)
    size = float(page.text("#scale").split()[3])
    assert size == pytest.approx(0.5, rel=0.01)

    page.click("#model-painted")
    page.click("#class-1")
    page.press("graphite", keys.ENTER)
    page.drag((45, 60), (75, 60))
    assert "two classes" in page.text("#problem")
    page.press("1")
    page.drag((110, 20), (110, 180), (230, 150))
    assert page.figure("Area fraction") == pytest.approx(3 * DISC, rel=0.3)
    page.wait(lambda _: page.colour_at((160, 60))[0] > page.colour_at((160, 60))[2] + 40)  # orange

    page.press(keys.ARROW_RIGHT)
    shown = page.figure("Area fraction")
    assert shown == pytest.approx(2 * DISC, rel=0.3)
    page.click("#heading summary")
    page.click("[name=title]")
    page.press("Heat 7", keys.ENTER)
    page.make_report()
    page.browser.switch_to.frame(page.find("#report"))
    assert "graphite" in page.wait(lambda _: page.text("main"))
    page.browser.switch_to.default_content()
    assert json.loads((out / "summary.json").read_bytes())["heading"] == {"title": "Heat 7"}

    fields = rows(out / "fields.csv")
    assert 100 * float(fields["b.png"]["area_fraction"]) == pytest.approx(shown, abs=0.01)
    assert fields["b.png"]["class"] == "graphite"
    assert float(fields["b.png"]["pixel_size_um"]) == pytest.approx(size, rel=0.001)
    again = out.with_name("again")
    main(["analyze", str(folder), "--out", str(again), "--method", str(out / "method.yaml")])
    assert rows(again / "fields.csv") == fields
    assert {file: file.read_bytes() for file in folder.iterdir()} == images


def test_corrections_outlast_a_killed_server_and_reach_a_second_tab(page, folder, out):
    page.open(folder)
    page.click("#model-threshold")
    assert page.figure("Count") == 3
    for tool, points, count in [
        ("r", [(60, 140)], 2),
        ("c", [(60, 30), (60, 90)], 3),
        ("j", [(50, 60), (70, 60)], 2),
        ("b", [(200, 150), (220, 150)], 3),
        ("l", [(130, 30), (190, 30), (190, 90), (130, 90)], 2),
    ]:
        page.press(tool)
        page.drag(*points)
        assert page.figure("Count") == pytest.approx(count, abs=0.2), tool
    page.press("z", control=True)
    assert page.figure("Count") == 3

    page.server.kill()
    page.wait(lambda _: "has stopped" in page.text("#saved"))
    page.open(folder)
    assert (page.text("#state"), page.figure("Count")) == ("corrected", 3)

    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.visit()
    page.press(keys.ARROW_RIGHT, "x")
    page.press("blurred", keys.ENTER)
    page.browser.close()
    page.browser.switch_to.window(first)
    page.wait(lambda _: "excluded" in page.text("#fields"))

    main(["analyze", str(folder), "--out", str(out), "--model", "threshold"])
    summary = json.loads((out / "summary.json").read_bytes())
    assert summary["corrected"] == ["a.png"]
    assert summary["left_out"] == [{"image": "b.png", "reason": "blurred"}]
    assert float(rows(out / "fields.csv")["a.png"]["count"]) == 3


def test_zoom_keeps_the_point_under_the_mouse_and_names_stay_text(page, folder):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    name = "&lt;b&gt; #1.png" if sys.platform == "win32" else '"><img src=x> #1 50%.png'
    (folder / "a.png").rename(folder / name)
    page.open(folder)
    assert name in page.text("#fields")
    assert len(page.browser.find_elements("css selector", "img")) == 2

    disc, other = page.on_screen([(60, 60), (160, 60)])
    ActionChains(page.browser).scroll_from_origin(
        ScrollOrigin.from_viewport(*disc), 0, -300
    ).perform()
    page.wait(lambda _: page.on_screen([(160, 60)])[0][0] > other[0] + 100)
    assert page.on_screen([(60, 60)])[0] == pytest.approx(disc, abs=2)
    (target,) = page.on_screen([(100, 90)])
    page.drag((60, 60), (100, 90))
    assert page.on_screen([(60, 60)])[0] == pytest.approx(target, abs=2)
    page.wait(lambda _: 40 < page.colour_at((60, 60))[0] < 80)

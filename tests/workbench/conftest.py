import json
import math
import subprocess
import sys
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from mmmetallo.imaging import write_image
from mmmetallo.workbench.bench import Bench
from mmmetallo.workbench.server import create_app

DISCS = {"a.png": [(60, 60), (160, 60), (60, 140)], "b.png": [(100, 100), (200, 140)]}


@pytest.fixture
def folder(tmp_path):
    """Two fields of 256 by 200 pixels, with dark discs of radius 20."""
    for seed, (name, centres) in enumerate(DISCS.items()):
        image = np.full((200, 256), 190, np.uint8)
        for centre in centres:
            cv2.circle(image, centre, 20, 60, -1)
        noise = np.random.default_rng(seed).normal(0, 4, image.shape)
        write_image(tmp_path / "steel" / name, (image + noise).astype(np.uint8))
    return tmp_path / "steel"


@pytest.fixture
def out(folder):
    return folder.with_name("steel-results").resolve()


class Client:
    """Asks what the page would ask, without a browser."""

    def __init__(self, folder, out):
        (out / ".mmmetallo/workbench").mkdir(parents=True, exist_ok=True)
        self.bench = Bench(folder, out)
        self.http = create_app(self.bench, "token").test_client()
        self.post("open")

    def get(self, path, **query):
        response = self.http.get(f"/token/{path}", query_string=query)
        assert response.status_code == 200, response.text
        return response.json

    def send(self, path, **body):
        return self.http.post(f"/token/{path}", json={"width": 1, "index": 0} | body)

    def post(self, path, **body):
        response = self.send(path, **body)
        assert response.status_code == 200, response.text
        return response.json

    def version(self, name):
        return self.get("result", name=name)["version"]

    def correct(self, name, tool, points, **body):
        self.post(
            "correct", name=name, version=self.version(name), tool=tool, points=points, **body
        )

    def figure(self, name, label):
        figures = self.get("figures", version=self.version(name))["classes"][0]["figures"]
        return next(float(each["value"]) for each in figures if each["label"] == label)


@pytest.fixture
def connect():
    return Client


class Page:
    """The page in Chromium, worked by mouse and keyboard. Points are in the image's pixels."""

    def __init__(self, browser, patience=60):
        from selenium.webdriver.support.wait import WebDriverWait

        self.browser, self.wait = browser, WebDriverWait(browser, patience, 0.03).until
        self.processes = ExitStack()

    def open(self, *arguments):
        command = [sys.executable, "-m", "mmmetallo", "open", *map(str, arguments), "--no-browser"]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.processes.enter_context(self.server)
        self.processes.callback(self.server.kill)
        self.url = self.server.stdout.readline().split()[-1]
        self.visit()

    def visit(self):
        self.browser.set_window_size(1400, 900)
        self.browser.get(self.url)
        self.wait(lambda _: self.text("#scale"))
        self.settle()

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).text

    def settle(self):
        self.wait(lambda _: self.find("body").get_attribute("aria-busy") != "true")

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def press(self, *keys, control=False):
        from selenium.webdriver import ActionChains, Keys

        chain = ActionChains(self.browser)
        if control:
            chain.key_down(Keys.CONTROL).send_keys(*keys).key_up(Keys.CONTROL).perform()
        else:
            chain.send_keys(*keys).perform()
        self.settle()

    def on_screen(self, points):
        script = f"""const {{ toScreen }} = await import("./static/camera.js");
            const {{ left, top }} = document.querySelector("canvas").getBoundingClientRect();
            return {json.dumps(points)}.map(toScreen).map(([x, y]) => [x + left, y + top]);"""
        return [[math.floor(n + 0.5) for n in at] for at in self.browser.execute_script(script)]

    def drag(self, *points):
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions, (first, *rest) = ActionBuilder(self.browser, duration=0), self.on_screen(points)
        actions.pointer_action.move_to_location(*first).pointer_down()
        for point in rest:
            actions.pointer_action.move_to_location(*point)
        actions.pointer_action.pointer_up()
        actions.perform()
        self.settle()

    def colour_at(self, point):
        script = """const canvas = document.querySelector("canvas");
            const { left, top } = canvas.getBoundingClientRect();
            const [x, y] = [arguments[0] - left, arguments[1] - top];
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);"""
        return self.browser.execute_script(script, *self.on_screen([point])[0])

    def figure(self, label):
        lines = self.text("#figures").splitlines()
        return float(lines[lines.index(label) + 1].split()[0])

    def make_report(self):
        self.click("#make-report")
        self.wait(lambda _: self.find("#report-dialog").is_displayed())

    def errors(self):
        entries = self.browser.get_log("browser")
        severe = (entry for entry in entries if entry["level"] == "SEVERE")
        return [entry["message"] for entry in severe if entry["source"] != "network"]


@pytest.fixture
def page(browser):
    page = Page(browser)
    page.errors()
    with page.processes:
        yield page
        assert not page.errors()
        browser.get("about:blank")

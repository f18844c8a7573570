"""The workbench's actions on a generated field and on a mosaic, through its server's routes."""

import tempfile
import time
from pathlib import Path

from analyze import example
from timing import Options, duration, row

from mmmetallo.imaging import write_image
from mmmetallo.workbench.bench import Bench
from mmmetallo.workbench.server import create_app

NAME = "field.png"


class Page:
    """Sends what the page sends for an action, up to the first tile of its result."""

    def __init__(self, folder: Path, out: Path) -> None:
        (out / ".mmmetallo/workbench").mkdir(parents=True)
        self.bench, self.version = Bench(folder, out), ""
        self.http = create_app(self.bench, "token").test_client()

    def get(self, path: str, **query: object) -> dict:
        query |= {"name": NAME, "version": self.version}
        response = self.http.get(f"/token/{path}", query_string=query)
        assert response.status_code == 200, response.text
        return response.json

    def post(self, path: str, **body: object) -> None:
        body = {"name": NAME, "version": self.version, "width": 5, "index": 0} | body
        response = self.http.post(f"/token/{path}", json=body)
        assert response.status_code == 200, response.text

    def look(self, **near: int) -> None:
        self.version = self.get("result", **near)["version"]
        self.get("overlay/0/0/0")

    def act(self, path: str, **body: object) -> None:
        self.post(path, **body)
        self.look()

    def paint(self, *strokes: tuple[str, list]) -> None:
        for label, points in strokes:
            self.post("paint", points=points, **{"class": label})
        self.look(x=300, y=300)

    def report(self) -> None:
        self.post("report")
        while self.get("pulse")["report"]["is_running"]:
            time.sleep(0.05)
        assert not self.bench.reporting.problem, self.bench.reporting.problem


def action_seconds(side: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        write_image(Path(scratch, "images", NAME), example("cast-iron/heat-1", side))
        page = Page(Path(scratch, "images"), Path(scratch, "out"))
        painted, line = str(page.bench.views.learner.run), [[20, 30], [90, 40]]
        actions = {
            "Opening a field": lambda: (page.post("open"), page.get("image/0/0/0")),
            "Choosing the threshold": lambda: page.act("method", changes={"model": "threshold"}),
            "Setting the scale": lambda: page.act("scale", length="9um", pixels=9, reach="all"),
            "A correction": lambda: page.act("correct", tool="brush", points=line),
            "Undoing it": lambda: page.act("undo"),
            "Making the report": page.report,
            "The first two strokes": lambda: (
                page.post("method", changes={"model": painted}),
                page.paint(("phase", line), ("matrix", [[20, 90], [90, 99]])),
            ),
            "A further stroke": lambda: page.paint(("matrix", [[20, 60], [90, 70]])),
        }
        seconds = {}
        for name, action in actions.items():
            began = time.perf_counter()
            action()
            seconds[name] = time.perf_counter() - began
        return seconds


def workbench(options: Options) -> None:
    sides = (128, 256) if options.small else (1000, 10_000)
    small, large = map(action_seconds, sides)
    few, many = (f"{side**2 / 1e6:.3g} megapixels" for side in sides)
    for name in small:
        row(f"{name}, {many}", duration(large[name]), f"{few}: {duration(small[name])}")

"""The page's requests. Those that change something are POSTs of JSON, and answer with the state."""

import io
from typing import Any

from flask import Blueprint, Response, abort, current_app, request, send_file

from mmmetallo.analysis.layout import METHOD, TABLES
from mmmetallo.errors import InputError
from mmmetallo.workbench import describing
from mmmetallo.workbench.bench import Bench
from mmmetallo.workbench.describing import Json
from mmmetallo.workbench.gesture import Gesture
from mmmetallo.workbench.history import Step
from mmmetallo.workbench.tiles import mask_tile

routes = Blueprint("workbench", __name__, static_folder="static")
_TILE = "<int(signed=True):level>/<int:column>/<int:row>"
# A results folder may come from anyone, so its report gets no way to this server or any other.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals allow-forms; default-src 'none'; img-src data:;"
    " style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'"
)


def _bench() -> Bench:
    return current_app.config["BENCH"]


@routes.get("/")
def page() -> Response:
    return routes.send_static_file("index.html")


@routes.get("/pulse")
def pulse() -> Json:
    return describing.pulse(_bench())


@routes.get("/state")
def state() -> Json:
    notes, _bench().notes = _bench().notes, []
    return describing.state(_bench()) | {"notes": notes}


@routes.get("/field")
def field() -> Json:
    return describing.field(_bench(), request.args["name"])


@routes.get("/result")
def result() -> Json:
    x, y = (request.args.get(axis, type=int) for axis in "xy")
    near = None if x is None or y is None else (x, y)
    return describing.result(_bench(), _bench().views.show(request.args["name"], near))


@routes.get("/figures")
def figures() -> Json:
    return describing.figures(_bench(), _bench().views.shown(request.args["version"]))


@routes.get("/thumbnail")
def thumbnail() -> Response:
    return _png(_bench().album.thumbnail(request.args["name"]))


@routes.get(f"/image/{_TILE}")
def image_tile(**place: int) -> Response:
    return _png(_bench().album.pyramid(request.args["name"]).tile(**place))


@routes.get(f"/overlay/{_TILE}")
def overlay_tile(**place: int) -> Response:
    return _png(_bench().views.shown(request.args["version"]).overlay.tile(**place))


@routes.get(f"/strokes/{_TILE}")
def strokes_tile(**place: int) -> Response:
    strokes = _bench().strokes
    return _png(mask_tile(strokes.mask(request.args["name"]), strokes.palette().colours(), **place))


@routes.get("/results/<name>")
def results_file(name: str) -> Response:
    file = _bench().out / name
    if name not in (*TABLES, METHOD) or file.is_symlink() or not file.is_file():
        abort(404)
    # From memory: on Windows, an open file would keep the next report from replacing it.
    content, is_page = io.BytesIO(file.read_bytes()), file.suffix == ".html"
    response = send_file(content, download_name=name, as_attachment=not is_page)
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@routes.post("/open")
def open_page() -> Json:
    _bench().look_again()
    return state() | {"constants": describing.constants(_bench())}


@routes.post("/method")
def choose() -> Json:
    _bench().choose(_sent("changes", dict))
    return state()


@routes.post("/scale")
def set_scale() -> Json:
    reach = _one_of("reach", "field", "specimen", "all")
    _bench().set_scale(_name(), _sent("length", str), _sent("pixels", int | float), reach)
    return state()


@routes.post("/paint")
def paint() -> Json:
    _bench().paint(_name(), _gesture(), _sent("class", str | None))
    return state()


@routes.post("/classes")
def change_classes() -> Json:
    change = _one_of("change", "added", "renamed", "without", "with_matrix")
    names = [_sent("class", str), *([_sent("to", str)] if change == "renamed" else [])]
    _bench().change_classes(lambda palette: getattr(palette, change)(*names))
    return state()


@routes.post("/correct")
def correct() -> Json:
    with _bench().reviewing("the correction", _name()) as reviewer:
        reviewer.correct(_name(), _sent("version", str), _sent("tool", str), _gesture())
    return state()


@routes.post("/accept")
def accept() -> Json:
    with _bench().reviewing("accepting the field", _name()) as reviewer:
        reviewer.accept(_name(), _sent("version", str))
    return state()


@routes.post("/exclude")
def exclude() -> Json:
    with _bench().reviewing("excluding the field", _name()) as reviewer:
        reviewer.exclude(_name(), _sent("reason", str))
    return state()


@routes.post("/include")
def include() -> Json:
    with _bench().reviewing("including the field", _name()) as reviewer:
        reviewer.include(_name())
    return state()


@routes.post("/give-back")
def give_back() -> Json:
    with _bench().reviewing("giving the field back", _name()) as reviewer:
        reviewer.give_back(_name())
    return state()


@routes.post("/leave-out")
def leave_out() -> Json:
    with _bench().reviewing("the change of area", _name()) as reviewer:
        reviewer.leave_out(_name(), _gesture())
    return state()


@routes.post("/undo")
def undo() -> Json:
    return _after(_bench().undo())


@routes.post("/redo")
def redo() -> Json:
    return _after(_bench().redo())


@routes.post("/report")
def start_report() -> Json:
    _bench().start_report()
    return state()


@routes.post("/stop")
def stop_report() -> Json:
    _bench().reporting.is_stopped = True
    return state()


def _after(step: Step | None) -> Json:
    return state() | {"go_to": step and step.field}


def _png(content: bytes) -> Response:
    return Response(content, mimetype="image/png")


def _sent(key: str, kind: Any) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(key), kind):
        raise InputError(f"The request lacks a usable `{key}`.")
    return body.get(key)


def _one_of(key: str, *allowed: str) -> str:
    if (text := _sent(key, str)) not in allowed:
        raise InputError(f"`{key}` is one of {', '.join(allowed)}.")
    return text


def _name() -> str:
    _bench().album.content(name := _sent("name", str))
    return name


def _gesture() -> Gesture:
    return Gesture.of(_sent("points", list), _sent("width", int | float), _sent("index", int))

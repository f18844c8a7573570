"""What the page is told, as JSON."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from mmmetallo.analysis.layout import TABLES
from mmmetallo.analysis.measurer import scale_facts
from mmmetallo.analysis.record import measure_field
from mmmetallo.analysis.report.figures import QUANTITIES, figure, headline_keys
from mmmetallo.analysis.reviews import Reviews
from mmmetallo.analysis.settings import Settings
from mmmetallo.analysis.summary import Findings
from mmmetallo.errors import InputError
from mmmetallo.imaging.listing import reason
from mmmetallo.ready import READY
from mmmetallo.tasks import TASKS, Masks
from mmmetallo.workbench.bench import Bench
from mmmetallo.workbench.editing import TOOLS
from mmmetallo.workbench.palette import index_colours
from mmmetallo.workbench.views import View

Json = dict[str, Any]


def constants(bench: Bench) -> Json:
    beside = bench.album.folder.parent
    runs = [
        file.parent for name in ("model.onnx", "quick.json") for file in beside.glob(f"*/{name}")
    ]
    return {
        "title": bench.album.folder.name,
        "out": str(bench.out),
        "ready": list(READY),
        "painted": str(bench.views.learner.run),
        "runs": sorted(map(str, [*runs, *beside.glob("*.onnx")])),
        "figures": {key: [each.label, each.unit] for key, each in QUANTITIES.items()},
    }


def state(bench: Bench) -> Json:
    revision, options = bench.revision, bench.choices.read()
    reviews, painted = Reviews(bench.out), bench.strokes.files()
    fields = []
    for name, field in bench.album.fields.items():
        review = reviews.of(name, bench.album.contents[name])
        fields.append(
            {
                "name": name,
                "specimen": field.specimen,
                "content": review.content,
                "state": review.state,
                "reason": review.reason,
                "has_labels": bool(review.labels),
                "is_vouched_for": review.is_vouched_for,
                "left_out": review.left_out,
                "strokes": bench.strokes.version(name) if name in painted else "",
            }
        )
    history = bench.history
    return {
        "revision": revision,
        "fields": fields,
        "failed": bench.album.failed,
        "options": options,
        "palette": _swatches(list(bench.strokes.palette().values)),
        "model": _model(bench, options),
        "undo": history.done[-1].label if history.done else "",
        "redo": history.undone[-1].label if history.undone else "",
    }


def pulse(bench: Bench) -> Json:
    report = asdict(bench.reporting)
    files = [name for name in TABLES if (bench.out / name).is_file()]
    return {"revision": bench.revision, "report": report | {"files": files}}


def field(bench: Bench, name: str) -> Json:
    height, width = bench.album.pyramid(name).image.shape[:2]
    facts: Json = {"name": name, "width": width, "height": height, "scale": None, "problem": ""}
    try:
        if scale := bench.album.with_settings(Settings.of(bench.choices.read()))[name].scale():
            facts["scale"] = asdict(scale)
    except InputError as error:
        facts["problem"] = reason(error, bench.album.fields[name].path)
    return facts


def result(bench: Bench, view: View) -> Json:
    picture, found = view.found.seen
    height, width = picture.image.shape[:2]
    return {
        "version": view.version,
        "box": view.box or (0, 0, width, height),
        "finest": view.overlay.finest,
        "is_preview": bool(view.box),
        "bar_rows": int(bench.views.picture(view.name).bar_rows if view.box else picture.bar_rows),
        "unfamiliar": found.unfamiliar or "",
        "hint": bench.views.hint(view),
    }


def figures(bench: Bench, view: View) -> Json:
    """The headline figures of the field's rows in fields.csv, class by class."""
    settings = Settings.of(bench.choices.read()).for_method(view.method)
    own, classes = bench.album.with_settings(settings)[view.name], view.method["classes"]
    record = measure_field(own, "", view.seen, classes, scale_facts(own), settings)
    specimens = {name: each.specimen for name, each in bench.album.fields.items()}
    findings = Findings(view.method, settings, {}, specimens)
    findings.add(record, view.review)
    share = TASKS[view.method["task"]].share

    def headline(row: Json) -> list[Json]:
        return [figure(row, key)._asdict() for key in headline_keys(row, share)]

    rows = findings.field_rows
    return {"classes": [{"name": row["class"], "figures": headline(row)} for row in rows]}


def _model(bench: Bench, options: Json) -> Json | None:
    if bench.views.is_painted(options):
        return _about(Masks.task, list(bench.strokes.palette().values), "", takes_polarity=False)
    with suppress(InputError):  # asking for a result names the cause
        card = bench.views.source(options).model.card
        takes_polarity = bool(card.particles) or options["model"] == "threshold"
        return _about(card.task, [card.background, *card.classes], card.description, takes_polarity)
    return None


def _about(task: str, names: list[str], description: str, takes_polarity: bool) -> Json:
    return {
        "classes": _swatches(names),
        "description": description,
        "tools": list(TOOLS[task]),
        "takes_polarity": takes_polarity,
    }


def _swatches(names: list[str]) -> list[Json]:
    colours = (f"#{bytes(colour).hex()}" for colour in index_colours(len(names)))
    return [{"name": name, "colour": colour} for name, colour in zip(names, colours, strict=True)]

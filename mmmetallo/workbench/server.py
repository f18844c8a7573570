"""The server: on this machine only, and only for whoever has its address."""

import logging
import mimetypes
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from flask import Flask, Response, abort, request
from waitress import create_server
from werkzeug.exceptions import HTTPException

from mmmetallo.analysis.layout import STATE
from mmmetallo.analysis.output import open_folder
from mmmetallo.errors import InputError
from mmmetallo.files import locked
from mmmetallo.imaging.listing import absolute
from mmmetallo.workbench.bench import Bench
from mmmetallo.workbench.messages import plain_message
from mmmetallo.workbench.routes import routes

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Workbench(NamedTuple):
    url: str
    out: Path
    run: Callable[[], None]  # until Ctrl+C


@contextmanager
def serving(folder: Path, out: Path | None = None, port: int = 0) -> Iterator[Workbench]:
    (folder,) = absolute([folder])
    out = (out or folder.parent / f"{folder.name}-results").resolve()
    bench, token = Bench(folder, out), secrets.token_urlsafe(24)
    bench.choices.read()  # a damaged method file is better named here than on the page
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # tiles queue as a rule
    try:
        server = create_server(
            create_app(bench, token),
            host=HOST,
            port=port,
            threads=8,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port} ({error}). Leave out --port.") from error
    with open_folder(out, [folder]):
        (own := out / STATE / "workbench").mkdir(exist_ok=True)
    with locked(own, f"{out}: a workbench is open on it already. Use that one, or stop it."):
        bench.look_again()
        try:
            yield Workbench(f"http://{HOST}:{server.effective_port}/{token}/", out, server.run)
        finally:
            bench.reviewer.drop_drafts()


def create_app(bench: Bench, token: str) -> Flask:
    """The token begins every path. A cookie would also go to this machine's other servers."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app = Flask(__name__, static_folder=None)
    app.config.update(BENCH=bench, TRUSTED_HOSTS=[HOST, "localhost"])
    app.register_blueprint(routes, url_prefix=f"/{token}")

    @app.before_request
    def refuse_strangers() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `mmmetallo open` printed.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Only the workbench's own page may ask this.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(Exception)
    def answer_plainly(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        status = 400 if isinstance(error, InputError) else 500
        return Response(plain_message(error), status, mimetype="text/plain")

    return app

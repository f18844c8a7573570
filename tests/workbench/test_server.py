"""Who is answered, and with what."""

import http.client
import socket
from threading import Thread
from urllib.parse import urlsplit

import pytest

from mmmetallo.cli import main
from mmmetallo.errors import InputError
from mmmetallo.workbench import serving
from mmmetallo.workbench.server import MAX_REQUEST_BYTES


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/token/state", {}, 200),
        ("/token/state", {"Origin": "http://localhost"}, 200),
        ("/", {}, 403),
        ("/state", {}, 403),
        ("/tokeN/state", {}, 403),
        ("/static/main.js", {}, 403),
        ("/token/state", {"Host": "example.test"}, 400),
        ("/token/state", {"Origin": "http://example.test"}, 403),
        ("/token/state", {"Origin": "http://localhost:1"}, 403),
        ("/token/state", {"Origin": "null"}, 403),
        ("/token/static/../server.py", {}, 404),
        ("/token/results/..%2Fnotes.txt", {}, 404),
        ("/token/results/fields.csv", {}, 404),
        ("/token/thumbnail?name=../steel/a.png", {}, 400),
        ("/token/image/0/5/0?name=a.png", {}, 400),
        ("/token/image/99/0/0?name=a.png", {}, 400),
    ],
)
def test_only_its_own_page_is_answered_and_only_from_its_folders(
    connect, folder, out, path, headers, status
):
    client = connect(folder, out)
    (folder.parent / "notes.txt").write_text("private")
    (out / "fields.csv").symlink_to(folder.parent / "notes.txt")
    assert client.http.get(path, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("paint", {"name": "a.png", "points": [[1, "x"]], "class": "phase"}, "cannot be read"),
        ("paint", {"name": "a.png", "points": [[-90, -90]], "class": "phase"}, "outside"),
        ("paint", {"name": "a.png", "points": [[9, 9]], "class": "slag"}, "no class 'slag'"),
        ("paint", {"name": "c.png", "points": [[9, 9]], "class": "phase"}, "no field"),
        ("scale", {"name": "a.png", "length": "5", "pixels": 50, "reach": "all"}, "unit"),
        ("scale", {"name": "a.png", "length": "5um", "pixels": 2, "reach": "all"}, "too short"),
        ("classes", {"change": "renamed", "class": "phase", "to": "Matrix"}, "taken"),
        ("exclude", {"name": "a.png", "reason": " "}, "reason"),
        ("method", {"changes": {"model": "nowhere"}}, "no model at"),
        ("method", {"changes": {"data_bar": "many"}}, "data_bar"),
        ("method", {"changes": {"model": "threshold", "threshold": "300"}}, "0 to 255"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(connect, folder, out, path, body, words):
    client = connect(folder, out)
    response, state = client.send(path, **body), client.get("state")
    assert response.status_code == 400
    assert words in response.text
    assert (state["undo"], state["options"]) == ("", {})


def test_it_listens_on_loopback_limits_a_request_and_keeps_a_second_server_out(folder):
    with serving(folder) as workbench:
        Thread(target=workbench.run, daemon=True).start()
        url = urlsplit(workbench.url)
        assert url.hostname == "127.0.0.1"
        connection = http.client.HTTPConnection(url.netloc)
        connection.request(
            "POST", f"{url.path}paint", headers={"Content-Length": MAX_REQUEST_BYTES + 1}
        )
        assert connection.getresponse().status == 413
        with pytest.raises(InputError, match="open on it already"), serving(folder):
            pass


def test_the_command_names_what_is_wrong(folder, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, words in [
            ([tmp_path / "absent"], "no such folder"),
            ([tmp_path / "empty"], "no images"),
            ([folder, "--port", taken.getsockname()[1]], "Leave out --port"),
        ]:
            assert main(["open", *map(str, arguments), "--no-browser"]) == 1
            assert words in capsys.readouterr().err
    assert not list(tmp_path.glob("*-results"))

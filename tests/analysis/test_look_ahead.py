import threading
from contextlib import closing

import pytest

from mmmetallo.analysis import look_ahead
from mmmetallo.errors import InputError
from mmmetallo.imaging import Field


@pytest.fixture
def fields(tmp_path, micrograph):
    for name in "abc":
        micrograph(tmp_path / f"{name}.png")
    return [Field(tmp_path / f"{name}.png", name) for name in "abc"]


def test_the_next_field_is_begun_unasked_and_none_is_done_twice(fields):
    done, has_b = [], threading.Event()

    def observe(field):
        done.append(field.name)
        if field.name == "b":
            has_b.set()
        return field.name

    with closing(look_ahead.LookAhead(observe, fields)) as ahead:
        assert ahead(fields[0]) == "a"
        assert has_b.wait(10)
        assert [ahead(field) for field in fields[1:]] == ["b", "c"]
    assert done == ["a", "b", "c"]


def test_an_error_comes_with_its_own_field(fields):
    def observe(field):
        if field.name == "b":
            raise InputError("b is damaged")
        return field.name

    with closing(look_ahead.LookAhead(observe, fields)) as ahead:
        assert ahead(fields[0]) == "a"
        with pytest.raises(InputError, match="b is damaged"):
            ahead(fields[1])
        assert ahead(fields[2]) == "c"


def test_large_fields_wait_their_turn(fields, monkeypatch):
    monkeypatch.setattr(look_ahead, "MOST_PIXELS", 100)
    with closing(look_ahead.LookAhead(lambda field: threading.get_ident(), fields)) as ahead:
        assert set(map(ahead, fields)) == {threading.get_ident()}

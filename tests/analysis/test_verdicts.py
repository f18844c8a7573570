import pytest

from mmmetallo.analysis.verdicts import judge, read_limits

RESULT = {"class": "pore", "fields": 5, "unfamiliar_fields": 0}
SHARE = {"area_fraction": 0.121, "area_fraction_ci95": 0.012571}


def check(figures, key, ends, rule="interval", fields=(), failed=0):
    limits = read_limits({"pore": {key: ends}})
    rows = [{"class": "pore", "in_means": True, key: value} for value in fields]
    return judge(limits, rule, [RESULT | figures], rows, failed)["checks"][0]


@pytest.mark.parametrize(
    ("ends", "by_interval", "by_value"),
    [
        ({"max": "14 %"}, "pass", "pass"),
        ({"max": "13%"}, "undecided", "pass"),
        ({"max": "12.1 %"}, "undecided", "pass"),
        ({"max": "11 %"}, "undecided", "fail"),
        ({"max": "10 %"}, "fail", "fail"),
        ({"min": "10 %", "max": "14 %"}, "pass", "pass"),
        ({"min": "13.4 %"}, "fail", "fail"),
    ],
)
def test_the_whole_interval_must_lie_on_one_side(ends, by_interval, by_value):
    assert check(SHARE, "area_fraction", ends)["verdict"] == by_interval
    assert check(SHARE, "area_fraction", ends, "value")["verdict"] == by_value


@pytest.mark.parametrize(
    ("changes", "failed", "reason"),
    [
        ({"unfamiliar_fields": 1}, 0, "provisional"),
        ({"unfamiliar_fields": 6}, 0, "unfamiliar to the model"),
        ({"not_a_layer": "it is too curved"}, 0, "provisional"),
        ({}, 1, "files failed"),
        ({"area_fraction_ci95": None}, 0, "too few fields"),
        ({"area_fraction": None}, 0, "not measured"),
    ],
)
def test_doubtful_figures_decide_nothing(changes, failed, reason):
    judged = check(SHARE | changes, "area_fraction", {"max": "90 %"}, failed=failed)
    assert judged["verdict"] == "undecided"
    assert reason in judged["reason"]


def test_a_figure_without_an_interval_gets_that_of_its_fields():
    fields = [12.1, 10.8, 13.4, 11.5, 12.7]
    judged = check({"d50_um": 12}, "d50_um", {"max": "0.013 mm"}, fields=fields)
    assert (judged["high"], judged["verdict"]) == (pytest.approx(13.2571, abs=1e-4), "undecided")


def test_one_failed_limit_fails_the_specimen():
    limits = read_limits({"pore": {"area_fraction": {"max": "12 %"}, "count": {"max": 3}}})
    judged = judge(limits, "interval", [RESULT | SHARE | {"count": 4}], [], 0)
    assert [each["verdict"] for each in judged["checks"]] == ["undecided", "fail"]
    assert judged["verdict"] == "fail"

"""What commands, rows and settings become. These need no server."""

import collections
import dataclasses
import datetime
import itertools
import json
from pathlib import Path

import numpy
import pandas
import pytest

import batchyard
from batchyard._requests import map_request, restart_request, run_request, submit_request
from batchyard._results import result_rows
from batchyard._rows import read_rows
from batchyard._settings import DEFAULTS, JOBS


def sweep(command, rows, **settings):
    return map_request(command, read_rows(rows), settings)


@pytest.mark.parametrize(
    ("command", "sent"),
    [
        (["echo", "$(HOME)", "$$", "$HOME"], ["echo", "$$(HOME)", "$$$$", "$$HOME"]),
        (["sim", 0.1, numpy.int64(3), True, Path("a/b")], ["sim", "0.1", "3", "true", "a/b"]),
        ("python3 'my sim.py' --fast", ["python3", "my sim.py", "--fast"]),
        ("sh -c 'echo $A > b'", ["sh", "-c", "echo $$A > b"]),
    ],
)
def test_run_keeps_arguments_literal_and_drops_the_components(command, sent):
    assert run_request(command, {}) == {"command": sent, "args": []}


def test_run_with_no_command_keeps_the_components():
    assert run_request(None, {}) == {}


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ([], {}, "command is empty"),
        ("", {}, "command is empty"),
        (["a", None], {}, "argument 1"),
        ("sim > out", {}, "no shell"),
        ("echo $HOME", {}, "no shell"),
        ("echo 'a", {}, "cannot be split"),
        ("echo ${row.a}", {}, "use Client.map"),
        ("a", {"max_paralel": 2}, "did you mean 'max_parallel'"),
        ("a", {"timeLimitSecs": 2}, "did you mean 'time_limit_seconds'"),
        ("a", {"env": {}}, "did you mean 'variables'"),
        ("a", {"restart_policy": {"max_restart": 1}}, "'restart_policy.max_restart'; did you mean 'max_restarts'"),
        ("a", {"backoff_limit": 1, "backoffLimit": 2}, "given twice"),
        ("a", {"variables": ["A=1"]}, "variables must be a dict"),
        ("a", {"variables": {"A": object()}}, "variables: a value of the type object"),
        ("a", {"upstream": True}, "give after"),
        ("a", {"files": 3}, "files takes paths"),
        ("a", {"payload": "a", "payload_base64": "YQ=="}, "not both"),
    ],
)
def test_a_bad_command_or_setting_is_named(command, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run_request(command, settings)


def test_a_restart_refuses_what_is_fixed_at_submit():
    with pytest.raises(TypeError, match="reuse_pods is a setting, but cannot be given here"):
        restart_request({"reuse_pods": True})


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({"id": 7}, {"jobId": "7"}),
        ({"payload": {"n": numpy.float32(0.1)}}, {"payload": '{"n":0.1}'}),
        ({"payload": "${row.a}"}, {"payload": "${row.a}"}),
        ({"payload": b"\xff"}, {"payloadBase64": "/w=="}),
        ({"variables": {"my_name": 1}, "image": None}, {"variables": {"my_name": "1"}}),
        ({"backoff_limit": 0, "outputs": False}, {"backoffLimit": 0, "outputs": False}),
        (
            {"cpu": 0.5, "memory": "1Gi", "gpu": 2},
            {
                "resources": {"requests": {"cpu": "0.5", "memory": "1Gi"}, "limits": {"memory": "1Gi"}},
                "node": {"gpuCount": "2"},
            },
        ),
        (
            {"id": "plot", "after": "grid", "upstream": True, "dependency_rule": "Ended"},
            {
                "batchId": "plot",
                "after": "grid",
                "dependencyRule": "Ended",
                JOBS: [{"upstream": True, "jobId": "plot"}],
            },
        ),
        ({"id": "many", "count": 3}, {"batchId": "many", "count": 3, JOBS: [{}]}),
    ],
)
def test_settings_are_spelt_as_in_the_api(settings, sent):
    assert run_request(None, settings) == sent


def test_map_puts_what_jobs_share_into_the_defaults():
    request = sweep(
        ["sim"],
        [{"site": "north"}],
        id="grid",
        job_id="${row.site}",
        variables={"SITE": "${row.site}", "MODE": "full"},
        labels={"site": "${row.site}", "team": "geo"},
        files=["sim.py", {"input.csv": "data/${row.site}.csv"}],
        outputs=True,
        max_parallel=2,
    )
    assert request == {
        "batchId": "grid",
        "maxParallel": 2,
        "labels": {"team": "geo"},
        DEFAULTS: {
            "command": ["sim"],
            "args": [],
            "variables": {"MODE": "full"},
            "files": [{"local": "sim.py"}],
            "outputs": True,
        },
        JOBS: [
            {
                "jobId": "north",
                "variables": {"SITE": "north"},
                "labels": {"site": "north"},
                "files": [{"path": "input.csv", "local": "data/north.csv"}],
                "payload": '{"site":"north"}',
            }
        ],
    }


@pytest.mark.parametrize(
    ("template", "row", "argument", "variable"),
    [
        ("${row.a}", {"a": "007"}, "007", "007"),
        ("${row. A }", {"a": 1.5}, "1.5", "1.5"),
        ("${row.a}", {"a": None}, "", ""),
        ("${row.a}", {"a": [1, True]}, "[1,true]", "[1,true]"),
        ("$$ ${row.a}", {"a": "$(HOME)"}, "$$$$ $$(HOME)", "$$ $(HOME)"),
        ("${row.a}", {"a": "${row.b}", "b": "no"}, "$${row.b}", "${row.b}"),
        ("${row.US$}", {"US$": r"\1"}, r"\1", r"\1"),
    ],
)
def test_cells_are_filled_in_once_and_stay_literal(template, row, argument, variable):
    [job] = sweep(["echo", template], [row], variables={"V": template})[JOBS]
    assert job["command"] == ["echo", argument]
    assert job["variables"] == {"V": variable}


@dataclasses.dataclass
class Point:
    x: int


@pytest.mark.parametrize(
    ("rows", "payloads"),
    [
        (range(2), [{"value": 0}, {"value": 1}]),
        ((Path(name) for name in "a"), [{"value": "a"}]),
        (zip("a", [2], strict=True), [{"1": "a", "2": 2}]),
        ([Point(1), collections.namedtuple("Row", "x")(2)], [{"x": 1}, {"x": 2}]),
        (numpy.array([0.5, numpy.inf]), [{"value": 0.5}, {"value": "Infinity"}]),
        (pandas.Series([3]), [{"value": 3}]),
        ([{"day": datetime.date(2026, 5, 1), "on": numpy.True_}], [{"day": "2026-05-01", "on": True}]),
        (
            pandas.DataFrame({"n": [1, 2], "x": [0.5, None], "t": pandas.to_datetime(["2026-05-01", None])}),
            [{"n": 1, "x": 0.5, "t": "2026-05-01T00:00:00"}, {"n": 2, "x": None, "t": None}],
        ),
        (batchyard.matrix(a=[1, 2], b=range(1)), [{"a": 1, "b": 0}, {"a": 2, "b": 0}]),
    ],
)
def test_each_row_becomes_a_payload(rows, payloads):
    assert [json.loads(job["payload"]) for job in sweep("sim", rows)[JOBS]] == payloads


@pytest.mark.parametrize(
    ("command", "rows", "settings", "message"),
    [
        ("a", [], {}, "no rows"),
        ("a", "rows.csv", {}, "read it first"),
        ("a", {"rate": [1, 2]}, {}, "batchyard.matrix"),
        ("a", itertools.count(), {}, "over 100000 rows"),
        ("a", [1, {"f": print}], {}, "row 1: a value of the type"),
        ("a", pandas.DataFrame([[1, 2]], columns=["a", "a"]), {}, "two columns"),
        ("a ${row.rat}", [{"rate": 1}], {}, "did you mean 'rate'"),
        ("a ${row.rate}", [{"rate": 1}, {}], {}, "row 1 has no 'rate'"),
        ("a ${row.my rate}", [{"my rate": 1}], {}, "put quotes around"),
        ("a", [1], {"upstream": True}, "give after"),
        ("a", [1], {"payload": "x"}, "the row is the payload"),
        ("a", [1], {"id": "${row.value}"}, "a row can fill in only"),
    ],
)
def test_bad_rows_are_named(command, rows, settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sweep(command, rows, **settings)


def test_until_runs_each_row_once_and_a_small_count_is_warned_of():
    assert sweep("a", range(3), until="succeeded > 1")["count"] == 3
    with pytest.warns(batchyard.BatchyardWarning, match="first 2 of the 3 rows"):
        sweep("a", range(3), count=2)


def test_submit_lays_settings_over_the_request_and_leaves_it_unchanged():
    given = {JOBS: [{"command": ["echo", "$(A)"]}], DEFAULTS: {"variables": {"A": "1"}, "files": ["a"]}}
    before = json.dumps(given)

    request = submit_request(given, {"variables": {"B": 2}, "files": "b", "id": "both"})

    assert request == {
        "batchId": "both",
        DEFAULTS: {"variables": {"A": "1", "B": "2"}, "files": [{"local": "a"}, {"local": "b"}]},
        JOBS: [{"command": ["echo", "$(A)"]}],
    }
    assert json.dumps(given) == before


def test_results_have_the_same_keys_and_the_rows_columns_keep_their_names():
    first, second, third = result_rows(
        [
            {"name": "a", "phase": "Succeeded", "payload": '{"phase":"solid","n":1}', "metrics": {"loss": 2}},
            {"name": "b", "phase": "Failed", "payload": "1.10", "exitCode": 3},
            {"name": "c", "phase": "Waiting", "payloadBase64": "/w=="},
        ]
    )
    assert list(first) == list(second) == list(third)
    assert (first["phase"], first["job.phase"], first["n"], first["metrics.loss"]) == ("solid", "Succeeded", 1, 2.0)
    assert (second["payload"], second["exitCode"], second["metrics.loss"]) == ("1.10", 3, None)
    assert third["payload"] == b"\xff"

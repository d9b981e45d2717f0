"""Who used how much."""

import datetime
import json

import pandas
import pytest
from proxy import answer
from support import PATIENCE

import batchyard
from batchyard._usage import day_text, usage_rows


def test_usage_gives_rows_for_pandas(client):
    client.run("true", cpu="100m", labels={"team": "geo"}).wait(PATIENCE, check=True)

    by_team = pandas.DataFrame(client.usage(since=datetime.timedelta(days=2), by="label:team", daily=True))
    assert list(by_team.columns[:3]) == ["day", "key", "jobs"]
    assert by_team.groupby("key")["jobs"].sum()["geo"] == 1
    assert [row["key"] for row in client.usage()] == ["ci"]
    assert client.usage(since=datetime.date(2020, 1, 1), until="2020-01-31") == []
    with pytest.raises(batchyard.Invalid, match="usageLabels"):
        client.usage(by="label:site")


def test_every_row_of_usage_has_every_resource():
    usage = [
        {"key": "geo", "owner": "token geo", "jobs": 2, "resourceSeconds": {"cpu": 8}},
        {"key": "vision", "jobs": 1, "resourceSeconds": {"nvidia.com/gpu": 4}},
    ]
    assert usage_rows(usage) == [
        {"key": "geo", "owner": "token geo", "jobs": 2, "cpu_seconds": 8, "nvidia.com/gpu_seconds": 0},
        {"key": "vision", "owner": None, "jobs": 1, "cpu_seconds": 0, "nvidia.com/gpu_seconds": 4},
    ]


def test_a_time_means_its_day_in_utc():
    assert day_text("since", pandas.Timestamp("2026-05-01 01:00+02:00")) == "2026-04-30"
    assert day_text("since", pandas.Timestamp("2026-05-01 01:00")) == "2026-05-01"
    with pytest.raises(TypeError, match="since takes a date"):
        day_text("since", 7)


def test_an_older_server_has_no_usage(proxy, proxied):
    status = {"status": "Failure", "code": 404, "reason": "NotFound", "message": 'no route is at "/api/v1/usage"'}
    proxy.fail("GET /usage", answer(404, json.dumps(status).encode()))
    with pytest.raises(batchyard.Unsupported, match="too old"):
        proxied.usage()

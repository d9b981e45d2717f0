"""Start times, open batches and schedules."""

import json
from datetime import date, datetime, timedelta, timezone

import pandas
import pytest
from proxy import answer, drop_reply
from support import PATIENCE, VIEWER_TOKEN, write

import batchyard
from batchyard._requests import add_request, map_request, run_request
from batchyard._settings import DEFAULTS, JOBS

LEAP_DAY = "0 3 29 2 *"


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (datetime(2031, 3, 1, 22, tzinfo=timezone(timedelta(hours=1))), "2031-03-01T21:00:00+00:00"),
        (pandas.Timestamp("2031-03-01 22:00+01:00"), "2031-03-01T21:00:00+00:00"),
        ("2031-03-01T22:00:00+01:00", "2031-03-01T22:00:00+01:00"),
    ],
)
def test_a_start_time_is_sent_with_its_zone(given, sent):
    assert run_request(None, {"start_at": given}) == {"startAt": sent}


def test_a_start_time_that_could_mean_several_moments_is_refused():
    with pytest.raises(ValueError, match="start_at has no time zone"):
        run_request(None, {"start_at": datetime(2031, 3, 1, 22)})
    for unclear in (date(2031, 3, 1), 60):
        with pytest.raises(TypeError, match="start_at takes a datetime"):
            run_request(None, {"start_at": unclear})


def test_a_row_can_give_its_job_a_start_time():
    request = map_request(None, [{"at": "2031-03-01T22:00:00Z"}], {"start_at": "${row.at}"})
    assert "startAt" not in request
    assert request[JOBS][0]["startAt"] == "2031-03-01T22:00:00Z"


def test_a_job_waits_for_its_start_time(client):
    job = client.run("true", start_at=timedelta(hours=2))

    delay = pandas.Timestamp(job.status["startAt"]) - datetime.now(timezone.utc)
    assert timedelta(hours=1.9) < delay < timedelta(hours=2.1)
    with pytest.raises(batchyard.WaitTimeout, match="Waiting: Scheduled"):
        job.wait(0)
    with pytest.raises(batchyard.Invalid, match="startAt"):
        client.run("true", start_at="2031-03-01 22:00")


def test_an_open_run_makes_its_command_the_batchs_default():
    request = run_request("true", {"open": True, "id": "feed", "payload": "first"})
    assert request == {
        "open": True,
        "batchId": "feed",
        DEFAULTS: {"command": ["true"], "args": []},
        JOBS: [{"payload": "first"}],
    }


def test_an_addition_puts_on_each_job_what_its_defaults_cannot_hold():
    request = add_request("true", [{"n": 1}], {"labels": {"team": "geo", "n": "${row.n}"}, "outputs": True})
    assert request == {
        DEFAULTS: {"command": ["true"], "args": [], "outputs": True},
        JOBS: [{"labels": {"team": "geo", "n": "1"}, "payload": '{"n":1}'}],
    }
    for setting in ("max_parallel", "priority"):
        with pytest.raises(TypeError, match=f"{setting} is a setting of the whole batch"):
            add_request(None, None, {setting: 2})


def test_an_open_batch_takes_each_addition_once_until_it_is_closed(proxy, proxied):
    batch = proxied.submit([], open=True, reuse_pods=True)
    assert batch.add("true", []) == []
    proxy.fail("POST /batches/.*/jobs", drop_reply)
    rows = [{"site": site, "file": write(site, f"of the {site}")} for site in ("north", "south")]

    added = batch.add("cat input", rows, files={"input": "${row.file}"}, job_id="${row.site}")
    [last] = batch.add("echo last", id="last", depends_on=["north", "south"])

    assert repr(batch).count("(open)") == 1
    assert batch.close().wait(PATIENCE, check=True).status["counts"]["total"] == 3
    assert [job.logs() for job in (*added, last)] == ["of the north", "of the south", "last\n"]
    with pytest.raises(batchyard.Conflict, match=r"open|closed"):
        batch.add("true")


def test_a_wait_says_that_an_open_batch_must_be_closed(client, proxy, proxied):
    batch = proxied.submit([], open=True)
    with pytest.raises(batchyard.WaitTimeout, match=r"no jobs\. It is open, and ends after close\(\)"):
        batch.wait(0)

    def close_from_elsewhere(forward):
        reply = forward()
        client.batch(batch.name).close()
        return reply

    proxy.fail("GET /batches/", lambda forward: forward(), close_from_elsewhere)
    with pytest.warns(batchyard.BatchyardWarning, match="is open") as warnings:
        assert batch.wait().ended
    assert len(warnings) == 1


def test_a_schedule_keeps_its_files_and_is_run_suspended_and_deleted(server, proxy, proxied):
    script = write("greet.sh", 'echo "hello $1"')
    schedule = proxied.set_schedule(
        "greet", "sh greet.sh ${row.value}", ["north"], files=script, cron=LEAP_DAY, concurrency="Forbid"
    )
    script.unlink()
    assert (schedule.next_run.month, schedule.next_run.day, schedule.next_run.hour) == (2, 29, 3)

    proxy.fail("POST /schedules/greet/run", drop_reply)
    batch = schedule.run().wait(PATIENCE, check=True)
    assert batch.jobs()[0].logs() == "hello north\n"
    assert [run.name for run in proxied.schedule("greet").runs()] == [batch.name]

    assert schedule.suspend().next_run is None
    assert not schedule.resume().suspended
    viewer = batchyard.Client(server, VIEWER_TOKEN)
    assert viewer.schedules(mine=True) == []
    [seen] = [found for found in viewer.schedules(submitted_by="ci") if found.name == "greet"]
    assert seen.refresh().next_run == schedule.next_run

    proxy.fail("DELETE", drop_reply)
    schedule.delete()
    with pytest.raises(batchyard.NotFound, match="greet"):
        proxied.schedule("greet")


def test_a_schedule_is_replaced_and_checked(client):
    client.set_schedule("held", request=[{}, {}], cron=LEAP_DAY)
    schedule = client.set_schedule("held", "true", cron=LEAP_DAY, time_zone="Europe/Oslo", suspended=True)
    assert repr(schedule) == f"<Schedule held '{LEAP_DAY}' Europe/Oslo, Suspended>"
    assert isinstance(schedule.run(), batchyard.Job)
    with pytest.raises(batchyard.Invalid, match="cron"):
        client.set_schedule("held", "true", cron="at night")
    with pytest.raises(ValueError, match="name is text"):
        client.schedule("..")


def test_an_older_server_is_sent_nothing_that_it_would_run_at_once(proxy, proxied):
    no_route = answer(404, json.dumps({"status": "Failure", "message": 'no route is at "/api/v1/schedules"'}).encode())
    batch = proxied.map("true", [1], suspend=True)
    later = timedelta(hours=1)
    for use in (
        lambda: proxied.run("true", start_at=later),
        lambda: proxied.map("true", [1], start_at=later),
        lambda: proxied.submit([{}, {"start_at": later}]),
        lambda: proxied.run("true", open=True),
        lambda: batch.add("true"),
        lambda: proxied.set_schedule("old", "true", files=write("big"), cron=LEAP_DAY),
        lambda: proxied.schedule("old"),
        proxied.schedules,
    ):
        proxy.fail("GET /schedules", no_route)
        with pytest.raises(batchyard.Unsupported, match="too old"):
            use()
    assert len(proxy.seen("POST|PUT")) == 1

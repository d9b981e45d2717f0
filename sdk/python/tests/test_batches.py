"""Submitting, finding, waiting for, stopping and restarting."""

import signal
import sys
import types

import pytest
from proxy import answer
from support import PATIENCE, TOKEN

import batchyard


class Terminal:
    """Stands in for standard error."""

    def __init__(self):
        self.text = ""

    def write(self, text):
        self.text += text

    def flush(self):
        pass

    def isatty(self):
        return True


def test_a_sweep_runs_fails_in_part_and_restarts_only_the_failed(client, capsys):
    script = 'printf "%s|" "$1" "$2"; [ "$1" != bad ] || [ -n "$FIXED" ] || exit 3'
    rows = [{"word": "$(HOME) $$"}, {"word": "bad"}]
    batch = client.map(
        ["sh", "-c", script, "sh", "${row.word}", "$(HOME)"], rows, job_id="${row.word}", reuse_pods=True
    )

    with pytest.raises(batchyard.NotSucceeded, match=r"1 succeeded, 1 failed\. Job bad: NonZeroExitCode"):
        batch.wait(PATIENCE, check=True)
    assert repr(batch) == f"<Batch {batch.name} Failed: 1 succeeded, 1 failed>"
    assert [(row["word"], row["exitCode"]) for row in batch.results()] == [("$(HOME) $$", 0), ("bad", 3)]
    good, bad = batch.jobs()
    assert good.logs() == "$(HOME) $$|$(HOME)|"
    assert bad.results() == batch.results()[1:]
    assert [job.name for job in batch.jobs("Failed")] == [batch.job("bad").name]
    assert repr(bad) == f"<Job {bad.name} id='bad' Failed (NonZeroExitCode)>"
    assert good.restart(failed=True).status["attempt"] == 1

    assert batch.restart(failed=True, variables={"FIXED": 1}).wait(PATIENCE).succeeded
    assert [job.status["attempt"] for job in batch.jobs()] == [1, 2]
    assert batch.stop().succeeded, "stopping what has ended does nothing"
    assert capsys.readouterr() == ("", ""), "a pipe gets no progress"


def test_an_id_means_the_newest_and_a_name_means_its_own(client):
    older = client.map("true", [1], id="batch-twice", suspend=True)
    newer = client.submit([{"job_id": "member"}], id="batch-twice", suspend=True)
    assert client.batch("batch-twice").name == client.batch("@mine").name == newer.name
    assert client.batch(older.name).name == older.name

    job = client.run("true", id="a/b ?&", suspend=True)
    assert client.job("a/b ?&").name == client.job(job.name).name == client.job("@mine").name == job.name
    with pytest.raises(batchyard.NotFound, match="single job"):
        client.batch("@mine")
    with pytest.raises(batchyard.NotFound, match="no batch has"):
        client.batch("batch-twic")
    with pytest.raises(ValueError, match="not blank"):
        client.job("")


def test_after_takes_batches_jobs_names_and_ids(proxy, proxied):
    batches = [proxied.map("true", [1, 2], id=f"before-{i}", suspend=True) for i in range(3)]
    jobs = [proxied.run("true", id=f"single-{i}", suspend=True) for i in range(2)]

    last = proxied.run("true", after=[batches[0], batches[1].name, "before-2", jobs[0], "single-1"])

    names = [batch.name for batch in batches] + [job.name.rpartition("-")[0] for job in jobs]
    assert proxy.seen("POST /batches")[-1].json()["after"] == names
    assert last.status["reason"] == "WaitingForDependency"
    with pytest.raises(ValueError, match="one job of several"):
        proxied.run("true", after=batches[0].jobs()[0])
    with pytest.raises(batchyard.NotFound, match="after: no batch or job"):
        proxied.run("true", after="never")


def test_count_gives_a_batch_whose_jobs_are_read_page_by_page(client):
    batch = client.run("true", count=1001, suspend=True)
    assert [job.status["index"] for job in batch.jobs()] == list(range(1001))


def test_a_wait_that_times_out_says_why_and_a_stop_ends_it(client):
    batch = client.map("true", [1], suspend=True)
    with pytest.raises(TimeoutError, match=r"1 waiting\. Suspended"):
        batch.wait(0)
    assert batch.stop().wait(PATIENCE).status["outcome"] == "Stopped"


def test_a_wait_rides_out_an_outage_but_not_beyond_its_timeout(proxy, proxied, pauses):
    batch = proxied.map("true", [1], suspend=True).stop()
    proxy.fail("GET", *[answer(503, Retry_After="20")] * 3)
    with pytest.raises(batchyard.WaitTimeout):
        batch.wait(10)
    assert pauses == []
    assert batch.wait().ended


def test_ctrl_c_in_a_wait_leaves_the_batch_alone(proxy, proxied):
    # A process that a script starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    batch = proxied.map("true", [1], suspend=True)
    proxy.fail("GET /batches/", lambda forward: signal.raise_signal(signal.SIGINT))

    with pytest.raises(KeyboardInterrupt):
        batch.wait(PATIENCE)

    assert not batch.refresh().ended
    assert len(proxy.seen("POST")) == 1


def test_a_terminal_is_told_why_jobs_wait_and_gets_no_escape_sequence(client, server, monkeypatch):
    batch = client.map("true", [1], id="\x1b[2J\u202e", suspend=True)
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("COLUMNS", "70")

    with pytest.raises(batchyard.WaitTimeout):
        batchyard.Client(server, TOKEN, progress=False).batch(batch.name).wait(0)
    assert terminal.text == ""
    with pytest.raises(batchyard.WaitTimeout) as caught:
        batch.wait(0)

    drawn = terminal.text.split("\r")[1]
    assert drawn.startswith(r"[----------] \x1b[2J\u202e: 1 waiting. Suspended")
    assert len(drawn) == 69
    assert terminal.text.endswith("\n")
    assert "\x1b" not in terminal.text + repr(batch) + str(caught.value)


def test_a_notebook_gets_one_output_of_plain_text(client, monkeypatch):
    shown = []

    def display(content, raw, display_id):
        shown.append(("new", content))
        batch.stop()
        return types.SimpleNamespace(update=lambda content, raw: shown.append(("update", content)))

    shell = types.SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    batch = client.map("true", [1], id="<b>", suspend=True)

    batch.wait(PATIENCE)

    assert [kind for kind, _ in shown] == ["new"] + ["update"] * (len(shown) - 1)
    assert all(list(content) == ["text/plain"] for _, content in shown)
    assert shown[-1][1]["text/plain"].startswith("[##########] <b> Stopped: 1 stopped")

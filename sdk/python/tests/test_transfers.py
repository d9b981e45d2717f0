"""Files on their way to jobs and back."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from proxy import answer, change_reply, cut_reply, drop_reply, drop_request
from support import PATIENCE, TOKEN, tree, write

import batchyard

MIB = 1 << 20
DATA = random.Random(1).randbytes(3 * MIB)
ODD_NAME = "sub/å #?&%+.txt"
OUTPUTS = {"big.bin": DATA, "empty": b"", ODD_NAME: b"odd\n"}
GET_BIG = r"GET .*/file\?.*big"


@pytest.fixture(scope="module")
def finished(client, tmp_path_factory):
    """Gives the name of a job that has copied its inputs to its outputs."""
    folder = tmp_path_factory.mktemp("inputs")
    for path, content in OUTPUTS.items():
        write(folder / "in" / path, content)
    write(folder / "copy.sh", '#!/bin/sh\ncp -R in/. "$BATCHYARD_OUTPUT_DIR"').chmod(0o755)
    job = client.run("./copy.sh", files=[folder / "in", folder / "copy.sh"], outputs=True)
    return job.wait(PATIENCE, check=True).name


def test_files_come_back_byte_for_byte_and_are_not_fetched_twice(finished, proxy, proxied):
    job = proxied.job(finished)
    assert {file["path"]: file["size"] for file in job.files()} == {path: len(data) for path, data in OUTPUTS.items()}

    assert job.download("out") == [Path("out", path) for path in OUTPUTS]
    assert tree("out") == OUTPUTS

    write(Path("out", ODD_NAME), "bad\n")
    job.download("out", overwrite=True)
    assert tree("out") == OUTPUTS
    assert len(proxy.seen(GET_BIG)) == 1


def test_a_file_that_differs_is_kept_and_the_rest_is_saved(finished, client):
    write("out/big.bin", "precious")
    with pytest.raises(batchyard.FileError, match=r"big\.bin.*differs.*overwrite=True"):
        client.job(finished).download("out")
    assert tree("out") == {**OUTPUTS, "big.bin": b"precious"}


def test_a_file_that_appears_during_its_download_is_kept(finished, proxy, proxied):
    def write_file(forward):
        write("out/big.bin", "precious")
        return forward()

    proxy.fail(GET_BIG, write_file)
    with pytest.raises(batchyard.FileError, match="overwrite=True"):
        proxied.job(finished).download("out")
    assert tree("out") == {**OUTPUTS, "big.bin": b"precious"}


def test_a_download_goes_on_from_where_it_broke_off(finished, proxy, pauses):
    # The pauses add up to more than retry_for, which counts only while nothing arrives.
    proxy.fail(GET_BIG, cut_reply(MIB), answer(503, Retry_After="4"), cut_reply(MIB), answer(503, Retry_After="4"))

    batchyard.Client(proxy.url, TOKEN, retry_for=5).job(finished).download("out")

    assert tree("out") == OUTPUTS
    tries = proxy.seen(GET_BIG)
    assert [request.headers.get("Range") for request in tries[::2]] == [None, f"bytes={MIB}-", f"bytes={2 * MIB}-"]
    assert "If-Range" in tries[-1].headers


def test_a_download_starts_over_if_the_range_is_ignored(finished, proxy, proxied, pauses):
    proxy.fail(GET_BIG, cut_reply(MIB), answer(200, DATA))
    proxied.job(finished).download("out")
    assert tree("out") == OUTPUTS


def test_damaged_bytes_are_fetched_again_and_never_replace_a_file(finished, proxy, proxied):
    damage = change_reply(lambda body: body[::-1])
    write("out/big.bin", "precious")
    proxy.fail(GET_BIG, *[damage] * 4)

    with pytest.raises(batchyard.FileError, match=r"big\.bin.*another digest"):
        proxied.job(finished).download("out", overwrite=True)
    assert Path("out/big.bin").read_text() == "precious"

    proxied.job(finished).download("again")
    assert tree("again") == OUTPUTS


@pytest.mark.parametrize("path", ["../escaped", "sub/../../escaped", "{here}/escaped", "..\\escaped"])
def test_a_listed_path_cannot_leave_the_folder(finished, proxy, proxied, path):
    listed = [{"path": path.format(here=Path.cwd()), "size": 0, "sha256": ""}]
    proxy.fail(r"GET .*/files", answer(200, json.dumps(listed).encode()))
    with pytest.raises(batchyard.FileError, match="cannot save the output"):
        proxied.job(finished).download("out")
    assert tree(".") == {}


def test_a_link_in_the_folder_does_not_lead_a_download_out(finished, client):
    write("outside/precious", "precious")
    Path("folder-link").mkdir()
    os.symlink("../outside", "folder-link/sub")
    Path("file-link").mkdir()
    os.symlink("../outside/precious", "file-link/big.bin")

    with pytest.raises(batchyard.FileError, match="is a link that leads out"):
        client.job(finished).download("folder-link")
    client.job(finished).download("file-link", overwrite=True)

    assert tree("outside") == {"precious": b"precious"}
    assert tree("file-link") == OUTPUTS


def test_a_download_warns_of_outputs_that_are_missing(finished, proxy, proxied):
    with pytest.warns(batchyard.BatchyardWarning, match="2 unfinished jobs"):
        assert proxied.map("true", [1, 2], suspend=True).download() == []

    with pytest.warns(batchyard.BatchyardWarning, match="no outputs.*outputs=True"):
        assert proxied.run("true", suspend=True).stop().wait(PATIENCE).download() == []

    job = proxied.job(finished)
    with_error = change_reply(lambda body: json.dumps({**json.loads(body), "outputError": "a is too large"}).encode())
    proxy.fail(f"GET /jobs/{finished}$", with_error)
    with pytest.warns(batchyard.BatchyardWarning, match="a is too large"):
        job.download()


def test_a_restart_gives_the_failed_jobs_a_mended_script_and_keeps_earlier_outputs(client):
    write("sim.sh", 'cat note >"$BATCHYARD_OUTPUT_DIR/by"; exit "$1"')
    write("note", "first")
    batch = client.map("sh sim.sh ${row.value}", [0, 1], files=["sim.sh", "note"], outputs=True, reuse_pods=True)
    assert not batch.wait(PATIENCE).succeeded
    with pytest.warns(batchyard.BatchyardWarning, match="1 job that did not succeed"):
        batch.download("partial")

    write("sim.sh", 'echo mended after "$(cat note)" >"$BATCHYARD_OUTPUT_DIR/by"')
    batch.restart(failed=True, files="sim.sh").wait(PATIENCE, check=True).download("out")
    batch.jobs()[1].download("earlier", attempt=1)

    assert tree("out") == {"0/by": b"first", "1/by": b"mended after first\n"}
    assert tree("earlier") == {"by": b"first"}


def test_an_upload_survives_lost_connections_and_is_not_repeated(proxy, proxied, pauses):
    content = random.Random(2).randbytes(2 * MIB)
    files = [write("one.bin", content), write("same.bin", content)]
    proxy.fail(r"POST /files\?", drop_request, drop_reply)

    proxied.run("true", files=files, suspend=True)
    proxied.run("true", files=files, suspend=True)

    assert [request.body == content for request in proxy.seen(r"POST /files\?")] == [True] * 3
    first, second = proxy.seen("POST /jobs")
    assert first.body == second.body


@pytest.mark.parametrize("later", ["less", "much longer", "change"])
def test_a_file_that_changes_meanwhile_is_named_and_nothing_runs(proxy, proxied, later):
    def change_file(forward):
        write("moving.txt", later)
        return forward()

    proxy.fail("POST /files/reuse", change_file)
    with pytest.raises(batchyard.FileError, match=r"'moving\.txt' changed"):
        proxied.run("true", files=write("moving.txt", "before"))
    assert proxy.seen("POST /jobs") == []


def test_limits_are_checked_before_any_upload(proxy, proxied):
    files = [write("small"), write("large", bytes(4 * MIB + 1))]
    with pytest.raises(batchyard.FileError, match=r"'large' is .* over the limit of 4\.0 MiB"):
        proxied.run("true", files=files)
    with pytest.raises(batchyard.Unsupported, match="allowFiles"):
        batchyard.Client(proxy.url, TOKEN, "locked").run(None, files="small")
    assert proxy.seen("POST") == []


@pytest.mark.parametrize("setting", [{"files": __file__}, {"outputs": True}, {"dependency_rule": "Ended"}])
def test_an_older_server_is_not_given_a_job_that_it_would_run_wrongly(proxy, proxied, setting):
    proxy.fail("GET /components", answer(200, b'[{"name": "compute", "default": true}]'))
    with pytest.raises(batchyard.Unsupported, match="too old"):
        proxied.run("true", **setting)
    assert proxy.seen("POST") == []


def test_an_older_server_is_found_out_by_a_caller_that_may_not_list_components(proxy, proxied):
    proxy.fail("GET /components", answer(403), answer(403))
    proxy.fail("POST /files/reuse", answer(404))
    with pytest.raises(batchyard.Unsupported, match="too old"):
        proxied.run("true", outputs=True, suspend=True)
    assert proxy.seen("POST /jobs") == []

    assert not proxied.run("true", outputs=True, suspend=True).ended, "a server that has the route takes the job"


def test_the_package_prints_its_folder_for_the_cli():
    printed = subprocess.run([sys.executable, "-m", "batchyard"], check=True, capture_output=True, text=True)
    assert printed.stdout == f"{batchyard.PACKAGE}\n"

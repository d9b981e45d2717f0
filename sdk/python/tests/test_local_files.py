"""Which local files a job gets, and what its folder of outputs is called. These need no server."""

import os
from pathlib import Path

import pytest
from support import write

from batchyard import BatchyardWarning, FileError
from batchyard._download import job_folders
from batchyard._local_files import collect, file_entries
from batchyard._paths import local_path_fault
from batchyard._upload import check_limits


def found(files):
    return collect(file_entries(files))


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    for path in ("sim.py", "data/a.csv", "data/.env", "data/.git/HEAD", "data/__pycache__/a.pyc", "data/sub/b.csv"):
        write(f"project/{path}")
    write("beside/sim.py", "other")
    (tmp_path / "project" / "empty").mkdir()
    monkeypatch.chdir("project")


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        ("./sim.py", ["sim.py"]),
        (Path("data/sub/b.csv"), ["data/sub/b.csv"]),
        (["sim.py", "data/../sim.py"], ["sim.py"]),
        ("data/", ["data/.env", "data/a.csv", "data/sub/b.csv"]),
        ("data/*.csv", ["data/a.csv"]),
        (".", ["data/.env", "data/a.csv", "data/sub/b.csv", "sim.py"]),
        ("../beside/sim.py", ["sim.py"]),
        ("../beside", ["beside/sim.py"]),
        ({"main.py": "../beside/sim.py", "in": Path("data/sub")}, ["main.py", "in/b.csv"]),
        ({".": "data/sub"}, ["b.csv"]),
    ],
)
def test_files_get_their_paths_by_the_rule_of_the_cli(files, paths):
    assert list(found(files)) == paths


def test_an_absolute_path_gets_its_base_name_and_keeps_the_executable_bit():
    Path("data/a.csv").chmod(0o755)
    files = found([Path("data/a.csv").absolute(), "sim.py"])
    assert {path: file.executable for path, file in files.items()} == {"a.csv": True, "sim.py": False}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("sin.py", "cannot read 'sin.py'"),
        ("", "is empty"),
        ("*.txt", "no file matches"),
        ("empty", "has no files"),
        (["sim.py", "../beside/sim.py"], "both need the path 'sim.py'"),
        (["data", {"data": "sim.py"}], "both need the path 'data'"),
        ({"../up": "sim.py"}, "cannot have the file '../up'"),
        ({"/abs": "sim.py"}, "must be relative"),
        ({"a\nb": "sim.py"}, "control character"),
    ],
)
def test_a_bad_file_is_named(files, message):
    with pytest.raises(FileError, match=message):
        found(files)


def test_a_walk_follows_links_and_warns_of_what_it_leaves_out():
    os.symlink("../../sim.py", "data/sub/link.py")
    os.symlink("nowhere", "data/sub/broken")
    os.symlink("..", "data/sub/loop")
    os.mkfifo("data/sub/pipe")

    with pytest.warns(BatchyardWarning) as warnings:
        assert list(found("data/sub")) == ["data/sub/b.csv", "data/sub/link.py"]

    assert [str(warning.message).split("'")[1] for warning in warnings] == [
        "data/sub/broken",
        "data/sub/loop",
        "data/sub/pipe",
    ]


def test_limits_count_the_shared_files_with_each_jobs_own():
    limits = {"allowed": True, "maxFileBytes": 5, "maxJobBytes": 5, "maxJobFiles": 2}
    shared = found("sim.py")
    check_limits(shared, [found("../beside/sim.py"), found("data/a.csv")], limits)
    with pytest.raises(FileError, match=r"files of job 1 are 6 B.*largest is 'beside/sim.py'"):
        check_limits(shared, [{}, found("../beside")], limits)
    with pytest.raises(FileError, match=r"the job has 4 files.*'data/a.csv'"):
        check_limits(shared, [found("data")], limits)


@pytest.mark.parametrize(
    ("ids", "folders"),
    [
        (["north", "", "rate=0.1"], ["north", "1", "rate=0.1"]),
        (["..", "a/b", ".git", "a\x1b", "x" * 256, "end."], ["0", "1", "2", "3", "4", "5"]),
        (["same", "SAME"], ["0", "1"]),
        (["1", ""], ["1", "job-1"]),
        (["job-1", ""], ["0", "1"]),
    ],
)
def test_each_job_gets_a_safe_folder_of_its_own(ids, folders):
    jobs = [{"name": f"job-{index}", "index": index, "jobId": job_id} for index, job_id in enumerate(ids)]
    assert job_folders(jobs) == folders


@pytest.mark.parametrize("path", ["c:evil", "a/NUL.txt", "a./b"])
def test_windows_gets_no_drive_or_device(path):
    assert local_path_fault(path, "win32")
    assert not local_path_fault(path, "linux")

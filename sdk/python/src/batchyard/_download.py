"""Saves jobs' outputs, and never outside the folder that the user has named."""

import collections
import hashlib
import os
import sys
import unicodedata
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from . import _routes
from ._errors import FileError, Unreachable, warn
from ._http import Transport
from ._local_files import LocalPath
from ._paths import local_path_fault
from ._progress import open_display
from ._retry import Backoff
from ._schemas import JobStatus, OutputFile
from ._text import count_text
from ._transfers import Meter, digest_of, run_all

_MAX_WRONG_DIGESTS = 3


class JobOutputs(NamedTuple):
    """Whose outputs to save, and where."""

    job_name: str
    attempt: int  # fixed, so that a restart meanwhile cannot mix the files of two attempts
    folder: str  # inside the target; empty for the target itself
    phase: str | None  # of that attempt, if it is known


class _Output(NamedTuple):
    job: JobOutputs
    file: OutputFile

    @property
    def path(self) -> str:
        return f"{self.job.folder}/{self.file['path']}" if self.job.folder else self.file["path"]


def job_folders(jobs: Sequence[JobStatus]) -> list[str]:
    """Names each job's folder as the CLI does: by a jobId that no other job has, else by index, else by name."""
    holders = collections.Counter(_folded(name) for job in jobs for name in (job.get("jobId", ""), job["name"]))
    folders = []
    for job in jobs:
        job_id = job.get("jobId", "")
        index = str(job.get("index", 0))
        if _is_folder_name(job_id) and holders[_folded(job_id)] == 1:
            folders.append(job_id)
        elif holders[index] != 1:
            folders.append(index)
        else:
            folders.append(job["name"])
    return folders


def _is_folder_name(job_id: str) -> bool:
    # A leading dot would hide the folder, or make it one that programs trust, such as .git.
    if local_path_fault(job_id) or "/" in job_id or job_id.startswith("."):
        return False
    return not job_id.endswith((".", " "))  # Windows drops those


def _folded(name: str) -> str:
    """Gives the same text for names that macOS or Windows takes for one."""
    return unicodedata.normalize("NFC", name).casefold()


def warn_of_missing_outputs(jobs: Sequence[JobStatus], saved: Sequence[Path]) -> None:
    unfinished = [job for job in jobs if job["phase"] in ("Waiting", "Active")]
    if unfinished:
        warn(f"the outputs of {count_text(len(unfinished), 'unfinished job')} are still to come: call wait() first")
    incomplete = [job for job in jobs if job.get("outputError")]
    if incomplete:
        first = incomplete[0]
        label = first.get("jobId") or first["name"]
        warn(f"outputs are missing from {count_text(len(incomplete), 'job')}; {label}: {first['outputError']}")
    if not saved and not unfinished and not incomplete:
        warn("there are no outputs: a job keeps only what it writes under $BATCHYARD_OUTPUT_DIR, with outputs=True")


def list_outputs(transport: Transport, job_name: str, attempt: int | None) -> list[OutputFile]:
    files: list[OutputFile] = transport.call(_routes.GET_JOB_FILES, jobName=job_name, attempt=attempt)
    return files


def download(
    transport: Transport, jobs: Sequence[JobOutputs], to: LocalPath, *, progress: bool, overwrite: bool
) -> list[Path]:
    """Gives the path of each output. One that is already there, with the same digest, is not fetched again.

    Without `overwrite`, a file that differs is kept. That raises FileError once the others have been saved.
    """
    if not os.fspath(to):
        raise ValueError('the folder is empty text; give "." for the current directory')
    root = Path(os.path.expanduser(to))
    with open_display(progress) as display:
        listing = Meter(display, "Listing outputs", len(jobs), unit=str)

        def list_job(job: JobOutputs) -> list[_Output]:
            files = list_outputs(transport, job.job_name, job.attempt)
            listing.add(1)
            return [_Output(job, file) for file in files]

        outputs = [output for listed in run_all(list_job, jobs, listing) for output in listed]
        _check_paths(outputs)
        size = sum(output.file["size"] for output in outputs)
        meter = Meter(display, f"Downloading {count_text(len(outputs), 'file')}", size)
        saved = run_all(lambda output: _save(transport, output, root, meter, overwrite), outputs, meter)

    unsuccessful = {output.job.job_name for output in outputs if output.job.phase in ("Failed", "Stopped")}
    if unsuccessful:
        warn(f"the files of {count_text(len(unsuccessful), 'job')} that did not succeed may be incomplete")
    paths = [root / output.path for output in outputs]
    kept = [path for path, was_saved in zip(paths, saved, strict=True) if not was_saved]
    if kept:
        others = f", like {count_text(len(kept) - 1, 'other file')}" if len(kept) > 1 else ""
        raise FileError(f"{str(kept[0])!r} is there already and differs{others}; overwrite=True replaces it")
    return paths


def _check_paths(outputs: list[_Output]) -> None:
    ignores_case = sys.platform in ("darwin", "win32")
    seen: dict[str, str] = {}
    for output in outputs:
        fault = local_path_fault(output.file["path"]) or (output.job.folder and local_path_fault(output.job.folder))
        if fault:
            raise FileError(f"cannot save the output {output.path!r}: its path {fault}")
        other = seen.setdefault(_folded(output.path), output.path)
        if ignores_case and other != output.path:
            raise FileError(f"cannot save both {other!r} and {output.path!r}: this system takes them for one file")


def _save(transport: Transport, output: _Output, root: Path, meter: Meter, overwrite: bool) -> bool:
    """Gives False if another file has the output's place, and must be kept."""
    target = root / output.path

    def is_taken() -> bool:
        return not overwrite and os.path.lexists(target)

    try:
        _make_folders(root, output.path)
        is_there = _is_there(target, output.file, meter)
        if is_there or is_taken():
            meter.add(output.file["size"])
            return is_there
        # The file gets its name only once it is whole. Renaming replaces a link, and does not follow it.
        partial = target.with_name(f".batchyard-{uuid.uuid4().hex}.part")
        try:
            with partial.open("xb") as sink:
                _Download(transport, output, sink, meter).run()
            if is_taken():  # during the transfer
                return False
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"cannot save {str(target)!r}: {error.strerror}") from error
    return True


def _make_folders(root: Path, path: str) -> None:
    """Makes the folders above a file, and refuses a link among them that leads out of the root."""
    root.mkdir(parents=True, exist_ok=True)
    real_root = root.resolve()
    folder = root
    for name in path.split("/")[:-1]:
        folder = folder / name
        if not Path(os.path.realpath(folder)).is_relative_to(real_root):
            raise FileError(f"cannot save {path!r}: {str(folder)!r} is a link that leads out of {str(root)!r}")
        folder.mkdir(exist_ok=True)


def _is_there(target: Path, file: OutputFile, meter: Meter) -> bool:
    if target.is_symlink() or not target.is_file() or target.stat().st_size != file["size"]:
        return False
    return digest_of(target, lambda _: meter.stop_if_cancelled()) == file["sha256"]


class _Download:
    """One file on its way from the server. Each try goes on from where the last one broke off."""

    def __init__(self, transport: Transport, output: _Output, sink: BinaryIO, meter: Meter) -> None:
        self._transport = transport
        self._output = output
        self._sink = sink
        self._meter = meter
        self._backoff = Backoff()
        self._digest = hashlib.sha256()
        self._received = 0
        self._furthest = 0

    def run(self) -> None:
        for _ in range(_MAX_WRONG_DIGESTS):
            self._transport.retry(self._try, self._backoff)
            if self._digest.hexdigest() == self._output.file["sha256"]:
                return
            self._start_over()
        raise FileError(f"{self._output.path!r} keeps arriving with another digest than the job stored")

    def _try(self) -> None:
        self._meter.stop_if_cancelled()
        job, file = self._output
        if self._received >= file["size"]:
            return
        parameters: dict[str, object] = {"jobName": job.job_name, "attempt": job.attempt, "path": file["path"]}
        if self._received:
            parameters["Range"] = f"bytes={self._received}-"
            parameters["If-Range"] = f'"{file["sha256"]}"'
        with self._transport.open(_routes.GET_JOB_FILE, parameters) as reply:
            is_whole_file = reply.status == 200
            if is_whole_file:
                self._start_over()
            for chunk in reply.chunks():
                self._take(chunk)
                if self._received > file["size"]:
                    return  # the digest is wrong by now, and the rest could fill the disk
            # With no Content-Length, the end of the connection looks like the end of the file.
            if self._received < file["size"] and "Content-Length" not in reply.headers:
                raise Unreachable(f"{self._output.path!r} broke off after {self._received} bytes")

    def _take(self, chunk: bytes) -> None:
        self._meter.add(len(chunk))
        self._sink.write(chunk)
        self._digest.update(chunk)
        self._received += len(chunk)
        if self._received > self._furthest:
            self._furthest = self._received
            self._backoff.reset()

    def _start_over(self) -> None:
        self._meter.add(-self._received)
        self._sink.seek(0)
        self._sink.truncate()
        self._digest = hashlib.sha256()
        self._received = 0

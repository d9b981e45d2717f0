"""A batch of jobs."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from . import _routes
from ._command import Command
from ._download import JobOutputs, download, job_folders, warn_of_missing_outputs
from ._errors import Conflict, NotFound, NotSucceeded, warn
from ._http import Reply, Transport
from ._job import Job
from ._local_files import Files, LocalPath
from ._old_servers import newer_route, require_schedules
from ._requests import add_request, restart_request
from ._results import result_rows
from ._rows import read_rows
from ._schemas import BatchStatus, JobStatus, Phase, State
from ._session import Session
from ._text import counts_text, safe, short_name
from ._waiting import Standing, cause_text, most_telling_cause, wait_until_ended

_PAGE_SIZE = 1000
_SAMPLE_SIZE = 20  # of jobs that are asked why they do not run
_FAILED: Phase = "Failed"
_NOT_RUNNING: tuple[State, ...] = ("Waiting", "Active")


class Batch:
    """A batch on the server. `status` is the API's BatchStatus, without its jobs, as it was last read."""

    def __init__(self, session: Session, status: BatchStatus) -> None:
        self._session = session
        self.status = status

    @property
    def name(self) -> str:
        return self.status["name"]

    @property
    def id(self) -> str | None:
        return self.status.get("batchId")

    @property
    def ended(self) -> bool:
        return "outcome" in self.status

    @property
    def succeeded(self) -> bool:
        return self.status.get("outcome") == "Succeeded"

    @property
    def open(self) -> bool:
        """Whether the batch still takes more jobs."""
        return self.status.get("open", False)

    def refresh(self) -> Batch:
        """Reads `status` again."""
        self._poll(self._session.transport, False)
        return self

    def wait(self, timeout: float | None = None, *, check: bool = False) -> Batch:
        """Waits for the end. With `check`, it raises NotSucceeded unless the batch succeeded. Ctrl-C stops no job.

        An open batch ends only once it is closed, here or by another process.
        """
        # A wait with a timeout says the same in its WaitTimeout.
        may_warn = timeout is None

        def poll(transport: Transport, explain: bool) -> Standing:
            nonlocal may_warn
            standing = self._poll(transport, explain)
            if may_warn and self._only_waits_to_be_closed():
                may_warn = False
                warn(f"batch {self.id or self.name} has no job left to run, but is open: this wait ends after close()")
            return standing

        wait_until_ended(self._session, poll, timeout)
        if check and not self.succeeded:
            text = self._describe(self._session.transport, explain=True)
            raise NotSucceeded(safe(f"{text} (batch {self.name})"))
        return self

    def results(self) -> list[dict[str, Any]]:
        """Gives a dict for each job, all with the same keys: its row, then `phase`, `metrics.NAME` and more."""
        results = self._session.transport.fetch(_routes.GET_BATCH_RESULTS, Reply.json_lines, batchName=self.name)
        return result_rows(results)

    def jobs(self, phase: Phase | None = None) -> list[Job]:
        """Gives the batch's jobs in order, or those in one phase."""
        return [Job(self._session, status) for status in self._statuses(phase)]

    def job(self, job_id: str) -> Job:
        """Gives the batch's first job with this `jobId`."""
        found = self._first_jobs(self._session.transport, 1, jobId=job_id) if job_id else []
        if not found:
            raise NotFound(f"batch {self.name} has no job with the id {job_id!r}", 404, "NotFound")
        return Job(self._session, found[0])

    def download(self, to: LocalPath = "outputs", *, overwrite: bool = False) -> list[Path]:
        """Saves each job's outputs in a folder inside `to`, named by its `jobId` or else its index. Gives the paths.

        A file that is there already and differs raises FileError, unless `overwrite` lets it be replaced.
        """
        jobs = self._statuses()
        folders = job_folders(jobs)
        outputs = [
            JobOutputs(job["name"], job["attempt"], folder, job["phase"])
            for job, folder in zip(jobs, folders, strict=True)
        ]
        paths = download(self._session.transport, outputs, to, progress=self._session.progress, overwrite=overwrite)
        warn_of_missing_outputs(jobs, paths)
        return paths

    def add(
        self, command: Command | None, rows: Iterable[Any] | None = None, files: Files | None = None, **settings: Any
    ) -> list[Job]:
        """Adds a job for each row to an open batch, as `Client.map` makes them, or one job if `rows` is left out.

        A command of None runs the batch's own. It gives the new jobs at once. All of them are added, or none.
        """
        key = settings.pop("idempotency_key", None)
        table = None if rows is None else read_rows(rows, may_be_empty=True)
        if table == []:
            return []
        request = add_request(command, table, {**settings, "files": files})
        if not self.open:
            require_schedules(self._session.transport, "open batches")
        self.status = self._session.start(_routes.ADD_BATCH_JOBS, request, key, batchName=self.name)
        added = self.status.pop("jobStatuses", [])
        return [Job(self._session, status) for status in added]

    def close(self) -> Batch:
        """Says that no more jobs will be added. Those that the batch has go on, and it ends when they have."""
        with newer_route(self._session.transport, "open batches"):
            self._session.transport.call(_routes.CLOSE_BATCH, batchName=self.name)
        return self.refresh()

    def stop(self) -> Batch:
        """Stops the jobs that have not ended, and closes an open batch. `wait` tells when their pods are gone."""
        try:
            self._session.transport.call(_routes.STOP_BATCH, batchName=self.name)
        except Conflict:
            if not self.refresh().ended:
                raise
        return self.refresh()

    def restart(
        self, *, failed: bool = False, files: Files | None = None, idempotency_key: str | None = None, **settings: Any
    ) -> Batch:
        """Runs all jobs again, or with `failed` those that failed, with any new files and per-job settings."""
        request = restart_request({**settings, "files": files})
        phase = _FAILED if failed else None
        self._session.start(_routes.RESTART_BATCH, request, idempotency_key, batchName=self.name, phase=phase)
        return self.refresh()

    def __repr__(self) -> str:
        batch_id = f" id={self.id!r}" if self.id else ""
        state: str = self.status.get("outcome") or self.status["status"]
        if self.open:
            state += " (open)"
        return safe(f"<Batch {self.name}{batch_id} {state}: {counts_text(self.status['counts'])}>")

    def _poll(self, transport: Transport, explain: bool) -> Standing:
        self.status = transport.call(_routes.GET_BATCH, batchName=self.name, jobs=False)
        counts = self.status["counts"]
        done = counts["succeeded"] + counts["failed"] + counts["stopped"]
        # An open batch may get another job, so its bar is never full.
        total = counts["total"] + 1 if self.open else counts["total"]
        return Standing(self.ended, done / total if total else 1, self._describe(transport, explain))

    def _only_waits_to_be_closed(self) -> bool:
        counts = self.status["counts"]
        return self.open and counts["waiting"] + counts["active"] == 0

    def _describe(self, transport: Transport, explain: bool) -> str:
        """With `explain`, this also asks why jobs wait or have failed."""
        outcome = f" {self.status['outcome']}" if self.ended else ""
        text = f"{self.id or short_name(self.name)}{outcome}: {counts_text(self.status['counts'])}"
        explanation = self._explain(transport) if explain else ""
        return f"{text}. {explanation}" if explanation else text

    def _explain(self, transport: Transport) -> str:
        counts = self.status["counts"]
        if self._only_waits_to_be_closed():
            return "It is open, and ends after close()"
        if not self.ended:
            if counts["waiting"] + counts["active"] == counts["running"]:
                return ""
            return most_telling_cause(self._first_jobs(transport, _SAMPLE_SIZE, status=",".join(_NOT_RUNNING)))
        if self.succeeded:
            return ""
        failed = self._first_jobs(transport, 1, phase=_FAILED)
        if not failed:
            return self.status.get("message", "")
        return f"Job {failed[0].get('jobId') or failed[0].get('index')}: {cause_text(failed[0])}"

    def _first_jobs(self, transport: Transport, limit: int, **filters: str) -> list[JobStatus]:
        jobs: list[JobStatus] = transport.call(_routes.GET_BATCH_JOBS, batchName=self.name, limit=limit, **filters)
        return jobs

    def _statuses(self, phase: Phase | None = None) -> list[JobStatus]:
        def read_page(reply: Reply) -> tuple[list[JobStatus], str | None]:
            return reply.json(), reply.headers.get(_routes.NEXT_CURSOR)

        jobs: list[JobStatus] = []
        cursor = None
        while True:
            page, cursor = self._session.transport.fetch(
                _routes.GET_BATCH_JOBS, read_page, batchName=self.name, phase=phase, limit=_PAGE_SIZE, cursor=cursor
            )
            jobs += page
            if not cursor:
                return jobs

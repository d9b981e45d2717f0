"""One job, single or in a batch."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

from . import _routes
from ._download import JobOutputs, download, list_outputs, warn_of_missing_outputs
from ._errors import Conflict, NotSucceeded
from ._http import Reply, Transport
from ._local_files import Files, LocalPath
from ._old_servers import require_clusters
from ._requests import restart_request
from ._results import result_rows
from ._schemas import JobResult, JobStatus, OutputFile
from ._session import Session
from ._text import safe, short_name
from ._waiting import Standing, cause_text, wait_until_ended


class Job:
    """A job on the server. `status` is the API's JobStatus as it was last read."""

    def __init__(self, session: Session, status: JobStatus) -> None:
        self._session = session
        self.status = status

    @property
    def name(self) -> str:
        return self.status["name"]

    @property
    def id(self) -> str | None:
        return self.status.get("jobId")

    @property
    def ended(self) -> bool:
        return self.status["phase"] not in ("Waiting", "Active")

    @property
    def succeeded(self) -> bool:
        return self.status["phase"] == "Succeeded"

    def refresh(self) -> Job:
        """Reads `status` again."""
        self._poll(self._session.transport)
        return self

    def wait(self, timeout: float | None = None, *, check: bool = False) -> Job:
        """Waits for the end. With `check`, it raises NotSucceeded unless the job succeeded. Ctrl-C stops no job."""
        standing = wait_until_ended(self._session, lambda transport, _: self._poll(transport), timeout)
        if check and not self.succeeded:
            raise NotSucceeded(safe(f"{standing.text} (job {self.name})"))
        return self

    def results(self) -> list[dict[str, Any]]:
        """Gives one row, of the same form as in `Batch.results`."""
        status = self.refresh().status
        payload = self._session.transport.fetch(_routes.GET_JOB_PAYLOAD, Reply.read, jobName=self.name)
        report = status.get("report", {})
        # A JobStatus has the rest of a JobResult's fields, under the same names.
        fields: Any = {**status, **report, "payloadBase64": base64.b64encode(payload).decode()}
        result: JobResult = fields
        return result_rows([result])

    def logs(self, *, tail: int | None = None, attempt: int | None = None, rank: int | None = None) -> str:
        """Gives what the job has printed so far, or its last `tail` lines.

        `rank` picks one pod of a job with `replicas`. The default is the one that failed, or else 0.
        """
        transport = self._session.transport
        if rank:
            require_clusters(transport, "rank")
        choice = {"tail": tail, "attempt": attempt, "rank": rank}
        log = transport.fetch(_routes.GET_JOB_LOGS, Reply.read, jobName=self.name, **choice)
        return log.decode(errors="replace")

    def files(self, *, attempt: int | None = None) -> list[OutputFile]:
        """Lists the job's outputs, each with its `path`, `size` and `sha256`."""
        return list_outputs(self._session.transport, self.name, attempt)

    def download(self, to: LocalPath = "outputs", *, attempt: int | None = None, overwrite: bool = False) -> list[Path]:
        """Saves the job's outputs in the folder `to`, and gives their paths.

        A file that is there already and differs raises FileError, unless `overwrite` lets it be replaced.
        """
        current = self.refresh().status["attempt"]
        phase = self.status["phase"] if attempt in (None, current) else None
        outputs = JobOutputs(self.name, current if attempt is None else attempt, folder="", phase=phase)
        paths = download(self._session.transport, [outputs], to, progress=self._session.progress, overwrite=overwrite)
        if outputs.attempt == current:
            warn_of_missing_outputs([self.status], paths)
        return paths

    def stop(self) -> Job:
        """Stops the job, unless it has ended. `wait` tells when its pod is gone."""
        try:
            self._session.transport.call(_routes.STOP_JOB, jobName=self.name)
        except Conflict:
            if not self.refresh().ended:
                raise
        return self.refresh()

    def restart(
        self, *, failed: bool = False, files: Files | None = None, idempotency_key: str | None = None, **settings: Any
    ) -> Job:
        """Runs the job again, with any new files and per-job settings. With `failed`, only if it has failed."""
        request = restart_request({**settings, "files": files})
        if not failed or self.refresh().status["phase"] == "Failed":
            self._session.start(_routes.RESTART_JOB, request, idempotency_key, jobName=self.name)
        return self.refresh()

    def __repr__(self) -> str:
        job_id = f" id={self.id!r}" if self.id else ""
        reason = f" ({self.status['reason']})" if self.status.get("reason") else ""
        return safe(f"<Job {self.name}{job_id} {self.status['status']}{reason}>")

    def _poll(self, transport: Transport) -> Standing:
        self.status = transport.call(_routes.GET_JOB, jobName=self.name)
        report = self.status.get("report", {})
        runs_well = self.status["status"] == "Running" and not self.status.get("reason")
        detail = report.get("message", "") if runs_well or self.succeeded else cause_text(self.status)
        text = f"{self.id or short_name(self.name)} {self.status['status']}" + (f": {detail}" if detail else "")
        return Standing(self.ended, 1 if self.ended else report.get("progress", 0), text)

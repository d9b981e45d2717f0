"""The way in: submits work, and finds what was submitted."""

import contextlib
import datetime
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

from . import _routes
from ._address import DEFAULT_URL, default_token, parse_address
from ._batch import Batch
from ._command import Command
from ._errors import NotFound
from ._http import Transport, pass_on_warnings
from ._job import Job
from ._local_files import Files, LocalPath
from ._old_servers import newer_route, require_schedules
from ._requests import is_one_job, map_request, run_request, submit_request
from ._rows import Row, read_rows
from ._schedule import Schedule
from ._schemas import BatchStatus, Concurrency, JobStatus
from ._session import Session
from ._settings import JOBS, Settings
from ._usage import Day, day_text, usage_rows

_MINE = "@mine"
_NAME = re.compile(r"batch-[a-z0-9-]+")


class Client:
    """Talks to one component of one server. It connects only when it is used, and needs no closing.

    `url`, `token`, `component` and `ca_file` default to BATCHYARD_URL, BATCHYARD_TOKEN, BATCHYARD_COMPONENT and
    BATCHYARD_CA_FILE, and inside a job to the job's own address and token. A token from the environment goes to
    no other server than BATCHYARD_URL.

    `retry_for` is how many seconds a request is tried while the server is away or busy. `progress=False` turns the
    progress display off. With `strict`, the server refuses what it would otherwise warn of.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        component: str | None = None,
        *,
        ca_file: LocalPath | None = None,
        retry_for: float = 60,
        progress: bool = True,
        strict: bool = False,
    ) -> None:
        address = parse_address(
            url or os.environ.get("BATCHYARD_URL") or DEFAULT_URL,
            component or os.environ.get("BATCHYARD_COMPONENT", ""),
        )
        transport = Transport(
            address,
            default_token(address.server) if token is None else token,
            ca_file=os.fspath(ca_file or os.environ.get("BATCHYARD_CA_FILE", "")) or None,
            retry_for=retry_for,
            # A job knows that its server exists, even if that is away for now.
            expect_server="BATCHYARD_JOB_NAME" in os.environ,
        )
        self._session = Session(transport, progress, strict)

    @overload
    def run(self, command: Command | None, *, count: int, files: Files | None = None, **settings: Any) -> Batch: ...
    @overload
    def run(self, command: Command | None, *, until: str, files: Files | None = None, **settings: Any) -> Batch: ...
    @overload
    def run(
        self, command: Command | None, *, open: Literal[True], files: Files | None = None, **settings: Any
    ) -> Batch: ...
    @overload
    def run(self, command: Command | None, *, files: Files | None = None, **settings: Any) -> Job: ...
    def run(self, command: Command | None, *, files: Files | None = None, **settings: Any) -> Job | Batch:
        """Submits one command, and gives its job at once. With `count`, `until` or `open` it gives a batch.

        The job gets the arguments exactly as they are given. None runs the component's own command.
        """
        key = settings.pop("idempotency_key", None)
        request = run_request(command, {**settings, "files": files})
        submitted = self._submit(request, key)
        if isinstance(submitted, Batch) and is_one_job(request):
            return submitted.jobs()[0]
        return submitted

    def map(self, command: Command | None, rows: Iterable[Any], files: Files | None = None, **settings: Any) -> Batch:
        """Submits a job for each row, and gives the batch at once.

        `rows` holds dicts or plain values, or is a DataFrame. A job's payload is its row, and `${row.NAME}` in the
        command and the settings is its cell. A plain value is the cell `value`.
        """
        key = settings.pop("idempotency_key", None)
        return self._submit_batch(map_request(command, read_rows(rows), {**settings, "files": files}), key)

    @overload
    def submit(self, request: Mapping[str, Any], **settings: Any) -> Job | Batch: ...
    @overload
    def submit(self, request: Iterable[Mapping[str, Any]], **settings: Any) -> Batch: ...
    def submit(self, request: Mapping[str, Any] | Iterable[Mapping[str, Any]], **settings: Any) -> Job | Batch:
        """Submits a job or a batch that is written as in the API, or a list of jobs as a batch.

        `settings` are laid over the request. `files` takes local paths at every level. As in the API, Kubernetes
        expands `$(NAME)` in a command.
        """
        key = settings.pop("idempotency_key", None)
        return self._submit(submit_request(request, settings), key)

    def batch(self, name_or_id: str) -> Batch:
        """Finds a batch by its name, or the newest with this id. "@mine" is the newest that you submitted."""
        status = self._find_batch(name_or_id)
        if status is None:
            raise NotFound(f"no batch has the name or id {name_or_id!r}", 404, "NotFound")
        if status["batchType"] == "job":
            raise NotFound(f"{name_or_id!r} is a single job, and not a batch: use Client.job", 404, "NotFound")
        return Batch(self._session, status)

    def job(self, name_or_id: str) -> Job:
        """Finds a job by its name, or the newest with this id. "@mine" is the newest that you submitted."""
        if name_or_id == _MINE:
            latest = Batch(self._session, self._session.transport.call(_routes.GET_MY_LATEST))
            if latest.status["counts"]["total"] != 1 or latest.open:
                raise NotFound(f"{_MINE!r} is a batch of several jobs: use Client.batch", 404, "NotFound")
            return latest.jobs()[0]
        status = self._find_job(name_or_id)
        if status is None:
            raise NotFound(f"no job has the name or id {name_or_id!r}", 404, "NotFound")
        return Job(self._session, status)

    def set_schedule(
        self,
        name: str,
        command: Command | None = None,
        rows: Iterable[Any] | None = None,
        files: Files | None = None,
        *,
        cron: str,
        time_zone: str | datetime.tzinfo | None = None,
        concurrency: Concurrency | None = None,
        suspended: bool = False,
        request: Mapping[str, Any] | Iterable[Mapping[str, Any]] | None = None,
        **settings: Any,
    ) -> Schedule:
        """Creates a schedule, or replaces all of the one that you have under this name.

        At each tick of `cron` it submits what `run` would for the command, or `map` if there are rows, or `submit` for
        a `request`. The files are uploaded now, and every run gets those copies.
        """
        _check_schedule_name(name)
        given = {**settings, "files": files}
        if request is not None:
            if command is not None or rows is not None:
                raise TypeError("give either a request, or a command and any rows")
            body = submit_request(request, given)
        elif rows is not None:
            body = map_request(command, read_rows(rows), given)
        else:
            body = run_request(command, given)

        transport = self._session.transport
        require_schedules(transport, "schedules")
        self._name_dependencies(body)
        self._session.prepare(body)
        description = {
            "cron": cron,
            "timeZone": None if time_zone is None else str(time_zone),  # a ZoneInfo gives its name
            "concurrency": concurrency,
            "suspended": bool(suspended),
            "request": body,
        }
        strict = self._session.strict or None
        status = transport.call(_routes.PUT_SCHEDULE, description, scheduleName=name, strict=strict)
        pass_on_warnings(status)
        return Schedule(self._session, status)

    def schedule(self, name: str, *, owner: str | None = None) -> Schedule:
        """Finds one of your schedules. For another's, `owner` is the `status["owner"]` that `schedules` gives."""
        _check_schedule_name(name)
        transport = self._session.transport
        with newer_route(transport, "schedules"):
            return Schedule(self._session, transport.call(_routes.GET_SCHEDULE, scheduleName=name, owner=owner))

    def schedules(self, *, mine: bool = False, submitted_by: str | None = None) -> list[Schedule]:
        """Lists the schedules that you may see, or only your own, or those of one owner by its name."""
        transport = self._session.transport
        with newer_route(transport, "schedules"):
            statuses = transport.call(_routes.GET_SCHEDULES, mine=bool(mine) or None, submittedBy=submitted_by)
        return [Schedule(self._session, status) for status in statuses]

    def usage(
        self, *, since: Day | None = None, until: Day | None = None, by: str = "owner", daily: bool = False
    ) -> list[Row]:
        """Gives what the component's jobs requested, times how long they ran, as rows for `pandas.DataFrame`.

        `since` and `until` are the first and the last day in UTC, by default 30 days ago and today. `by` is "owner" or
        "label:KEY". With `daily` there is a row for each day and key.
        """
        transport = self._session.transport
        period = {"since": day_text("since", since), "until": day_text("until", until)}
        with newer_route(transport, "usage"):
            usage = transport.call(_routes.GET_USAGE, by=by, daily=bool(daily), **period)
        return usage_rows(usage)

    def __repr__(self) -> str:
        server, component = self._session.transport.address
        return f"<Client {server} component={component!r}>" if component else f"<Client {server}>"

    def _submit(self, request: Settings, key: str | None) -> Job | Batch:
        if JOBS in request:
            return self._submit_batch(request, key)
        return Job(self._session, self._session.start(_routes.CREATE_JOB, request, key))

    def _submit_batch(self, request: Settings, key: str | None) -> Batch:
        self._name_dependencies(request)
        return Batch(self._session, self._session.start(_routes.CREATE_BATCH, request, key, jobs=False))

    def _name_dependencies(self, request: Settings) -> None:
        """Makes `after` a list of batches' names, as the API takes it."""
        if "after" in request:
            after = request["after"]
            references = [after] if isinstance(after, str) or not isinstance(after, Iterable) else after
            request["after"] = list(dict.fromkeys(self._dependency_name(reference) for reference in references))

    def _dependency_name(self, reference: object) -> str:
        """Gives the name of the batch that an item of `after` stands for."""
        if isinstance(reference, Batch):
            return reference.name
        if isinstance(reference, Job):
            return self._batch_of_one(reference.status)
        if not isinstance(reference, str):
            raise TypeError(f"after takes batches, jobs, names and ids, not {type(reference).__name__}")
        batch = self._find_batch(reference)
        if batch is not None:
            return batch["name"]
        job = self._find_job(reference)
        if job is None:
            raise NotFound(f"after: no batch or job has the name or id {reference!r}", 404, "NotFound")
        return self._batch_of_one(job)

    def _batch_of_one(self, job: JobStatus) -> str:
        # A job's name is its batch's and a suffix. That holds for the batch that wraps a single job too.
        name = job.get("batchName") or job["name"].rpartition("-")[0]
        batch: BatchStatus = self._session.transport.call(_routes.GET_BATCH, batchName=name, jobs=False)
        if batch["counts"]["total"] != 1 or batch.get("open"):
            raise ValueError(f"after waits for whole batches, and {job['name']} is one job of several: give its batch")
        return name

    def _find_batch(self, reference: str) -> BatchStatus | None:
        _check_reference(reference)
        transport = self._session.transport
        status: BatchStatus
        if reference == _MINE:
            status = transport.call(_routes.GET_MY_LATEST)
            return status
        if _NAME.fullmatch(reference):
            with contextlib.suppress(NotFound):  # an id may look like a name
                status = transport.call(_routes.GET_BATCH, batchName=reference, jobs=False)
                return status
        newest: list[BatchStatus] = transport.call(_routes.GET_BATCHES, batchId=reference, jobs=False, limit=1)
        return newest[0] if newest else None

    def _find_job(self, reference: str) -> JobStatus | None:
        _check_reference(reference)
        transport = self._session.transport
        if _NAME.fullmatch(reference):
            with contextlib.suppress(NotFound):  # an id may look like a name
                status: JobStatus = transport.call(_routes.GET_JOB, jobName=reference)
                return status
        newest: list[JobStatus] = transport.call(_routes.GET_JOBS, jobId=reference, limit=1)
        return newest[0] if newest else None


def _check_schedule_name(name: object) -> None:
    # The server checks the rest. These would lead to another route.
    if not isinstance(name, str) or not name.strip(". "):
        raise ValueError(f'a schedule\'s name is text such as "nightly", and not {name!r}')


def _check_reference(reference: object) -> None:
    # As a filter, an empty id would match everything.
    if not isinstance(reference, str) or not reference.strip():
        raise ValueError(f"a name or id is text that is not blank, and not {reference!r}")

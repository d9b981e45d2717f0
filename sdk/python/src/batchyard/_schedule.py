"""A schedule, which submits a job or a batch again and again."""

from __future__ import annotations

import contextlib
import datetime
from typing import Any

from . import _routes, _schemas
from ._batch import Batch
from ._errors import NotFound
from ._job import Job
from ._routes import Route
from ._session import Session
from ._text import safe
from ._times import read_time


class Schedule:
    """A schedule on the server. `status` is the API's Schedule as it was last read."""

    def __init__(self, session: Session, status: _schemas.Schedule) -> None:
        self._session = session
        self.status = status

    @property
    def name(self) -> str:
        return self.status["name"]

    @property
    def suspended(self) -> bool:
        return self.status.get("suspended", False)

    @property
    def next_run(self) -> datetime.datetime | None:
        """The time of the next tick, or None while the schedule does not tick."""
        return read_time(self.status["nextRun"]) if "nextRun" in self.status else None

    def refresh(self) -> Schedule:
        """Reads `status` again."""
        self.status = self._call(_routes.GET_SCHEDULE)
        return self

    def run(self, *, idempotency_key: str | None = None) -> Job | Batch:
        """Submits the schedule's request now, and gives the job or batch at once. The next tick stays as it is."""
        run: _schemas.ScheduleRun = self._session.transport.start_work(
            _routes.RUN_SCHEDULE, None, idempotency_key, scheduleName=self.name, owner=self.status["owner"]
        )
        return self._read_run(run)

    def runs(self) -> list[Job | Batch]:
        """Gives up to ten of the latest runs, newest first."""
        runs = []
        for run in self.refresh().status.get("recentRuns", []):
            with contextlib.suppress(NotFound):  # it has been deleted since
                runs.append(self._read_run(run))
        return runs

    def suspend(self) -> Schedule:
        """Stops the ticks. The runs that were submitted go on."""
        self.status = self._call(_routes.SUSPEND_SCHEDULE)
        return self

    def resume(self) -> Schedule:
        """Starts the ticks again. Those that fell in between are not made up for."""
        self.status = self._call(_routes.RESUME_SCHEDULE)
        return self

    def delete(self) -> None:
        """Deletes the schedule, unless it is gone already. The runs that were submitted go on."""
        # A retry after a lost reply finds it gone.
        with contextlib.suppress(NotFound):
            self._call(_routes.DELETE_SCHEDULE)

    def __repr__(self) -> str:
        status = self.status
        parts = [f"{self.name} {status['cron']!r} {status['timeZone']}"]
        if "nextRun" in status:
            parts.append(f"next {status['nextRun']}")
        if "reason" in status:
            parts.append(status["reason"])
        return safe(f"<Schedule {', '.join(parts)}>")

    def _call(self, route: Route) -> Any:
        return self._session.transport.call(route, scheduleName=self.name, owner=self.status["owner"])

    def _read_run(self, run: _schemas.ScheduleRun) -> Job | Batch:
        transport = self._session.transport
        if run["batchType"] == "job":
            return Job(self._session, transport.call(_routes.GET_JOB, jobName=run["name"]))
        return Batch(self._session, transport.call(_routes.GET_BATCH, batchName=run["name"], jobs=False))

"""Polls a batch or a job until it ends, and shows how it stands."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ._errors import Unavailable, Unreachable, WaitTimeout
from ._http import Transport
from ._progress import open_display
from ._schemas import JobStatus
from ._session import Session
from ._text import safe

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 1.0

# Every job passes through these, so any other reason says more.
_ORDINARY_REASONS = ("Starting", "Queued")


class Standing(NamedTuple):
    ended: bool
    fraction: float
    text: str


def wait_until_ended(session: Session, poll: Callable[[Transport, bool], Standing], timeout: float | None) -> Standing:
    """`poll` is told whether its text will be shown. Nothing is changed, so Ctrl-C leaves the jobs running."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    pause = _FIRST_PAUSE_SECONDS
    with open_display(session.progress) as display:
        while True:
            left = deadline - time.monotonic()
            is_last = left <= 0
            # Retries must not outlast the timeout.
            transport = copy.copy(session.transport)
            transport.retry_for = min(transport.retry_for, left)
            try:
                standing = poll(transport, display.visible or is_last)
            except (Unavailable, Unreachable) as error:
                if transport.retry_for < session.transport.retry_for:
                    raise WaitTimeout(f"no word of the jobs within {timeout} s: {error}") from error
                raise
            display.show(standing.fraction, standing.text)
            if standing.ended:
                return standing
            if is_last:
                raise WaitTimeout(f"not ended after {timeout} s: {safe(standing.text)}")
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
            pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)


def cause_text(job: JobStatus) -> str:
    return ": ".join(part for part in (job.get("reason"), job.get("message")) if part)


def most_telling_cause(jobs: Sequence[JobStatus]) -> str:
    """Says why these jobs do not run. Trouble with a pod comes before a place in the queue."""
    explained = [job for job in jobs if job.get("reason")]
    explained.sort(key=lambda job: (job.get("reason") in _ORDINARY_REASONS, job["phase"] == "Waiting"))
    return cause_text(explained[0]) if explained else ""

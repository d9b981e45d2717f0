"""Run scripts, sweeps and pipelines on Batchyard, and report from inside its jobs.

On your machine:

    client = batchyard.Client()
    batch = client.map(["python3", "sim.py"], [{"rate": 0.1}, {"rate": 0.01}], files=["sim.py", batchyard.PACKAGE])
    rows = batch.wait().results()

In sim.py:

    rate = batchyard.payload()["rate"]
    batchyard.report(loss=simulate(rate))
"""

from pathlib import Path

from ._batch import Batch
from ._client import Client
from ._errors import (
    APIError,
    BatchyardError,
    BatchyardWarning,
    Conflict,
    FileError,
    Forbidden,
    Invalid,
    NotFound,
    NotSucceeded,
    Unauthorized,
    Unavailable,
    Unreachable,
    Unsupported,
    WaitTimeout,
)
from ._job import Job
from ._payload import payload
from ._report import report
from ._rows import matrix
from ._schedule import Schedule

__version__ = "1.1.0"

PACKAGE = Path(__file__).absolute().parent
"""This package's folder. Put it in `files`, and the job can import batchyard with nothing installed."""

__all__ = [
    "PACKAGE",
    "APIError",
    "Batch",
    "BatchyardError",
    "BatchyardWarning",
    "Client",
    "Conflict",
    "FileError",
    "Forbidden",
    "Invalid",
    "Job",
    "NotFound",
    "NotSucceeded",
    "Schedule",
    "Unauthorized",
    "Unavailable",
    "Unreachable",
    "Unsupported",
    "WaitTimeout",
    "matrix",
    "payload",
    "report",
]

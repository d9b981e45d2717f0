"""The server's replies. Each type has the name of its schema in openapi.yaml, and a test compares the two.

A class that starts with an underscore holds the fields that are always there.
"""

from typing import Any, Literal, TypedDict

State = Literal["Waiting", "Active", "Running", "Succeeded", "Failed", "Stopping", "Stopped", "Completed"]
Phase = Literal["Waiting", "Active", "Succeeded", "Failed", "Stopped"]
Outcome = Literal["Succeeded", "Failed", "Stopped"]
BatchType = Literal["batch", "job"]
Concurrency = Literal["Allow", "Forbid", "Replace"]


class FieldError(TypedDict):
    field: str
    message: str


class Status(TypedDict, total=False):
    message: str
    reason: str
    details: list[FieldError]
    warnings: list[str]


class _Counts(TypedDict):
    total: int
    waiting: int
    active: int
    running: int
    succeeded: int
    failed: int
    stopped: int


class Counts(_Counts, total=False):
    failedByReason: dict[str, int]


class Report(TypedDict, total=False):
    progress: float
    message: str
    metrics: dict[str, float]
    result: Any


class Usage(TypedDict, total=False):
    seconds: float
    cpuSeconds: float
    peakMemoryBytes: int


class _JobStatus(TypedDict):
    name: str
    status: State
    phase: Phase
    attempt: int
    created: str | None
    started: str | None
    ended: str | None


class JobStatus(_JobStatus, total=False):
    jobId: str
    batchName: str
    index: int
    reason: str
    message: str
    exitCode: int
    cluster: str
    replicas: int
    failedRank: int
    startAt: str
    schedule: str
    submittedBy: str
    labels: dict[str, str]
    report: Report
    reportError: str
    outputError: str
    usage: Usage
    warnings: list[str]


class _BatchStatus(TypedDict):
    name: str
    batchType: BatchType
    status: State
    counts: Counts
    created: str | None
    started: str | None
    ended: str | None


class BatchStatus(_BatchStatus, total=False):
    batchId: str
    outcome: Outcome
    reason: str
    message: str
    startAt: str
    open: bool
    schedule: str
    submittedBy: str
    labels: dict[str, str]
    jobStatuses: list[JobStatus]
    warnings: list[str]


class _ScheduleRun(TypedDict):
    name: str
    batchType: BatchType
    submitted: str


class ScheduleRun(_ScheduleRun, total=False):
    outcome: Outcome
    ended: str


class ScheduleSkip(TypedDict):
    time: str
    reason: str
    message: str


class _Schedule(TypedDict):
    name: str
    owner: str
    submittedBy: str
    cron: str
    timeZone: str
    concurrency: Concurrency


class Schedule(_Schedule, total=False):
    configured: bool
    suspended: bool
    reason: str
    message: str
    nextRun: str
    lastRun: ScheduleRun
    lastSkip: ScheduleSkip
    recentRuns: list[ScheduleRun]
    warnings: list[str]


class _JobResult(TypedDict):
    name: str
    index: int
    phase: Phase


class JobResult(_JobResult, total=False):
    jobId: str
    payload: str
    payloadBase64: str
    reason: str
    exitCode: int
    metrics: dict[str, float]
    result: Any
    reportError: str
    outputError: str
    usage: Usage


class _InputFile(TypedDict):
    path: str
    id: str


class InputFile(_InputFile, total=False):
    executable: bool


class FileDigests(TypedDict):
    sha256: list[str]


class UploadedFile(TypedDict):
    id: str
    size: int
    sha256: str


class OutputFile(TypedDict):
    path: str
    size: int
    sha256: str


class FileLimits(TypedDict):
    allowed: bool
    maxFileBytes: int
    maxJobBytes: int
    maxJobFiles: int


class _UsageRow(TypedDict):
    key: str
    jobs: int
    resourceSeconds: dict[str, float]


class UsageRow(_UsageRow, total=False):
    owner: str
    day: str


class _Component(TypedDict):
    name: str


class Component(_Component, total=False):
    default: bool
    files: FileLimits

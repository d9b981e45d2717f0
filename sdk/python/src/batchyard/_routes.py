"""The routes that the package calls. A test compares them with openapi.yaml."""

import urllib.parse
from collections.abc import Mapping
from typing import NamedTuple


class Route(NamedTuple):
    method: str
    path: str
    query: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()

    def target(self, parameters: Mapping[str, object]) -> tuple[str, dict[str, str]]:
        """Gives a request's path, with its query, and its headers. A parameter that is None is left out."""
        path = self.path
        query = {}
        headers = {}
        for name, value in parameters.items():
            if value is None:
                continue
            text = str(value).lower() if isinstance(value, bool) else str(value)
            if name in self.query:
                query[name] = text
            elif name in self.headers:
                headers[name] = text
            elif "{" + name + "}" in path:
                path = path.replace("{" + name + "}", urllib.parse.quote(text, safe=""))
            else:
                raise TypeError(f"{self.method} {self.path} has no parameter {name}")
        if query:
            path += "?" + urllib.parse.urlencode(query)
        return path, headers


IDEMPOTENCY_KEY = "Idempotency-Key"
NEXT_CURSOR = "X-Next-Cursor"

CREATE_JOB = Route("POST", "/jobs", ("strict",), (IDEMPOTENCY_KEY,))
GET_JOBS = Route("GET", "/jobs", ("jobId", "limit"))
GET_JOB = Route("GET", "/jobs/{jobName}")
STOP_JOB = Route("POST", "/jobs/{jobName}/stop")
RESTART_JOB = Route("POST", "/jobs/{jobName}/restart", ("strict",), (IDEMPOTENCY_KEY,))
GET_JOB_PAYLOAD = Route("GET", "/jobs/{jobName}/payload")
GET_JOB_LOGS = Route("GET", "/jobs/{jobName}/logs", ("tail", "attempt", "rank"))
GET_JOB_FILES = Route("GET", "/jobs/{jobName}/files", ("attempt",))
GET_JOB_FILE = Route("GET", "/jobs/{jobName}/file", ("path", "attempt"), ("Range", "If-Range"))
PUT_JOB_REPORT = Route("PUT", "/jobs/{jobName}/report")

CREATE_BATCH = Route("POST", "/batches", ("jobs", "strict"), (IDEMPOTENCY_KEY,))
GET_BATCHES = Route("GET", "/batches", ("batchId", "jobs", "limit"))
GET_BATCH = Route("GET", "/batches/{batchName}", ("jobs",))
STOP_BATCH = Route("POST", "/batches/{batchName}/stop")
RESTART_BATCH = Route("POST", "/batches/{batchName}/restart", ("phase", "strict"), (IDEMPOTENCY_KEY,))
ADD_BATCH_JOBS = Route("POST", "/batches/{batchName}/jobs", ("strict",), (IDEMPOTENCY_KEY,))
CLOSE_BATCH = Route("POST", "/batches/{batchName}/close")
GET_BATCH_JOBS = Route("GET", "/batches/{batchName}/jobs", ("status", "phase", "jobId", "limit", "cursor"))
GET_BATCH_RESULTS = Route("GET", "/batches/{batchName}/results")

GET_SCHEDULES = Route("GET", "/schedules", ("submittedBy", "mine"))
PUT_SCHEDULE = Route("PUT", "/schedules/{scheduleName}", ("strict",))
GET_SCHEDULE = Route("GET", "/schedules/{scheduleName}", ("owner",))
DELETE_SCHEDULE = Route("DELETE", "/schedules/{scheduleName}", ("owner",))
RUN_SCHEDULE = Route("POST", "/schedules/{scheduleName}/run", ("owner",), (IDEMPOTENCY_KEY,))
SUSPEND_SCHEDULE = Route("POST", "/schedules/{scheduleName}/suspend", ("owner",))
RESUME_SCHEDULE = Route("POST", "/schedules/{scheduleName}/resume", ("owner",))

CREATE_FILE = Route("POST", "/files", ("sha256", "path"))
REUSE_FILES = Route("POST", "/files/reuse")
GET_COMPONENTS = Route("GET", "/components")
GET_CLUSTERS = Route("GET", "/clusters")
GET_USAGE = Route("GET", "/usage", ("since", "until", "by", "daily"))
GET_MY_LATEST = Route("GET", "/me/latest")

"""Builds the bodies of submits, additions and restarts. Their `files` and `after` are still as the user gave them."""

from collections.abc import Iterable, Mapping
from typing import Any

from ._command import arguments, keep_literal
from ._errors import warn
from ._local_files import file_entries
from ._rows import Row, fill, find_column, placeholders
from ._settings import BATCH, DEFAULTS, JOB, JOBS, PER_JOB, Settings, read_settings, snake_case
from ._values import cell_text, json_text

# What may stand beside a command: all but the parts of a batch that hold jobs.
_FLAT: dict[str, object] = {name: shape for name, shape in {**JOB, **BATCH}.items() if name not in (JOBS, DEFAULTS)}
_ID: dict[str, object] = {"id": str}

# A job has these two only if it is single. In a batch they are the batch's.
_ONLY_ON_SINGLE_JOBS = ("priority", "reusePods")

# The settings that a row can fill in.
_FILLED = (
    "command",
    "args",
    "variables",
    "resources",
    "labels",
    "jobId",
    "dependsOn",
    "image",
    "imageTagName",
    "node",
    "files",
    "startAt",
)


def run_request(command: object, given: Mapping[str, Any]) -> Settings:
    """Gives a job, or a batch with one description if a setting needs a batch."""
    settings = _command_settings(command, given)
    _refuse_placeholders(settings, "there are no rows: use Client.map")
    _check_upstream(settings)
    return _job_or_batch(settings)


def map_request(command: object, rows: list[Row], given: Mapping[str, Any]) -> Settings:
    """Gives a batch with a job for each row. What all jobs share goes into its defaults."""
    settings = _command_settings(command, given)
    _check_upstream(settings)
    jobs = _take_jobs(settings, rows)

    count = settings.get("count")
    if count is None and settings.get("until"):
        settings["count"] = len(rows)  # or the server would repeat the rows until the condition is met
    if isinstance(count, int) and 0 < count < len(rows):
        warn(f"count lets only the first {count} of the {len(rows)} rows run")
    return _batch(settings, jobs)


def add_request(command: object, rows: list[Row] | None, given: Mapping[str, Any]) -> Settings:
    """Gives more jobs for an open batch: one for each row, or just one if `rows` is None."""
    settings = _command_settings(command, given)
    if rows is None:
        _rename_id(settings, "jobId")
    elif "id" in settings:
        raise TypeError('with rows, name each job with job_id="${row.NAME}", and not with id')
    for name in settings:
        if name not in JOB or name in _ONLY_ON_SINGLE_JOBS:
            raise TypeError(f"{snake_case(name)} is a setting of the whole batch, so give it when you submit the batch")
    if rows is None:
        _refuse_placeholders(settings, "there are no rows")
        return {JOBS: [settings]}

    jobs = _take_jobs(settings, rows)
    defaults = {name: value for name, value in settings.items() if name in PER_JOB}
    # An addition's defaults have no place for labels and the like, so each job gets them.
    on_each_job = {name: value for name, value in settings.items() if name not in PER_JOB}
    return {DEFAULTS: defaults, JOBS: [_merge(on_each_job, job) for job in jobs]}


def submit_request(request: object, given: Mapping[str, Any]) -> Settings:
    """Gives a request that was written as in the API, with `given` laid over it."""
    if isinstance(request, (str, bytes)) or not isinstance(request, Iterable):
        raise TypeError(f"a request is a dict, or a list of jobs, not {type(request).__name__}")
    if not isinstance(request, Mapping):
        request = {JOBS: request}
    is_batch = JOBS in request or snake_case(JOBS) in request
    fields = {**BATCH, **PER_JOB, **_ID} if is_batch else {**_FLAT, **_ID}
    settings = _merge(_api_settings(request, fields), _api_settings(given, fields))
    if not is_batch:
        _check_upstream(settings)
        return _job_or_batch(settings)

    jobs = [_api_settings(job, JOB, f"jobs[{i}].") for i, job in enumerate(settings.pop(JOBS, ()))]
    defaults = _api_settings(settings.pop(DEFAULTS, {}), PER_JOB, DEFAULTS + ".")
    settings = _merge(defaults, settings)
    _check_upstream(settings, jobs)
    return _batch(settings, jobs)


def restart_request(given: Mapping[str, Any]) -> Settings:
    settings = _read(given, PER_JOB)
    keep_literal(settings)
    _refuse_placeholders(settings, "a restart gives every job the same settings")
    return settings


def is_one_job(request: Settings) -> bool:
    """Says whether a request with one description can never have another job."""
    return "count" not in request and "until" not in request and not request.get("open")


def levels(request: Settings) -> tuple[Settings, list[Settings]]:
    """Gives the settings that a request's jobs share, and each job's own."""
    if JOBS in request:
        return request.get(DEFAULTS, {}), request[JOBS]
    return {}, [request]


def _read(given: object, fields: Mapping[str, object], where: str = "") -> Settings:
    settings = read_settings(given, fields, where)
    if "files" in settings:
        settings["files"] = file_entries(settings["files"])
    return settings


def _api_settings(given: object, fields: Mapping[str, object], where: str = "") -> Settings:
    settings = _read(given, fields, where)
    if "command" in settings:
        settings["command"] = arguments(settings["command"])
    return settings


def _command_settings(command: object, given: Mapping[str, Any]) -> Settings:
    settings = _read({**given, "command": command}, {**_FLAT, **_ID})
    keep_literal(settings)
    if command is not None:
        # An empty list drops the component's arguments, which are for its own command.
        settings.setdefault("args", [])
    return settings


def _merge(under: Settings, over: Settings) -> Settings:
    """Lays settings over others. Dicts are merged by key, and files are added."""
    merged = dict(under)
    for name, value in over.items():
        earlier = merged.get(name)
        if isinstance(earlier, dict) and isinstance(value, dict):
            value = _merge(earlier, value)
        elif name == "files" and isinstance(earlier, list):
            value = earlier + value
        merged[name] = value
    return merged


def _refuse_placeholders(settings: Settings, why: str) -> None:
    for name, value in settings.items():
        used = placeholders(value)
        if used and name != "payload":
            raise ValueError(f"{snake_case(name)} has ${{row.{used[0]}}}, but {why}")


def _check_upstream(settings: Settings, jobs: Iterable[Settings] = ()) -> None:
    # The jobs that an open batch gets later may depend on each other.
    if settings.get("open"):
        return
    depends = settings.get("after") or any(level.get("dependsOn") for level in (settings, *jobs))
    if settings.get("upstream") and not depends:
        raise ValueError("upstream gives a job the results of those that it waits for, and there are none: give after")


def _job_or_batch(settings: Settings) -> Settings:
    if all(name in JOB or name == "id" for name in settings):
        _rename_id(settings, "jobId")
        return settings
    # An open batch keeps the per-job settings as its defaults, so that the jobs which are added later get them too.
    of_batch = {**BATCH, **PER_JOB} if settings.get("open") else BATCH
    job = {name: settings.pop(name) for name in list(settings) if name in JOB and name not in of_batch}
    if is_one_job(settings) and "id" in settings:
        job.setdefault("jobId", settings["id"])
    return _batch(settings, [job])


def _batch(settings: Settings, jobs: list[Settings]) -> Settings:
    _rename_id(settings, "batchId")
    batch = {name: value for name, value in settings.items() if name in BATCH}
    defaults = {name: value for name, value in settings.items() if name in PER_JOB}
    if defaults:
        batch[DEFAULTS] = defaults
    batch[JOBS] = jobs
    return batch


def _rename_id(settings: Settings, name: str) -> None:
    if "id" in settings:
        settings[name] = settings.pop("id")


def _take_jobs(settings: Settings, rows: list[Row]) -> list[Settings]:
    """Gives a job for each row, and leaves in the settings only what all of them share."""
    if settings.keys() & {"payload", "payloadBase64", "payloadSecretRef"}:
        raise TypeError("the row is the payload, so there can be no other")
    stray = {name: value for name, value in settings.items() if name not in _FILLED}
    _refuse_placeholders(stray, "a row can fill in only " + ", ".join(map(snake_case, _FILLED)))

    template = _take_template(settings)
    all_columns = list(dict.fromkeys(column for row in rows for column in row))
    columns = {name: find_column(name, all_columns) for name in placeholders(template)}
    return [_job_for_row(template, columns, row, index) for index, row in enumerate(rows)]


def _take_template(settings: Settings) -> Settings:
    """Moves out of the settings what differs from row to row, and what only a job can have."""
    template: Settings = {}
    for name in _FILLED:
        value: Any = settings.get(name)
        only_on_jobs = name not in PER_JOB and name not in BATCH
        if value is None or not (only_on_jobs or placeholders(value)):
            continue
        # The server merges these three with the batch's, so only the entries that differ need to be repeated.
        if name in ("variables", "labels"):
            template[name] = {key: text for key, text in value.items() if placeholders(text)}
            settings[name] = {key: text for key, text in value.items() if not placeholders(text)}
        elif name == "files":
            template[name] = [entry for entry in value if placeholders(entry)]
            settings[name] = [entry for entry in value if not placeholders(entry)]
        else:
            template[name] = settings.pop(name)
    return template


def _job_for_row(template: Settings, columns: Mapping[str, str], row: Row, index: int) -> Settings:
    def cell(name: str) -> str:
        if columns[name] not in row:
            raise ValueError(f"row {index} has no {columns[name]!r}")
        return cell_text(row[columns[name]])

    def literal_cell(name: str) -> str:
        return cell(name).replace("$", "$$")

    job = {name: fill(value, literal_cell if name in ("command", "args") else cell) for name, value in template.items()}
    if "dependsOn" in job:
        job["dependsOn"] = [job_id for job_id in job["dependsOn"] if job_id]
    job["payload"] = json_text(row)
    return job

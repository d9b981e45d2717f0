"""Checks a user's settings, and spells them as the API does. A test compares the tables with openapi.yaml."""

import base64
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._payload import payload_fields
from ._text import suggestion
from ._times import time_text
from ._values import cell_text, plain

Settings = dict[str, Any]


class MapOfText:
    """An object whose keys are the user's own, and so keep their spelling."""


class Time:
    """A moment, given as a datetime, a timedelta from now, or text."""


class ListOf(NamedTuple):
    item: object


# In these tables a setting's shape is one of:
#   str        text; a number or the like is made into text
#   a dict     an object with these fields
#   MapOfText, ListOf, Time
#   Any        a number or a boolean, which the server checks
#   object     left as it is, for other code to read
PER_JOB: dict[str, object] = {
    "image": str,
    "imageTagName": str,
    "command": object,
    "args": ListOf(str),
    "variables": MapOfText,
    "resources": {"limits": MapOfText, "requests": MapOfText},
    "node": {"gpu": str, "gpuCount": str},
    "runtime": {"architecture": str, "nodeType": str},
    "runAsUser": Any,
    "timeLimitSeconds": Any,
    "backoffLimit": Any,
    "failurePolicy": {"rules": ListOf({"action": str, "onExitCodes": {"operator": str, "values": ListOf(Any)}})},
    "safeToRestart": Any,
    "startTimeoutSeconds": Any,
    "restartPolicy": {
        "when": str,
        "maxRestarts": Any,
        "backoffSeconds": Any,
        "resetAfterSeconds": Any,
        "memoryFactor": Any,
    },
    "files": object,
    "outputs": Any,
    "upstream": Any,
    "cluster": str,
    "replicas": Any,
}

_JOB_OR_BATCH: dict[str, object] = {
    "labels": MapOfText,
    "suspend": Any,
    "startAt": Time,
    "priority": Any,
    "dependencyRule": str,
    "reusePods": Any,
}

JOB: dict[str, object] = {
    **PER_JOB,
    **_JOB_OR_BATCH,
    "jobId": str,
    "payload": object,
    "payloadBase64": object,
    "payloadSecretRef": {"name": str, "key": str},
    "dependsOn": ListOf(str),
}

JOBS = "jobScheduleDescriptions"
DEFAULTS = "defaultRadixJobComponentConfig"

BATCH: dict[str, object] = {
    **_JOB_OR_BATCH,
    JOBS: object,
    DEFAULTS: object,
    "batchId": str,
    "maxParallel": Any,
    "count": Any,
    "tolerateFailures": str,
    "until": str,
    "after": object,
    "open": Any,
}

# These are not in the API. They are short for the same as the command line's flags.
SHORTHANDS: dict[str, object] = {"cpu": str, "memory": str, "gpu": str}

_OTHER_NAMES = {"env": "variables", "file": "files", "at": "start_at"}


def read_settings(given: object, fields: Mapping[str, object], where: str = "") -> Settings:
    """Gives the settings under the API's names, without those that are None. An unknown one is a TypeError."""
    settings = _read_object(given, {**fields, **SHORTHANDS}, where)
    _expand_shorthands(settings)
    if "payload" in settings:
        if "payloadBase64" in settings:
            raise TypeError(f"give {where}payload or {where}payload_base64, and not both")
        settings.update(payload_fields(settings.pop("payload")))
    if isinstance(settings.get("payloadBase64"), bytes):
        settings["payloadBase64"] = base64.b64encode(settings["payloadBase64"]).decode()
    return settings


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _read_object(given: object, fields: Mapping[str, object], where: str) -> Settings:
    if not isinstance(given, Mapping):
        raise TypeError(f"{where.rstrip('.') or 'the request'} must be a dict, not {type(given).__name__}")
    settings: Settings = {}
    for spelling, value in given.items():
        name = re.sub("_([a-z])", lambda start: start[1].upper(), str(spelling))
        if name not in fields:
            raise TypeError(_unknown(name, str(spelling), fields, where))
        if value is None:
            continue
        if name in settings:
            raise TypeError(f"{where}{name} is given twice, also as {snake_case(name)}")
        settings[name] = _read_value(value, fields[name], f"{where}{spelling}")
    return settings


def _unknown(name: str, spelling: str, fields: Mapping[str, object], where: str) -> str:
    if name in JOB or name in BATCH:
        return f"{where}{spelling} is a setting, but cannot be given here"
    meant = _OTHER_NAMES.get(name, snake_case(name))
    return f"there is no setting {where + spelling!r}{suggestion(meant, map(snake_case, fields))}"


def _read_value(value: Any, shape: object, where: str) -> Any:
    if shape is object:
        return value
    if shape is Time:
        return time_text(value, where)
    if isinstance(shape, dict):
        return _read_object(value, shape, where + ".")
    try:
        value = plain(value)
    except TypeError as error:
        raise TypeError(f"{where}: {error}") from None
    if isinstance(shape, ListOf):
        items = value if isinstance(value, list) else [value]
        return [_read_value(item, shape.item, f"{where}[{i}]") for i, item in enumerate(items)]
    if shape is MapOfText:
        if not isinstance(value, dict):
            raise TypeError(f"{where} must be a dict, not {type(value).__name__}")
        return {key: cell_text(item) for key, item in value.items()}
    return cell_text(value) if shape is str else value


def _expand_shorthands(settings: Settings) -> None:
    def put(part: str, resource: str, quantity: str) -> None:
        settings.setdefault("resources", {}).setdefault(part, {})[resource] = quantity

    if "cpu" in settings:
        put("requests", "cpu", settings.pop("cpu"))
    if "memory" in settings:
        memory = settings.pop("memory")
        put("requests", "memory", memory)
        put("limits", "memory", memory)
    if "gpu" in settings:
        settings.setdefault("node", {})["gpuCount"] = settings.pop("gpu")

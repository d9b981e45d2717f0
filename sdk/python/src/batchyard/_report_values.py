"""What a job has reported so far, and the two forms in which that reaches the server."""

import json
import logging
import math
import re
from collections.abc import Mapping
from typing import Any

from ._schemas import Report
from ._values import json_text, plain

FILE_BYTES = 4 << 10  # the most that Kubernetes reads of the report file

_MAX_REPORT_BYTES = 16 << 10
_MAX_METRICS = 64
_MAX_METRIC_NAME_BYTES = 128
_MAX_METRIC_VALUE = 1e300
_MAX_MESSAGE_CHARACTERS = 1000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # Postgres takes neither NUL nor half a surrogate pair

_log = logging.getLogger("batchyard")
_complaints: set[str] = set()


def complain(message: str) -> None:
    """Puts a problem into the job's log, once. A Python warning would not do, as a filter can make that fatal."""
    if message not in _complaints and len(_complaints) < 100:
        _complaints.add(message)
        _log.warning("batchyard.report: %s", message)


class ReportValues:
    """Leaves out, with a complaint, what the server would refuse. One bad value must not cost the rest."""

    def __init__(self) -> None:
        self._fields = Report()
        self._metrics: dict[str, float] = {}  # may hold NaN and infinities
        # Whether a good value has been replaced by a bad one. The server may still hold the good one.
        self.withdrew = False

    def update(self, metrics: Mapping[Any, Any], progress: object, message: object, result: object) -> None:
        for name, value in metrics.items():
            self._set_metric(str(name), value)
        if progress is not None:
            self._set_progress(progress)
        if message is not None:
            self._fields["message"] = _storable(str(message)[:_MAX_MESSAGE_CHARACTERS])
        if result is not None:
            self._set_result(result)
        if _size(self.for_request()) > _MAX_REPORT_BYTES:
            self._drop_result("it makes the report larger than 16 KiB; write it to $BATCHYARD_OUTPUT_DIR")

    def for_request(self) -> Report:
        report = self._fields.copy()
        metrics = {name: value for name, value in self._metrics.items() if _in_range(value)}
        if metrics:
            report["metrics"] = metrics
        return report

    def for_file(self) -> tuple[bytes, bool]:
        """Gives as much as fits in the file, and whether that is all.

        A NaN stays in it. The server skips that metric and names it in `reportError`, where the user will see it.
        """
        report = self._fields.copy()
        metrics = dict(self._metrics)
        if metrics:
            report["metrics"] = metrics
        whole = _size(report) <= FILE_BYTES
        if not whole:
            report.pop("message", None)
        if _size(report) > FILE_BYTES:
            report.pop("result", None)
        while _size(report) > FILE_BYTES:
            metrics.popitem()
        return _encode(report), whole

    def _set_metric(self, name: str, value: object) -> None:
        if not name or _UNSTORABLE.search(name) or len(name.encode()) > _MAX_METRIC_NAME_BYTES:
            complain(f"the metric {name[:40]!r} is left out: a name is 1 to {_MAX_METRIC_NAME_BYTES} bytes of text")
            return
        if name not in self._metrics and len(self._metrics) == _MAX_METRICS:
            complain(f"metrics after the first {_MAX_METRICS} are left out")
            return
        number = _number(value)
        if not _in_range(number):
            complain(f"the metric {name!r} is left out: it is not a finite number")
            self.withdrew |= _in_range(self._metrics.get(name, math.nan))
        self._metrics[name] = number if _in_range(number) else math.nan

    def _set_progress(self, value: object) -> None:
        # Rounding forgives a sum of fractions that comes to just over 1.
        progress = round(_number(value), 9)
        if 0 <= progress <= 1:
            self._fields["progress"] = progress
        else:
            complain("progress is left out: it must be a number from 0 to 1")

    def _set_result(self, value: object) -> None:
        try:
            result = _storable(plain(value))
            json_text(result)
        except (TypeError, ValueError, RecursionError) as error:
            self._drop_result(str(error))
        else:
            self._fields["result"] = result

    def _drop_result(self, why: str) -> None:
        complain(f"the result is left out: {why}")
        self._fields.pop("result", None)
        self.withdrew = True


def _number(value: Any) -> float:
    """Takes anything that float() does, such as a numpy scalar or a tensor, but for text. The rest is NaN."""
    if isinstance(value, (str, bytes)):
        return math.nan
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return math.nan


def _in_range(number: float) -> bool:
    return abs(number) <= _MAX_METRIC_VALUE


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return value


def _encode(report: Report) -> bytes:
    return json.dumps(report, ensure_ascii=False, separators=(",", ":")).encode()


def _size(report: Report) -> int:
    return len(_encode(report))

"""Turns results into the rows of a table, with the columns of `batchyard results -o csv`."""

import base64
from collections.abc import Sequence
from typing import Any

from ._payload import decode_payload
from ._rows import Row
from ._schemas import JobResult


def result_rows(results: Sequence[JobResult]) -> list[Row]:
    """Gives each job's row as it was submitted, and then what came of it. Every dict has the same keys."""
    inputs = [_input(result) for result in results]
    columns = dict.fromkeys(column for cells in inputs for column in cells)
    metrics = sorted({name for result in results for name in result.get("metrics", {})})
    rows = []
    for cells, result in zip(inputs, results, strict=True):
        row = {column: cells.get(column) for column in columns}
        for name, value in _outcome(result, metrics).items():
            # The input's columns keep their names.
            while name in columns:
                name = "job." + name
            row[name] = value
        rows.append(row)
    return rows


def _input(result: JobResult) -> Row:
    content = result.get("payload", "").encode() or base64.b64decode(result.get("payloadBase64", ""))
    if not content:
        return {}
    value = decode_payload(content)
    return value if isinstance(value, dict) else {"payload": value}


def _outcome(result: JobResult, metrics: list[str]) -> dict[str, Any]:
    usage = result.get("usage", {})
    reported = result.get("metrics", {})
    return {
        "jobId": result.get("jobId"),
        "phase": result["phase"],
        "reason": result.get("reason"),
        "exitCode": result.get("exitCode"),
        **{f"metrics.{name}": float(reported[name]) if name in reported else None for name in metrics},
        "result": result.get("result"),
        "jobName": result["name"],
        "reportError": result.get("reportError"),
        "outputError": result.get("outputError"),
        "usage.seconds": usage.get("seconds"),
        "usage.cpuSeconds": usage.get("cpuSeconds"),
        "usage.peakMemoryBytes": usage.get("peakMemoryBytes"),
    }

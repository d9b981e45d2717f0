"""Turns the values of numpy, pandas and the like into JSON, with no need to import those."""

import dataclasses
import datetime
import decimal
import enum
import json
import math
import numbers
import os
import uuid
from collections.abc import Mapping
from typing import Any


def plain(value: Any) -> Any:
    """Gives a copy that JSON can hold. NaN becomes None, as it means "missing" in a table. Infinity becomes text."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if value is None or isinstance(value, (str, bool, int)):
        return value
    if isinstance(value, float):
        if math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return None if math.isnan(value) else float(value)
    if isinstance(value, Mapping):
        return {cell_text(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    return plain(_unwrap(value))


def _unwrap(value: Any) -> Any:
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # item() would make a datetime64 a count of nanoseconds.
    if isinstance(value, (decimal.Decimal, uuid.UUID)) or kind == "datetime64":
        return str(value)
    # item() would make a float32's 0.1 into 0.10000000149011612.
    if kind in ("float16", "float32"):
        return float(str(value))
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    for method in ("tolist", "item"):
        if hasattr(value, method):
            unwrapped = getattr(value, method)()
            if type(unwrapped) is not type(value):
                return unwrapped
    raise TypeError(f"a value of the type {kind} has no JSON form")


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def cell_text(value: object) -> str:
    """Gives a plain value as a command gets it: text as it is, None as nothing, and the rest as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json_text(value)

"""Turns the sums of usage into the rows of a table, with the columns of `batchyard usage -o csv`."""

import datetime
from collections.abc import Sequence

from ._rows import Row
from ._schemas import UsageRow

Day = str | datetime.date | datetime.timedelta


def day_text(name: str, day: Day | None) -> str | None:
    """Gives a day as the API takes it. A time with no zone is taken to be in UTC, as the days are."""
    if day is None or isinstance(day, str):
        return day
    if isinstance(day, datetime.timedelta):
        return f"{int(day.total_seconds())}s"
    if isinstance(day, datetime.datetime):
        in_utc = day.astimezone(datetime.timezone.utc) if day.tzinfo else day
        return in_utc.date().isoformat()
    if isinstance(day, datetime.date):
        return day.isoformat()
    raise TypeError(f'{name} takes a date, a datetime, a timedelta or text such as "7d", not {type(day).__name__}')


def usage_rows(usage: Sequence[UsageRow]) -> list[Row]:
    """Every dict has the same keys, and 0 for a resource that it did not use."""
    resources = sorted({resource for entry in usage for resource in entry["resourceSeconds"]})
    has_days = any("day" in entry for entry in usage)
    has_owners = any("owner" in entry for entry in usage)
    rows = []
    for entry in usage:
        row: Row = {}
        if has_days:
            row["day"] = entry.get("day")
        row["key"] = entry["key"]
        if has_owners:
            row["owner"] = entry.get("owner")
        row["jobs"] = entry["jobs"]
        for resource in resources:
            row[f"{resource}_seconds"] = float(entry["resourceSeconds"].get(resource, 0))
        rows.append(row)
    return rows

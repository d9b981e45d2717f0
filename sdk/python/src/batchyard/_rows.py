"""The rows of a sweep, and the ${row.NAME} placeholders that they fill."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._text import suggestion
from ._values import plain

PLACEHOLDER = re.compile(r"\$\{row\.([^}]*)\}")

MAX_ROWS = 100_000  # the most jobs in a batch

Row = dict[str, Any]


def matrix(**axes: Iterable[Any]) -> list[Row]:
    """Gives a row for every combination, as in `matrix(rate=[0.1, 0.01], depth=[2, 4, 8])`."""
    for name, values in axes.items():
        if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
            raise TypeError(f"{name} must be a list of values, as in {name}=[{values!r}]")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def read_rows(source: Any, *, may_be_empty: bool = False) -> list[Row]:
    """Gives a dict for each item of an iterable, or for each row of a table."""
    if isinstance(source, (str, bytes, os.PathLike)):
        raise TypeError("rows must be a list or a table; to use a file, read it first, as with csv.DictReader")
    if isinstance(source, Mapping):
        raise TypeError("rows must be a list, not a dict; for every combination of values, give batchyard.matrix(...)")
    rows = []
    # An endless iterator ends in an error, and does not fill the memory.
    for index, item in enumerate(itertools.islice(_records(source), MAX_ROWS + 1)):
        try:
            rows.append(_row(plain(item)))
        except TypeError as error:
            raise TypeError(f"row {index}: {error}") from None
    if not rows and not may_be_empty:
        raise ValueError("there are no rows")
    if len(rows) > MAX_ROWS:
        raise ValueError(f"there are over {MAX_ROWS} rows, which is the most for one batch")
    return rows


def _records(source: Any) -> Any:
    """Iterating over a table would give its columns, so each kind is asked for its rows."""
    if hasattr(source, "to_dicts"):  # Polars
        return source.to_dicts()
    if hasattr(source, "to_pylist"):  # Arrow
        return source.to_pylist()
    if hasattr(source, "columns") and hasattr(source, "to_dict"):  # pandas
        if len(set(source.columns)) != len(source.columns):
            raise ValueError("the table has two columns with the same name")
        return source.to_dict("records")
    return source


def _row(item: Any) -> Row:
    if isinstance(item, dict):
        return item
    if isinstance(item, list):
        return {str(position): cell for position, cell in enumerate(item, start=1)}
    return {"value": item}


def find_column(name: str, columns: list[str]) -> str:
    """Finds a column by its name, or else by the one name that differs only in case."""
    if name in columns:
        return name
    alike = [column for column in columns if column.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    advice = suggestion(name, columns) or f"; the columns are {columns[:20]}"
    raise ValueError(f"there is no column {name!r}{advice}")


def fill(value: Any, cell: Callable[[str], str]) -> Any:
    """Gives a copy of a setting in which each placeholder is replaced by its cell."""
    if isinstance(value, str):
        return PLACEHOLDER.sub(lambda match: cell(match[1].strip()), value)
    if isinstance(value, list):
        return [fill(item, cell) for item in value]
    if isinstance(value, dict):
        return {key: fill(item, cell) for key, item in value.items()}
    return value


def placeholders(value: Any) -> list[str]:
    """Names the columns that a setting uses."""
    if isinstance(value, str):
        return [name.strip() for name in PLACEHOLDER.findall(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [name for item in value for name in placeholders(item)]
    return []

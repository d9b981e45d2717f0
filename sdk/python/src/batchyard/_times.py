"""Start times, as the user gives them and as the API writes them."""

import datetime

_UTC = datetime.timezone.utc


def time_text(value: object, where: str) -> str:
    """Gives a time as the API takes it. A timedelta counts from now, and text is left for the server to read."""
    if isinstance(value, str):
        return value
    if isinstance(value, datetime.timedelta):
        value = datetime.datetime.now(_UTC) + value
    if not isinstance(value, datetime.datetime):
        raise TypeError(
            f'{where} takes a datetime, a timedelta or text such as "2027-03-01T22:00:00Z", not {type(value).__name__}'
        )
    # Such a time is local if it came from now(), and UTC if from utcnow(). A wrong guess would be hours off.
    if value.tzinfo is None:
        raise ValueError(f"{where} has no time zone: give it a tzinfo, or call .astimezone() on it to mean local time")
    return value.astimezone(_UTC).isoformat()


def read_time(text: str) -> datetime.datetime:
    """Reads a time in whole seconds. `fromisoformat` does not know "Z" before Python 3.11."""
    return datetime.datetime.strptime(text, "%Y-%m-%dT%H:%M:%S%z")

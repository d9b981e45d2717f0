"""The package's exceptions and its warning."""

import inspect
import warnings
from collections.abc import Sequence

from ._schemas import FieldError
from ._text import safe


class BatchyardError(Exception):
    """The base of this package's exceptions. A bad argument raises TypeError or ValueError instead."""


class APIError(BatchyardError):
    """The server refused a request. `details` has a field and a message for each problem."""

    def __init__(
        self,
        message: str,
        status: int = 0,
        reason: str = "",
        details: Sequence[FieldError] = (),
        retry_after: float = 0,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.reason = reason
        self.details = list(details)
        self.retry_after = retry_after

    def __str__(self) -> str:
        shown = 10
        problems = [f"{detail['field']}: {detail['message']}" for detail in self.details]
        unsaid = [problem for problem in problems if problem not in self.message]
        lines = [self.message, *unsaid[:shown]]
        if len(unsaid) > shown:
            lines.append(f"and {len(unsaid) - shown} more, in this error's details")
        return "\n  ".join(safe(line) for line in lines)


class Unauthorized(APIError):
    """The request had no valid token."""


class Forbidden(APIError):
    """The token's role does not allow the request."""


class NotFound(APIError):
    """There is no such component, batch, job, schedule or file."""


class Conflict(APIError):
    """The request does not fit the present state, or its idempotency key was used for another request."""


class Invalid(APIError):
    """The request has a bad value, or is too large."""


class Unavailable(APIError):
    """The server stayed busy, or without its storage, for all of `retry_for`."""


class Unreachable(BatchyardError):
    """No whole reply came from the server."""


class Unsupported(BatchyardError):
    """The server is too old for the request, or the component takes no files."""


class FileError(BatchyardError):
    """A file cannot be sent or saved. The message names it."""


class NotSucceeded(BatchyardError):
    """What `wait(check=True)` waited for has failed or was stopped."""


class WaitTimeout(BatchyardError, TimeoutError):
    """The `timeout` of a wait has passed. The jobs go on."""


class BatchyardWarning(UserWarning):
    """Something was accepted but looks wrong, some outputs are missing, or a wait may never end."""


def warn(message: str) -> None:
    """Warns, and blames the line that called into this package."""
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(safe(message), BatchyardWarning, stacklevel=level)

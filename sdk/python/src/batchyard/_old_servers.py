"""Keeps newer settings from a server of release 1.0.0, which would only warn of them and run the job without them.

A server is known by its routes: one that has the route of a feature also has its settings.
"""

import contextlib
from collections.abc import Iterator

from . import _routes
from ._errors import Forbidden, NotFound, Unsupported
from ._http import Transport
from ._requests import levels
from ._settings import Settings, snake_case


def check_settings(transport: Transport, request: Settings) -> None:
    """Raises Unsupported if the server would ignore where or when the request is to run."""
    placement = _given(request, "cluster", "replicas")
    if placement:
        require_clusters(transport, placement)
    timing = _given(request, "startAt", "open")
    if timing:
        require_schedules(transport, timing)


def require_clusters(transport: Transport, feature: str) -> None:
    """Raises Unsupported if the server is older than clusters and gangs, which came together."""
    # A job's own token may not use the route, but only a server that has the route says so.
    with newer_route(transport, feature), contextlib.suppress(Forbidden):
        transport.call(_routes.GET_CLUSTERS)


def require_schedules(transport: Transport, feature: str) -> None:
    """Does the same for schedules, start times and open batches, which came together too."""
    with newer_route(transport, feature), contextlib.suppress(Forbidden):
        transport.call(_routes.GET_SCHEDULES, mine=True)


@contextlib.contextmanager
def newer_route(transport: Transport, feature: str) -> Iterator[None]:
    """Turns the server's "no route" into Unsupported."""
    try:
        yield
    except NotFound as error:
        if not error.message.startswith("no route "):
            raise
        server = transport.address.server
        raise Unsupported(f"{server} is too old for {feature}: it needs release 1.1.0 or later") from error


def _given(request: Settings, *names: str) -> str:
    """Names those of these settings that the request has, at any level."""
    defaults, jobs = levels(request)
    given = [name for name in names if any(level.get(name) for level in (request, defaults, *jobs))]
    return " and ".join(map(snake_case, given))

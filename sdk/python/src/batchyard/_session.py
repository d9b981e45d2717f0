"""What a client shares with the batches, jobs and schedules that it hands out."""

from dataclasses import dataclass
from typing import Any

from ._http import Transport
from ._old_servers import check_settings
from ._routes import Route
from ._settings import Settings
from ._upload import upload_files


@dataclass(frozen=True)
class Session:
    transport: Transport
    progress: bool
    strict: bool

    def prepare(self, request: Settings) -> None:
        """Checks that the server is new enough for a request, and uploads the request's files."""
        check_settings(self.transport, request)
        upload_files(self.transport, request, self.progress)

    def start(self, route: Route, request: Settings, key: str | None, **parameters: object) -> Any:
        """Prepares a request, and then submits, adds or restarts with it."""
        self.prepare(request)
        return self.transport.start_work(route, request, key, strict=self.strict or None, **parameters)

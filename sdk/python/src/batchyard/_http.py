"""Requests to one server, with retries.

This uses http.client, which follows no redirect, so a token cannot be led to another address.
Every request that the package makes is safe to repeat: it reads, it is the same twice, or it has an idempotency key.
"""

import base64
import contextlib
import email.utils
import http.client
import json
import re
import ssl
import time
import urllib.parse
import urllib.request
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from . import _errors, _routes
from ._address import Address
from ._errors import APIError, BatchyardError, Unavailable, Unreachable, warn
from ._retry import FIRST_CONTACT_SECONDS, Backoff
from ._routes import Route
from ._schemas import Status
from ._text import safe
from ._values import json_text

T = TypeVar("T")

CHUNK_BYTES = 1 << 20
_CONNECT_SECONDS = 10.0
_REPLY_SECONDS = 180.0  # leaves the server time to store a batch of the largest size
_MAX_ERROR_BYTES = 4 << 20

_ERROR_TYPES: dict[int, type[APIError]] = {
    400: _errors.Conflict,
    401: _errors.Unauthorized,
    403: _errors.Forbidden,
    404: _errors.NotFound,
    408: Unavailable,
    409: _errors.Conflict,
    413: _errors.Invalid,
    422: _errors.Invalid,
    429: Unavailable,
    502: Unavailable,
    503: Unavailable,
    504: Unavailable,
}


class Body(NamedTuple):
    content_type: str
    size: int
    chunks: Iterable[bytes]


class Reply:
    """A successful reply whose body is still to be read."""

    def __init__(self, response: http.client.HTTPResponse, address: Address) -> None:
        self.status = response.status
        self.headers = response.headers
        self._response = response
        self._server = address.server

    def chunks(self) -> Iterator[bytes]:
        """Gives the body as it arrives, and raises Unreachable if it breaks off."""
        try:
            while chunk := self._response.read1(CHUNK_BYTES):
                yield chunk
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(f"the reply from {self._server} broke off: {safe(str(error))}") from error
        # http.client does not complain of a body that is shorter than its Content-Length.
        if self._response.length:
            raise Unreachable(f"the reply from {self._server} broke off")

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def json(self) -> Any:
        return self._decode(self.read())

    def json_lines(self) -> list[Any]:
        return [self._decode(line) for line in self.read().splitlines() if line]

    def _decode(self, text: bytes) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            raise BatchyardError(f"{self._server} did not answer with Batchyard's JSON: check the address") from None


class Transport:
    def __init__(
        self,
        address: Address,
        token: str,
        *,
        ca_file: str | None,
        retry_for: float,
        expect_server: bool = False,
        reply_seconds: float = _REPLY_SECONDS,
    ) -> None:
        token = token.strip()
        # http.client would refuse it too, but would put the token into its message.
        if re.search(r"[\x00-\x1f\x7f]", token):
            raise ValueError("the token has a line break or another control character in it")
        self.address = address
        self.retry_for = retry_for
        self._token = token
        self._expect_server = expect_server
        self._reply_seconds = reply_seconds
        self._tls = ssl.create_default_context(cafile=ca_file) if address.server.scheme == "https" else None

    def call(self, route: Route, body: object = None, /, **parameters: object) -> Any:
        """Sends a request with retries, and decodes its reply."""
        return self.fetch(route, Reply.json, body, **parameters)

    def start_work(self, route: Route, body: object, key: str | None, /, **parameters: object) -> Any:
        """Submits, adds or restarts. Every try has the same key, so the work happens once."""
        parameters[_routes.IDEMPOTENCY_KEY] = key or str(uuid.uuid4())
        reply = self.call(route, body, **parameters)
        pass_on_warnings(reply)
        return reply

    def fetch(self, route: Route, read: Callable[[Reply], T], body: object = None, /, **parameters: object) -> T:
        """Sends a request until `read` has had a whole reply."""
        content = None
        if body is not None:
            text = json_text(body).encode()
            content = Body("application/json", len(text), [text])

        def send() -> T:
            with self.open(route, parameters, content) as reply:
                return read(reply)

        return self.retry(send, Backoff())

    def retry(self, send: Callable[[], T], backoff: Backoff) -> T:
        while True:
            try:
                return send()
            except Unavailable as error:
                if not backoff.pause(self.retry_for, at_least=error.retry_after):
                    raise
            except Unreachable as error:
                if self._expect_server:
                    if not backoff.pause(self.retry_for):
                        raise
                elif not backoff.pause(min(self.retry_for, FIRST_CONTACT_SECONDS)):
                    advice = "Start a server with `batchyard dev`, or name one with Client(url) or BATCHYARD_URL"
                    raise Unreachable(f"{error}. {advice}") from error.__cause__

    @contextlib.contextmanager
    def open(self, route: Route, parameters: Mapping[str, object], body: Body | None = None) -> Iterator[Reply]:
        """Sends a request once."""
        target, headers = route.target(parameters)
        server = self.address.server
        with contextlib.closing(self._connection()) as connection:
            try:
                response = self._exchange(connection, route.method, self.address.api_path + target, headers, body)
            except (OSError, http.client.HTTPException) as error:
                # Waiting cures neither a certificate that is not trusted nor HTTPS sent to a server of plain HTTP.
                if isinstance(error, ssl.SSLCertVerificationError):
                    raise BatchyardError(f"{server} is not trusted; give its authority as ca_file=: {error}") from error
                if isinstance(error, ssl.SSLError) and not self._expect_server:
                    raise BatchyardError(f"{server} does not speak HTTPS: {error}") from error
                raise Unreachable(f"no reply from {server}: {safe(str(error))}") from error
            with response:
                if response.status not in (200, 206):
                    raise self._refusal(response)
                yield Reply(response, self.address)

    def _connection(self) -> http.client.HTTPConnection:
        server = self.address.server
        timeout = min(_CONNECT_SECONDS, self._reply_seconds)
        # Plain HTTP never goes through a proxy, which could read the token.
        if self._tls is None:
            return http.client.HTTPConnection(server.host, server.port, timeout=timeout)
        proxy = _proxy_for(server.host)
        if proxy is None:
            return http.client.HTTPSConnection(server.host, server.port, timeout=timeout, context=self._tls)
        tunnel = http.client.HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=timeout, context=self._tls)
        headers = {}
        if proxy.username:
            login = urllib.parse.unquote(f"{proxy.username}:{proxy.password or ''}")
            headers["Proxy-Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
        tunnel.set_tunnel(server.host, server.port, headers)
        return tunnel

    def _exchange(
        self, connection: http.client.HTTPConnection, method: str, path: str, extra: dict[str, str], body: Body | None
    ) -> http.client.HTTPResponse:
        headers = {name: value.encode() for name, value in extra.items()}
        headers["User-Agent"] = b"batchyard-python"
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}".encode()
        if body is not None:
            headers["Content-Type"] = body.content_type.encode()
            headers["Content-Length"] = str(body.size).encode()

        connection.connect()
        self._expect_server = True
        connection.sock.settimeout(self._reply_seconds)
        # A server that refuses a long body hangs up before it has all been sent. Its reply still says why.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            connection.request(method, path, None if body is None else body.chunks, headers)
        return connection.getresponse()

    def _refusal(self, response: http.client.HTTPResponse) -> APIError:
        status = _read_status(response)
        message = status.get("message") or f"{self.address.server} answered {response.status} {response.reason}"
        if 300 <= response.status < 400:
            location = response.headers.get("Location")
            message = f"{self.address.server} redirects to {location}; if you trust that address, give it instead"
        if response.status == 401 and not self._token:
            message += " (no token was sent: give token=, or set BATCHYARD_TOKEN with this server as BATCHYARD_URL)"
        error_type = _ERROR_TYPES.get(response.status, APIError)
        retry_after = _retry_after(response.headers.get("Retry-After", ""))
        return error_type(message, response.status, status.get("reason", ""), status.get("details", []), retry_after)


def pass_on_warnings(reply: Status) -> None:
    for warning in reply.get("warnings", []):
        warn(warning)


def _read_status(response: http.client.HTTPResponse) -> Status:
    """Reads an error's body. That of a proxy, which may be anything, counts as empty."""
    try:
        body = json.loads(response.read(_MAX_ERROR_BYTES))
    except (OSError, ValueError, http.client.HTTPException):
        return {}
    if not isinstance(body, dict) or body.get("status") != "Failure" or not isinstance(body.get("message"), str):
        return {}
    return Status(message=body["message"], reason=body.get("reason", ""), details=body.get("details", []))


def _retry_after(header: str) -> float:
    """Reads Retry-After, which is seconds or a date."""
    if header.strip().isdecimal():
        return float(header)
    date = email.utils.parsedate_tz(header)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else 0


def _proxy_for(host: str) -> urllib.parse.SplitResult | None:
    proxy = urllib.request.getproxies().get("https")
    loopback = host in ("localhost", "::1") or re.fullmatch(r"127[.\d]+", host)
    if not proxy or loopback or urllib.request.proxy_bypass(host):
        return None
    return urllib.parse.urlsplit(proxy if "://" in proxy else "http://" + proxy)

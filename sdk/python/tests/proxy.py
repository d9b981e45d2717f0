"""A proxy on loopback that records requests, and fails as a network or a dying replica would."""

import contextlib
import http.client
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Request:
    line: str  # such as "POST /batches?jobs=false", without /api/v1
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None  # how many bytes of the body get through


def answer(status, body=b"", **headers):
    """A fault that answers in the server's place."""
    return lambda forward: Reply(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def drop_request(forward):
    return None


def drop_reply(forward):
    forward()


def cut_reply(at):
    def fault(forward):
        reply = forward()
        reply.cut_at = at
        return reply

    return fault


def change_reply(change):
    def fault(forward):
        reply = forward()
        reply.body = change(reply.body)
        return reply

    return fault


class Proxy(ThreadingHTTPServer):
    """With no `upstream` it answers every request with an empty object."""

    def __init__(self, upstream=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.upstream = upstream
        self._requests = []
        self._faults = []
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fail(self, pattern, *faults):
        """Gives each of the next requests that match one fault."""
        with self._lock:
            self._faults += [(pattern, fault) for fault in faults]

    def seen(self, pattern=""):
        with self._lock:
            return [request for request in self._requests if re.match(pattern, request.line)]

    def record(self, request):
        """Gives the request's fault, if it has one."""
        with self._lock:
            self._requests.append(request)
            for index, (pattern, _) in enumerate(self._faults):
                if re.match(pattern, request.line):
                    return self._faults.pop(index)[1]
        return None


class _Handler(BaseHTTPRequestHandler):
    def _relay(self):
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size)
        if len(body) < size:
            return  # the client gave up, and the server would wait for the rest
        request = Request(f"{self.command} {self.path.partition('/api/v1')[2]}", dict(self.headers), body)
        fault = self.server.record(request) or (lambda forward: forward())
        reply = fault(lambda: self._forward(request))
        if reply is None:
            return
        with contextlib.suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            for name, value in {**reply.headers, "Content-Length": len(reply.body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body[: reply.cut_at])

    do_CONNECT = do_DELETE = do_GET = do_POST = do_PUT = _relay

    def _forward(self, request):
        if self.server.upstream is None:
            return Reply(200, b"{}")
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.server.upstream).netloc)) as connection:
            connection.request(self.command, self.path, request.body, request.headers)
            response = connection.getresponse()
            headers = {name: value for name, value in response.getheaders() if name != "Transfer-Encoding"}
            return Reply(response.status, response.read(), headers)

    def log_message(self, *_):
        pass

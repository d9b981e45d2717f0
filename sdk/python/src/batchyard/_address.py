"""Where the server is, and which token may go there."""

import os
import re
import urllib.parse
from pathlib import Path
from typing import NamedTuple

DEFAULT_URL = "http://127.0.0.1:8080"


class Server(NamedTuple):
    """An installation. All of its components take the same tokens."""

    scheme: str
    host: str
    port: int
    prefix: str  # the path under which a proxy serves it

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}{self.prefix}"


class Address(NamedTuple):
    server: Server
    component: str  # empty for the server's default

    @property
    def api_path(self) -> str:
        component = f"/components/{self.component}" if self.component else ""
        return f"{self.server.prefix}{component}/api/v1"


def parse_address(url: str, component: str = "") -> Address:
    """Accepts an address with or without its scheme, a component's path and /api/v1."""
    url = url.strip()
    if "@" in url:
        raise ValueError("the server's address cannot hold a user or a password: give the token as token=")
    not_a_url = ValueError(f"the server's address must be a URL such as {DEFAULT_URL}, not {url!r}")
    try:
        parts = urllib.parse.urlsplit(url if "://" in url else "http://" + url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        raise not_a_url from None
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\x00-\x20]", url):
        raise not_a_url

    path = urllib.parse.quote(parts.path, safe="/%").rstrip("/").removesuffix("/api/v1")
    named = re.search(r"/components/([^/]+)$", path)
    if named:
        path = path[: named.start()]
        component = component or named[1]
    # A name with a dot or a slash would lead to another path, and perhaps to the default component.
    if not re.fullmatch(r"[A-Za-z0-9_-]*", component):
        raise ValueError(f"{component!r} is not the name of a component")
    return Address(Server(parts.scheme, parts.hostname, port, path), component)


def default_token(server: Server) -> str:
    """Gives the environment's token, unless BATCHYARD_URL says that it belongs to another server."""
    home = os.environ.get("BATCHYARD_URL")
    if home and not _names(home, server):
        return ""
    token = os.environ.get("BATCHYARD_TOKEN")
    if token:
        return token
    # A job's token is good only at the address that came with it.
    return job_token() if home else ""


def job_token() -> str:
    file = os.environ.get("BATCHYARD_TOKEN_FILE")
    return Path(file).read_text(encoding="utf-8-sig") if file else ""


def _names(url: str, server: Server) -> bool:
    try:
        return parse_address(url).server == server
    except ValueError:
        return False

"""A job's payload, on its way in and on its way out."""

import base64
import json
import os
from pathlib import Path
from typing import Any

from ._values import cell_text, plain


def payload(default: Any = None, *, raw: bool = False) -> Any:
    """Inside a job, gives its payload. After `Client.map` that is its row, as a dict.

    A JSON object or list is decoded. Other text is a str. Anything else, and everything with `raw`, is bytes.
    With no payload, as outside a job, it gives `default`.
    """
    file = os.environ.get("BATCHYARD_PAYLOAD_FILE")
    if not file:
        return default
    try:
        content = Path(file).read_bytes()
    except FileNotFoundError:
        return default
    return content if raw else decode_payload(content)


def decode_payload(content: bytes) -> Any:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return content
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return text
    # Text such as 1.10 or true is valid JSON by accident, and must not change.
    return value if isinstance(value, (dict, list)) else text


def payload_fields(value: object) -> dict[str, str]:
    """Gives the field of a job's description that carries this payload."""
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"payloadBase64": base64.b64encode(value).decode()}
    return {"payload": cell_text(plain(value))}

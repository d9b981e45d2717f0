"""Constants and helpers for the tests."""

import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TOKEN = "the-submitter-token"
VIEWER_TOKEN = "the-viewer-token"

# Seconds after which a wait fails. On a busy machine a pod can take half a minute to start.
PATIENCE = 120


def until(condition, patience=PATIENCE):
    """Polls until the condition gives something true, and gives that."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def write(path, content="x"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tree(folder):
    """Gives the bytes of each file below a folder, by its path there."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

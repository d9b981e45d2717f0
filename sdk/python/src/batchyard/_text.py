"""Words for people. Ids and messages are written by other people's jobs, so they pass through `safe`."""

import difflib
import unicodedata
from collections.abc import Iterable

from ._schemas import Counts

# Control and formatting characters, halves of surrogate pairs, and separators of lines and paragraphs.
_UNSAFE_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


def safe(text: str) -> str:
    """Escapes each character that could move the cursor, start an escape sequence or reorder a line."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in _UNSAFE_CATEGORIES else c for c in text)


def short_name(name: str) -> str:
    """A whole name would leave no room on a line of progress for why jobs wait."""
    return name.rpartition("-")[2]


def size_text(size: float) -> str:
    if size < 1024:
        return f"{size:.0f} B"
    for unit in ("KiB", "MiB", "GiB"):
        size /= 1024
        if size < 1024:
            return f"{size:.1f} {unit}"
    return f"{size / 1024:.1f} TiB"


def count_text(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def counts_text(counts: Counts) -> str:
    """Puts jobs by phase into words, and leaves out the zeros."""
    parts = {
        "succeeded": counts["succeeded"],
        "failed": counts["failed"],
        "stopped": counts["stopped"],
        "running": counts["running"],
        "starting": counts["active"] - counts["running"],
        "waiting": counts["waiting"],
    }
    return ", ".join(f"{count} {word}" for word, count in parts.items() if count > 0) or "no jobs"


def suggestion(name: str, known: Iterable[str]) -> str:
    """Ends a message about an unknown name with the nearest known one, if any is near."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""

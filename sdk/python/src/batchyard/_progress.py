"""One line of progress, in a terminal or a notebook. Anywhere else it shows nothing."""

import contextlib
import shutil
import sys
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from ._text import safe

_BAR_WIDTH = 10


class Display:
    """Shows nothing. Its subclasses draw."""

    visible = False

    def __init__(self) -> None:
        self._shown = ""

    def show(self, fraction: float, text: str) -> None:
        filled = int(_BAR_WIDTH * min(max(fraction, 0), 1))
        line = f"[{'#' * filled}{'-' * (_BAR_WIDTH - filled)}] {safe(text)}"
        if line != self._shown:
            self._draw(line)
            self._shown = line

    def _draw(self, line: str) -> None:
        pass

    def close(self) -> None:
        pass


class _Terminal(Display):
    visible = True

    def _draw(self, line: str) -> None:
        self._write("\r" + _fit(line))

    def close(self) -> None:
        # The last line may say why jobs failed, so it is written in full.
        if self._shown:
            self._write("\r" + _fit("") + "\r" + self._shown + "\n")

    def _write(self, text: str) -> None:
        # A terminal that has gone must not end a transfer.
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()


class _Notebook(Display):
    """Updates one output of the cell. That is plain text, so nothing in it is taken for HTML."""

    visible = True

    def __init__(self, display: Callable[..., Any]) -> None:
        super().__init__()
        self._display = display
        self._output: Any = None

    def _draw(self, line: str) -> None:
        content = {"text/plain": line}
        if self._output is None:
            self._output = self._display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)


@contextlib.contextmanager
def open_display(wanted: bool) -> Iterator[Display]:
    display = _choose() if wanted else Display()
    try:
        yield display
    finally:
        display.close()


def _choose() -> Display:
    # A notebook has already imported IPython. Only there does its shell have a kernel.
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return _Notebook(sys.modules["IPython.display"].display)
    if sys.stderr is not None and sys.stderr.isatty():
        return _Terminal()
    return Display()


def _fit(line: str) -> str:
    """Cuts or pads a line to the terminal's width. A line that wraps could not be drawn over."""
    room = shutil.get_terminal_size().columns - 1
    kept = ""
    for character in line:
        width = 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > room:
            break
        kept += character
        room -= width
    return kept + " " * room

"""Runs several transfers at once, and shows how far they have got."""

import collections
import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from pathlib import Path
from typing import TypeVar

from ._errors import FileError
from ._http import CHUNK_BYTES
from ._progress import Display
from ._text import size_text

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKERS = 4
_REDRAW_SECONDS = 0.2


class _Cancelled(Exception):
    """Ends a transfer once another has failed, or after Ctrl-C."""


class Meter:
    """Counts what all workers have done, and tells them when to stop."""

    def __init__(self, display: Display, label: str, total: int, unit: Callable[[int], str] = size_text) -> None:
        self._display = display
        self._label = label
        self._total = total
        self._unit = unit
        self._done = 0
        self._lock = threading.Lock()
        self._cancelled = False

    def add(self, amount: int) -> None:
        """Counts work. A negative amount takes back what must be done again."""
        self.stop_if_cancelled()
        with self._lock:
            self._done += amount

    def stop_if_cancelled(self) -> None:
        if self._cancelled:
            raise _Cancelled

    def cancel(self) -> None:
        self._cancelled = True

    def draw(self) -> None:
        fraction = self._done / self._total if self._total else 1
        self._display.show(fraction, f"{self._label}: {self._unit(self._done)} of {self._unit(self._total)}")


def run_all(work: Callable[[Item], Result], items: Sequence[Item], meter: Meter) -> list[Result]:
    """Gives the result for each item, in order. The first failure stops the rest, and is raised."""
    results: dict[int, Result] = {}
    queue = collections.deque(enumerate(items))

    def work_off() -> None:
        while True:
            meter.stop_if_cancelled()
            try:
                index, item = queue.popleft()
            except IndexError:
                return
            results[index] = work(item)

    pool = futures.ThreadPoolExecutor(_WORKERS, thread_name_prefix="batchyard")
    try:
        running = {pool.submit(work_off) for _ in range(_WORKERS)}
        # Only this thread draws: a notebook puts other threads' output into whichever cell ran last.
        while running:
            ended, running = futures.wait(running, _REDRAW_SECONDS, futures.FIRST_EXCEPTION)
            for worker in ended:
                worker.result()
            meter.draw()
    finally:
        # The workers stop at their next chunk. One may be waiting on the network, and Ctrl-C must not wait with it.
        meter.cancel()
        pool.shutdown(wait=False)
    return [results[index] for index in range(len(items))]


def read_chunks(source: Path) -> Iterator[bytes]:
    """Raises FileError, since an OSError in the middle of an upload would be taken for the network's."""
    try:
        with source.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise FileError(f"cannot read {str(source)!r}: {error.strerror}") from error


def digest_of(source: Path, on_read: Callable[[int], None]) -> str:
    digest = hashlib.sha256()
    for chunk in read_chunks(source):
        digest.update(chunk)
        on_read(len(chunk))
    return digest.hexdigest()

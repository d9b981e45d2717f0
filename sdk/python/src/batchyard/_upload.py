"""Uploads the files of a request, and puts their ids in their place."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from . import _routes
from ._errors import FileError, Forbidden, NotFound, Unsupported
from ._http import Body, Transport
from ._local_files import FileSet, LocalFile, collect
from ._progress import Display, open_display
from ._requests import levels
from ._retry import Backoff
from ._schemas import Component, FileDigests, FileLimits, InputFile, UploadedFile
from ._settings import Settings
from ._text import count_text, size_text
from ._transfers import Meter, digest_of, read_chunks, run_all

# A server of release 1.0.0 only warns of these, and would run the job without them.
_NEWER_SETTINGS = ("files", "outputs", "upstream", "dependencyRule")
_MAX_DIGESTS = 10_000  # in one request


def upload_files(transport: Transport, request: Settings, progress: bool) -> None:
    """Checks every file against the limits, and only then uploads those that the server lacks."""
    defaults, jobs = levels(request)
    newer = [name for name in _NEWER_SETTINGS if any(level.get(name) for level in (request, defaults, *jobs))]
    if not newer:
        return
    shared = collect(defaults.get("files", []))
    own = [collect(job.get("files", [])) for job in jobs]

    limits = _limits(transport, newer)
    if limits is not None and "files" in newer:
        check_limits(shared, own, limits)

    sets = [shared, *own]
    local = {file.source: file for files in sets for file in files.values() if isinstance(file, LocalFile)}
    with open_display(progress) as display:
        ids = _upload_missing(transport, list(local.values()), display) if local else {}
    for level, files in zip([defaults, *jobs], sets, strict=True):
        if files:
            level["files"] = [_input_file(path, file, ids) for path, file in files.items()]


def _limits(transport: Transport, needed: list[str]) -> FileLimits | None:
    """Gives None where the caller may not read the limits, as a job may not. The server still enforces them."""
    server = transport.address.server
    too_old = Unsupported(f"{server} is too old for {', '.join(needed)}: it needs release 1.1.0 or later")
    try:
        components: list[Component] = transport.call(_routes.GET_COMPONENTS)
    except Forbidden:
        if not _has_file_routes(transport):
            raise too_old from None
        return None
    if any("files" not in component for component in components):
        raise too_old
    name = transport.address.component
    for component in components:
        # A component's own port lists that component alone, though it may not be the default.
        if component["name"] == name or (not name and (component.get("default") or len(components) == 1)):
            return component["files"]
    return None


def _has_file_routes(transport: Transport) -> bool:
    try:
        transport.call(_routes.REUSE_FILES, FileDigests(sha256=[]))
    except NotFound:
        return False
    except Forbidden:
        pass  # the submit will say what the caller may not do
    return True


def check_limits(shared: FileSet, own: list[FileSet], limits: FileLimits) -> None:
    if not limits["allowed"]:
        raise Unsupported("this component takes no files; its configuration needs allowFiles: true")
    for files in (shared, *own):
        for file in files.values():
            if isinstance(file, LocalFile) and file.size > limits["maxFileBytes"]:
                raise FileError(f"{str(file.source)!r} is {_over(file.size, limits['maxFileBytes'])} for a file")

    # A job's own file takes the place of a shared one with the same path.
    shared_bytes = sum(map(_size, shared.values()))
    for index, files in enumerate(own):
        subject = "the job" if len(own) == 1 else f"job {index}"
        replaced = [shared[path] for path in files if path in shared]
        count = len(shared) - len(replaced) + len(files)
        if count > limits["maxJobFiles"]:
            first_over = [*{**shared, **files}][limits["maxJobFiles"]]
            raise FileError(
                f"{subject} has {count} files, and the limit of {limits['maxJobFiles']} is passed at {first_over!r}"
            )
        size = shared_bytes - sum(map(_size, replaced)) + sum(map(_size, files.values()))
        if size > limits["maxJobBytes"]:
            merged = {**shared, **files}
            largest = max(merged.items(), key=lambda item: _size(item[1]))[0]
            raise FileError(
                f"the files of {subject} are {_over(size, limits['maxJobBytes'])}; the largest is {largest!r}"
            )


def _size(file: LocalFile | InputFile) -> int:
    return file.size if isinstance(file, LocalFile) else 0


def _over(size: int, limit: int) -> str:
    return f"{size_text(size)} ({size} bytes), over the limit of {size_text(limit)}"


def _input_file(path: str, file: LocalFile | InputFile, ids: dict[Path, str]) -> InputFile:
    if not isinstance(file, LocalFile):
        return file
    input_file = InputFile(path=path, id=ids[file.source])
    if file.executable:
        input_file["executable"] = True
    return input_file


def _upload_missing(transport: Transport, files: list[LocalFile], display: Display) -> dict[Path, str]:
    """Gives each file's id. Files with the same bytes are sent once."""
    reading = Meter(display, f"Checking {count_text(len(files), 'file')}", sum(file.size for file in files))
    digests = run_all(lambda file: digest_of(file.source, reading.add), files, reading)
    by_digest = dict(zip(digests, files, strict=True))

    ids = _stored_ids(transport, list(by_digest))
    missing = [digest for digest in by_digest if digest not in ids]
    if missing:
        size = sum(by_digest[digest].size for digest in missing)
        sending = Meter(display, f"Uploading {count_text(len(missing), 'file')}", size)
        new_ids = run_all(lambda digest: _Upload(transport, by_digest[digest], digest, sending).run(), missing, sending)
        ids.update(zip(missing, new_ids, strict=True))
    else:
        display.show(1, f"{count_text(len(files), 'file')}, already uploaded")
    return {file.source: ids[digest] for file, digest in zip(files, digests, strict=True)}


def _stored_ids(transport: Transport, digests: list[str]) -> dict[str, str]:
    ids = {}
    for start in range(0, len(digests), _MAX_DIGESTS):
        asked = FileDigests(sha256=digests[start : start + _MAX_DIGESTS])
        try:
            stored: list[UploadedFile] = transport.call(_routes.REUSE_FILES, asked)
        except NotFound as error:
            # While replicas are being upgraded, an older one may answer.
            raise Unsupported(f"{transport.address.server} takes no files: {error}") from error
        ids.update({file["sha256"]: file["id"] for file in stored})
    return ids


class _Upload:
    """One file on its way to the server. Each try starts from its first byte."""

    def __init__(self, transport: Transport, file: LocalFile, digest: str, meter: Meter) -> None:
        self._transport = transport
        self._file = file
        self._digest = digest
        self._meter = meter
        self._backoff = Backoff()
        self._sent = 0
        self._furthest = 0

    def run(self) -> str:
        uploaded = self._transport.retry(self._try, self._backoff)
        if uploaded["sha256"] != self._digest:
            raise FileError(f"{str(self._file.source)!r} arrived with another digest")
        return uploaded["id"]

    def _try(self) -> UploadedFile:
        self._meter.add(-self._sent)
        self._sent = 0
        name = self._file.source.name.encode(errors="replace").decode()
        body = Body("application/octet-stream", self._file.size, self._chunks())
        with self._transport.open(_routes.CREATE_FILE, {"sha256": self._digest, "path": name}, body) as reply:
            uploaded: UploadedFile = reply.json()
        return uploaded

    def _chunks(self) -> Iterator[bytes]:
        changed = FileError(f"{str(self._file.source)!r} changed while it was being uploaded")
        digest = hashlib.sha256()
        for chunk in read_chunks(self._file.source):
            digest.update(chunk)
            self._sent += len(chunk)
            if self._sent > self._file.size:
                raise changed
            self._meter.add(len(chunk))
            yield chunk
            if self._sent > self._furthest:
                self._furthest = self._sent
                self._backoff.reset()
        if self._sent != self._file.size or digest.hexdigest() != self._digest:
            raise changed

"""Finds the files that a `files` setting names, and gives each its path in the job."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ._errors import FileError, warn
from ._paths import path_fault
from ._schemas import InputFile

LocalPath = str | os.PathLike[str]
Files = LocalPath | Mapping[str, LocalPath] | Iterable[LocalPath | Mapping[str, Any]]

# An entry is one item of `files`: {"local": PATH}, with "path" if the user chose that, or an uploaded InputFile.
# It is a dict of text, so that a row can fill it in.
Entry = dict[str, Any]

_SKIPPED = (".git", "__pycache__")
_MOST_FILES = 100_000  # ends the search of a folder that was named by mistake, such as a home directory


class LocalFile(NamedTuple):
    source: Path
    size: int
    executable: bool


# One job's files, or those that a batch's jobs share, by their path in the job.
FileSet = dict[str, LocalFile | InputFile]


def file_entries(files: Any) -> list[Entry]:
    if isinstance(files, (str, os.PathLike)):
        return [{"local": os.fspath(files)}]
    if isinstance(files, Mapping):
        return [{"path": _text(path), "local": _text(local)} for path, local in files.items()]
    if isinstance(files, bytes) or not isinstance(files, Iterable) or hasattr(files, "read"):
        raise TypeError(f"files takes paths, or a dict from paths in the job to local ones, not {type(files).__name__}")
    entries: list[Entry] = []
    for item in files:
        uploaded = isinstance(item, Mapping) and {"path", "id"} <= item.keys() <= {"path", "id", "executable"}
        entries += [dict(item)] if uploaded else file_entries(item)
    return entries


def _text(path: object) -> str:
    if isinstance(path, str):
        return path
    if isinstance(path, os.PathLike):
        return Path(path).as_posix()
    raise TypeError(f"a dict in files maps a path in the job to a local path, and {type(path).__name__} is no path")


def collect(entries: list[Entry]) -> FileSet:
    found: FileSet = {}
    for entry in entries:
        for path, file in _expand(entry):
            fault = path_fault(path)
            if fault:
                raise FileError(f"a job cannot have the file {path!r}: its path {fault}")
            earlier = found.setdefault(path, file)
            if not _same(earlier, file):
                raise _clash(earlier, file, path)
            if len(found) > _MOST_FILES:
                raise FileError(f"there are over {_MOST_FILES} files, the last of them {_origin(file)!r}: name fewer")
    for path, file in found.items():
        for folder in map(str, PurePosixPath(path).parents):
            if folder in found:
                raise _clash(found[folder], file, folder)
    return found


def _clash(one: LocalFile | InputFile, other: LocalFile | InputFile, path: str) -> FileError:
    return FileError(
        f"{_origin(one)!r} and {_origin(other)!r} both need the path {path!r} in the job; "
        "give files a dict from paths in the job to local ones"
    )


def _expand(entry: Entry) -> Iterator[tuple[str, LocalFile | InputFile]]:
    if "local" not in entry:
        yield entry["path"], InputFile(path=entry["path"], id=entry["id"], executable=entry.get("executable", False))
        return
    # An empty path would mean all of the current directory.
    if not entry["local"]:
        raise FileError("a path in files is empty")
    local = os.path.expanduser(entry["local"])
    if "path" in entry:
        yield from _files_of(Path(local), entry["path"].removeprefix("./").removesuffix("/"))
        return
    for source in _matches(local):
        yield from _files_of(source, _path_in_job(source))


def _matches(local: str) -> list[Path]:
    if os.path.lexists(local) or not re.search(r"[*?[]", local):
        return [Path(local)]
    if "**" in local:
        raise FileError(f"{local!r}: ** is not supported; name the folder to get all that is below it")
    matches = sorted(glob.glob(local))
    if not matches:
        raise FileError(f"no file matches {local!r}")
    return [Path(match) for match in matches]


def _path_in_job(source: Path) -> str:
    """A relative path inside the current directory keeps its path, and any other gets its base name."""
    tidy = Path(os.path.normpath(source))
    if tidy.anchor or tidy.parts[:1] == ("..",):
        return os.path.basename(os.path.abspath(source))
    return tidy.as_posix()


def _files_of(source: Path, path: str) -> Iterator[tuple[str, LocalFile]]:
    """Gives the one file at `source`, or all those below it."""
    count = 0
    try:
        mode = source.stat().st_mode
        if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            raise FileError(f"{str(source)!r} is neither a file nor a folder; save it as a file first")
        for found in _walk(source, "" if path == "." else path, ()):
            count += 1
            yield found
    except OSError as error:
        raise FileError(f"cannot read {os.fspath(error.filename or source)!r}: {error.strerror}") from error
    if count == 0:
        raise FileError(f"the folder {str(source)!r} has no files to send")


def _walk(source: Path, path: str, entered: tuple[Path, ...]) -> Iterator[tuple[str, LocalFile]]:
    """Follows links, since the job needs what they lead to. `entered` has the real paths of the folders above."""
    if source.is_symlink() and not source.exists():
        warn(f"{str(source)!r} is a link that leads nowhere, and is left out")
        return
    status = source.stat()
    if stat.S_ISREG(status.st_mode):
        yield path, LocalFile(source, status.st_size, bool(status.st_mode & 0o111))
        return
    if not stat.S_ISDIR(status.st_mode):
        warn(f"{str(source)!r} is neither a file nor a folder, and is left out")
        return
    real = source.resolve()
    if any(above.is_relative_to(real) for above in entered):
        warn(f"{str(source)!r} is a link to a folder that holds it, and is left out")
        return
    for name in sorted(os.listdir(source)):
        if name not in _SKIPPED:
            yield from _walk(source / name, f"{path}/{name}" if path else name, (*entered, real))


def _same(one: LocalFile | InputFile, other: LocalFile | InputFile) -> bool:
    if one == other:
        return True
    return isinstance(one, LocalFile) and isinstance(other, LocalFile) and one.source.samefile(other.source)


def _origin(file: LocalFile | InputFile) -> str:
    return str(file.source) if isinstance(file, LocalFile) else file["id"]

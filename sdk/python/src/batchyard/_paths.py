"""Which paths a file can have inside a job's directory. The server has the same rule."""

import re
import sys

_MAX_PATH_BYTES = 1024
_MAX_NAME_BYTES = 255

# On Windows such a name is a drive, a stream or a device, is refused, or loses its end.
_UNFIT_FOR_WINDOWS = re.compile(r'[:<>"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)', re.I)


def path_fault(path: str) -> str:
    """Says why a file cannot have this path, or is empty. A path that passes cannot leave its directory."""
    if not path:
        return "is empty"
    if re.search("[\ud800-\udfff]", path):
        return "is not UTF-8"
    if len(path.encode()) > _MAX_PATH_BYTES:
        return f"is longer than {_MAX_PATH_BYTES} bytes"
    if re.search(r"[\x00-\x1f\x7f-\x9f]", path):
        return "has a control character"
    if "\\" in path:
        return "has a backslash; put / between folders"
    if path.startswith("/"):
        return "must be relative, with no / at its start"
    for name in path.split("/"):
        if name in ("", ".", ".."):
            return 'has "." or ".." or nothing in the place of a name'
        if len(name.encode()) > _MAX_NAME_BYTES:
            return f"has a name that is longer than {_MAX_NAME_BYTES} bytes"
    return ""


def local_path_fault(path: str, platform: str = sys.platform) -> str:
    """Is `path_fault` for a path that is to be written on this machine."""
    if platform == "win32" and any(_UNFIT_FOR_WINDOWS.search(name) for name in path.split("/")):
        return "is not allowed on Windows"
    return path_fault(path)

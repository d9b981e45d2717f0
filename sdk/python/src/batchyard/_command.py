"""A job's command, which must arrive exactly as it was given."""

import re
import shlex
from collections.abc import Mapping, Sequence

from ._rows import PLACEHOLDER
from ._settings import Settings
from ._values import cell_text, plain

Command = str | Sequence[object]

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*["]""", re.DOTALL)
_NEEDS_A_SHELL = re.compile(r"[|&;<>`$*]")


def arguments(command: object) -> list[str]:
    """Gives a command as a list. Text is split as a shell would split it, but no shell runs it."""
    if isinstance(command, str):
        return _split(command)
    items = None if isinstance(command, Mapping) else plain(command)
    if not isinstance(items, list):
        raise TypeError(f"a command is a list or a str, not {type(command).__name__}")
    if None in items:
        raise TypeError(f"argument {items.index(None)} of the command is None")
    return [cell_text(item) for item in items]


def _split(command: str) -> list[str]:
    unquoted = _QUOTED.sub("", PLACEHOLDER.sub("", command))
    operator = _NEEDS_A_SHELL.search(unquoted)
    if operator:
        raise ValueError(f'no shell runs the command, so its {operator[0]} would do nothing: give ["sh", "-c", SCRIPT]')
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ValueError(f"the command cannot be split into arguments: {error}") from None
    if sum(len(PLACEHOLDER.findall(word)) for word in words) != len(PLACEHOLDER.findall(command)):
        raise ValueError("put quotes around a ${row.NAME} that has a space in it, or give the command as a list")
    return words


def keep_literal(settings: Settings) -> None:
    """Keeps Kubernetes from expanding $(NAME) and $$ in the command and args. Placeholders are left to be filled."""
    if "command" in settings:
        settings["command"] = arguments(settings["command"])
        if not settings["command"] or not settings["command"][0].strip():
            raise ValueError("the command is empty; give None to run the component's own")
    for name in ("command", "args"):
        if name in settings:
            settings[name] = [_literal(argument) for argument in settings[name]]


def _literal(argument: str) -> str:
    return re.sub(PLACEHOLDER.pattern + r"|\$", lambda match: "$$" if match[0] == "$" else match[0], argument)

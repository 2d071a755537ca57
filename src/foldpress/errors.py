"""The errors that foldpress raises on purpose. Each message is complete without a traceback."""

from os import PathLike
from pathlib import Path
from types import UnionType
from typing import cast


class FoldpressError(Exception):
    """Base class of every error below."""


class SettingsError(FoldpressError, ValueError):
    """A setting, an argument or an input file cannot be used. The message names it."""


class RecordError(FoldpressError):
    """A stored file is damaged, does not fit, or cannot be written. The message names it."""


class SimulationError(FoldpressError):
    """The simulation cannot go on. It is left in its last good state."""


def expect(name: str, value: object, kind: type | UnionType, words: str) -> None:
    """Refuse a library argument of the wrong type."""
    if not isinstance(value, kind):
        raise SettingsError(f"{name}: needs {words}, not {value!r:.60}")


def as_path(name: str, value: object) -> Path:
    expect(name, value, str | PathLike, "the name of a file")
    return Path(cast(str, value))

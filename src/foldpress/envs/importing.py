"""The user's code that a command names, as FILE.py:NAME or as MODULE:NAME, and its errors."""

import pkgutil
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

from foldpress.errors import FoldpressError, SettingsError

LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
LIBRARIES.append(str(Path(__file__).resolve().parents[1]))


def named(name: str) -> Any:
    """None if there is no such thing. An error in the user's own code is raised."""
    place, _, attribute = name.rpartition(":")
    if (path := Path(place)).is_file():
        return getattr(_imported(path, path.read_bytes()), attribute, None)
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        if place.partition(".")[0] in sys.modules:
            raise
        return None


@cache
def _imported(path: Path, source: bytes) -> Any:
    """Under its own name, by which pickle finds its classes, and never from a stale .pyc."""
    sys.path.insert(0, str(path.resolve().parent))  # as Python does for a script
    loader = SourceFileLoader(path.stem, str(path))
    module = module_from_spec(spec_from_loader(path.stem, loader))  # type: ignore[arg-type]
    sys.modules.setdefault(path.stem, module)
    exec(compile(source, path, "exec"), vars(module))
    return module


@contextmanager
def users_code(what: str, *, surely: bool = False) -> Iterator[None]:
    """An error from one of the user's own files becomes one line, which begins with `what`.

    So does any other, if the fault is `surely` the user's.
    """
    try:
        yield
    except FoldpressError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [one for one in frames if not one.filename.startswith((*LIBRARIES, "<"))]
        if not (own or surely):
            raise
        where = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
        raise SettingsError(f"{what} raised {type(error).__name__}: {error}{where}") from None

"""How Numba compiles the kernels. It does so once after installing, and keeps the result."""

import hashlib
import inspect
import logging
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import errors, event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy"}
_FAST: dict[str, Any] = _OPTIONS | {"_nrt": False}
"""Without Numba's runtime no array can be made, and so none has its references counted, which would
take longer than most of these functions do. There is no `fastmath`: with it, a kernel that was just
compiled and the same one from the cache round differently, and runs do not repeat bit for bit."""
_PART: dict[str, Any] = _FAST | {"no_cpython_wrapper": True}
_INNER: dict[str, Any] = _PART | {"forceinline": True}


class NoRoomError(Exception):
    """A kernel that can make no array has filled one. The argument says which."""


def kernel(function: Function) -> Function:
    """For one that Python calls, and that may make arrays."""
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(_stamped(function)))


def loop(function: Function) -> Function:
    """For one that Python calls, and that works only in the arrays that it is given."""
    return cast(Function, njit(cache=True, nogil=True, **_FAST)(_stamped(function)))


def sequence(function: Function) -> Function:
    """For a `loop` that only calls others in turn. A caller takes in its text, to compile less."""
    return cast(
        Function, njit(cache=True, nogil=True, inline="always", **_FAST)(_stamped(function))
    )


def part(function: Function) -> Function:
    """For a long one that only those call. It has no entry from Python, which compiles slowly."""
    return cast(Function, njit(**_PART)(function))


def inner(function: Function) -> Function:
    """For a short `part`. It is inlined, since a call passes every array through memory."""
    return cast(Function, njit(**_INNER)(function))


def instructions(function: Callable[..., Any]) -> Callable[..., Any]:
    """For one that writes LLVM's instructions itself, as `numba.extending.intrinsic` has it."""
    return cast(Callable[..., Any], intrinsic(function))


def _stamped(function: Function) -> Function:
    """Numba's cache notices no change in another file, so its name has a digest of the callees'."""
    waiting, names = [function.__module__], {__name__}
    while waiting:
        if (name := waiting.pop()).startswith(("foldpress.", function.__module__)):
            waiting += () if name in names else _sources_of(sys.modules[name])
            names.add(name)
    digest = hashlib.sha256(b"".join(map(_source, sorted(names))))
    function.__qualname__ += f"_{digest.hexdigest()[:8]}"
    return function


def _sources_of(module: ModuleType) -> list[str]:
    """The modules from which it may take compiled code, or a named tuple."""
    return [
        one.__name__ if inspect.ismodule(one) else one.__module__
        for one in vars(module).values()
        if inspect.ismodule(one) or hasattr(one, "__wrapped__") or hasattr(one, "_fields")
    ]


@cache
def _source(module: str) -> bytes:
    return Path(inspect.getfile(sys.modules[module])).read_bytes()


@cache
def _announce() -> None:
    logging.getLogger("foldpress").warning(
        "Compiling the kernels of the paper takes some seconds, the first time only."
    )


class _NotStoredError(Exception):
    pass


@contextmanager
def if_compiled() -> Iterator[None]:
    """Surround some work that is to end at the first kernel which has yet to be compiled."""
    _Notice.refusing = True
    try:
        with suppress(_NotStoredError):
            yield
    finally:
        _Notice.refusing = False


class _Notice(event.Listener):
    refusing = False

    def on_start(self, event: event.Event) -> None:
        if self.refusing:
            raise _NotStoredError
        if event.data["dispatcher"].py_func.__module__.startswith("foldpress."):
            _announce()

    def on_end(self, event: event.Event) -> None:
        pass


# A contact's record begins as a pair's does, so the same machine code serves both.
warnings.filterwarnings("ignore", "Record.* subtype", errors.NumbaExperimentalFeatureWarning)
event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]

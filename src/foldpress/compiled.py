"""How Numba compiles the kernels. It does so once after installing, and keeps the result."""

import hashlib
import inspect
import logging
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import errors, event
from numba.extending import intrinsic, is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy"}
_FAST: dict[str, Any] = _OPTIONS | {"_nrt": False}
"""Without Numba's runtime no array can be made, and so none has its references counted, which would
take longer than most of these functions do. There is no `fastmath`: with it, a kernel that was just
compiled and the same one from the cache round differently, and runs do not repeat bit for bit."""
_INNER: dict[str, Any] = _FAST | {"no_cpython_wrapper": True, "forceinline": True}


def kernel(function: Function) -> Function:
    """For one that Python calls, and that may make arrays."""
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(_stamped(function)))


def loop(function: Function) -> Function:
    """For one that Python calls, and that works only in the arrays that it is given."""
    return cast(Function, njit(cache=True, nogil=True, **_FAST)(_stamped(function)))


def inner(function: Function) -> Function:
    """For one that only those two call. It has no entry from Python, which is slow to compile.

    It is always inlined, since a call would pass every array and tuple through memory.
    """
    return cast(Function, njit(**_INNER)(function))


def instructions(function: Callable[..., Any]) -> Callable[..., Any]:
    """For one that writes LLVM's instructions itself, as `numba.extending.intrinsic` has it."""
    return cast(Callable[..., Any], intrinsic(function))


def _stamped(function: Function) -> Function:
    """Numba's cache notices no change in another file, so its name has a digest of the callees'."""
    waiting: list[Any] = [function]
    files = {inspect.getfile(function)}
    while waiting:
        for callee in (one.py_func for one in waiting.pop().__globals__.values() if is_jitted(one)):
            waiting += [callee] * (inspect.getfile(callee) not in files)
            files.add(inspect.getfile(callee))
    digest = hashlib.sha256(b"".join(map(_source, sorted({*files, __file__}))))
    function.__qualname__ += f"_{digest.hexdigest()[:8]}"
    return function


@cache
def _source(file: str) -> bytes:
    return Path(file).read_bytes()


@cache
def _announce() -> None:
    logging.getLogger("foldpress").warning(
        "Compiling the kernels of the paper takes some seconds, the first time only."
    )


class _Notice(event.Listener):
    def on_start(self, event: event.Event) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("foldpress."):
            _announce()

    def on_end(self, event: event.Event) -> None:
        pass


# A contact's record begins as a pair's does, so the same machine code serves both.
warnings.filterwarnings("ignore", "Record.* subtype", errors.NumbaExperimentalFeatureWarning)
event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]

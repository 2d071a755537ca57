"""How Numba compiles the kernels. It does so once after installing, and keeps the result."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_LEAN: dict[str, Any] = {"no_cfunc_wrapper": True}
_HIDDEN: dict[str, Any] = {"no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    return cast(Function, njit(cache=True, **_LEAN)(function))


def inner(function: Function) -> Function:
    """For one that only kernels call. It has no entry from Python, which is slow to compile."""
    return cast(Function, njit(**_LEAN, **_HIDDEN)(function))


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


event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]

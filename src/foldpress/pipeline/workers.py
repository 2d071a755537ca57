"""Run each job's script in a fork of one process that has the libraries loaded already.

A fresh Python takes two seconds to load them, which is longer than most stages take.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from multiprocessing.connection import wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldpress.errors import LESS_MEMORY

if TYPE_CHECKING:
    from foldpress.pipeline.job import Job

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "LP_NUM_THREADS")
CAN_FORK = sys.platform == "linux"
"""Windows cannot, and on macOS a forked process may not use OpenGL."""
_POLLING = threading.Lock()
"""`start` polls every child. If two threads read one's exit status at once, one gets 255."""


@cache
def warm_up(*modules: str) -> None:
    """Start loading the libraries and some more `modules`, while this process loads its own."""
    for name in _ONE_THREAD:
        os.environ.setdefault(name, "1")
    # Nearly all that is loaded stays, so searching it for garbage only delays the build.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if CAN_FORK:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["foldpress.pipeline.preload", *modules])
        forkserver.ensure_running()
        atexit.register(_dismiss, forkserver._forkserver._forkserver_pid)  # type: ignore[attr-defined]


def _dismiss(server: int) -> None:
    """If there was nothing to do, it is still loading, and would keep our output open."""
    with suppress(OSError):
        os.kill(server, signal.SIGTERM)


def context() -> Any:
    """That of `multiprocessing` in which workers start."""
    return multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")


def run(script: Path, job: "Job") -> None:
    from foldpress.pipeline.job import perform

    # Otherwise each process would run the file that started Snakemake again, for its imports.
    sys.modules["__main__"].__spec__ = ModuleSpec("snakemake.__main__", None)
    worker = context().Process(target=perform, args=(script, job))
    with _POLLING:
        worker.start()
    wait([worker.sentinel])
    with _POLLING:
        worker.join()
    if worker.exitcode == -signal.SIGKILL:
        cause = f"a job was killed, as happens when memory runs out. {LESS_MEMORY}"
        sys.stderr.write(f"foldpress: {cause}\n")
    if worker.exitcode:
        raise subprocess.CalledProcessError(worker.exitcode, script.name)

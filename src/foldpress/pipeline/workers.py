"""Run each job's script in a fork of one process that has the libraries loaded already.

A fresh Python takes two seconds to load them, which is longer than most stages take.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from typing import Any

from foldpress.errors import LESS_MEMORY

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "LP_NUM_THREADS")
CAN_FORK = sys.platform == "linux"
"""Windows cannot, and on macOS a forked process may not use OpenGL."""


@cache
def warm_up() -> None:
    """Start loading the libraries, while Snakemake is still starting."""
    for name in _ONE_THREAD:
        os.environ.setdefault(name, "1")
    # Nearly all that is loaded stays, so searching it for garbage only delays the build.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if CAN_FORK:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["foldpress.pipeline.preload"])
        forkserver.ensure_running()
        atexit.register(_dismiss, forkserver._forkserver._forkserver_pid)  # type: ignore[attr-defined]


def _dismiss(server: int) -> None:
    """If there was nothing to do, it is still loading, and would keep our output open."""
    with suppress(OSError):
        os.kill(server, signal.SIGTERM)


def serve_scripts() -> None:
    """Take over how Snakemake starts a script. It also leaves a space in Python's path unquoted."""
    from snakemake.script import PythonScript

    in_a_shell = PythonScript._execute_cmd
    # Otherwise each fork would run the file that started Snakemake again, for its imports.
    sys.modules["__main__"].__spec__ = ModuleSpec("snakemake.__main__", None)

    def run(script: Any, command: str, **values: Any) -> Any:
        plain = not (script.conda_env or script.container_img or script.env_modules)
        if not (CAN_FORK and plain and "fname" in values):
            return in_a_shell(script, command.replace("{py_exec}", "{py_exec:q}"), **values)
        job = multiprocessing.get_context("forkserver").Process(
            target=runpy.run_path, args=(values["fname"], None, "__main__")
        )
        job.start()
        job.join()
        if job.exitcode == -signal.SIGKILL:
            cause = f"a job was killed, as happens when memory runs out. {LESS_MEMORY}"
            sys.stderr.write(f"foldpress: {cause}\n")
        if job.exitcode:
            raise subprocess.CalledProcessError(job.exitcode, script.path.get_filename())
        return None

    PythonScript._execute_cmd = run

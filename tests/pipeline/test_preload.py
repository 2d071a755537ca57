"""Jobs are forked from a process that has loaded the kernels, and has compiled none."""

import os
import subprocess
import sys

LOADED = """
import foldpress.pipeline.preload as preload
from foldpress.shell.newton import _iterate
print(len(_iterate.signatures))
"""


def run(code, **variables):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_it_loads_the_solver_once_that_is_compiled():
    run(LOADED + "preload._load_kernels()")
    assert run(LOADED).stdout == "1\n"


def test_it_compiles_nothing_and_says_nothing_after_installing(tmp_path):
    done = run(LOADED, NUMBA_CACHE_DIR=str(tmp_path))
    assert (done.stdout, done.stderr) == ("0\n", "")
    assert not [*tmp_path.rglob("*.nbc")]

"""The environments' speed: the first step after installing, recording, and threads."""

import os
import sys
import time
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import psutil
from against_release import workload
from running import ROOT, Bench, print_table

FIRST = "import gymnasium; e = gymnasium.make('foldpress.envs:foldpress/Corner-v1'); e.reset(); "
FIRST += "e.step(e.action_space.sample())"
RUNS = 3
"""One core and two take turns so often, since a machine's speed drifts."""


def seconds(*arguments: str | Path, cores: int | None = None, **variables: str) -> float:
    """Those that Python takes with some `arguments`, if it may use only so many `cores`."""
    started, command = time.perf_counter(), [sys.executable, *arguments]
    process = psutil.Popen(command, env=os.environ | variables, stderr=DEVNULL, stdout=DEVNULL)
    if hasattr(process, "cpu_affinity"):  # macOS has none
        process.cpu_affinity(process.cpu_affinity()[:cores])
    if process.wait():
        raise RuntimeError(f"{command} has failed")
    return time.perf_counter() - started


def report(bench: Bench) -> None:
    cold, warm = (seconds("-c", FIRST, NUMBA_CACHE_DIR=str(bench.root / "cache")) for _ in range(2))
    demos = "-m", "foldpress", "demos", "foldpress/Corner-v1", "--episodes"
    seconds(*demos, "1", "--out", bench.root / "demos")  # compiles the kernels
    recordings = [
        [
            seconds(*demos, "20", "--out", bench.root / f"{run}-{n}", "--jobs", str(n), cores=n)
            for n in (1, 2)
        ]
        for run in range(RUNS)
    ]
    one, two = np.median(recordings, axis=0)
    rows = [
        ("A first make and step, and a later one", cold, warm),
        ("Twenty demonstrations on one core, and on two", one, two),
    ]
    for title, sizes in (("121 vertices", (1, 100)), ("441", (1, 200)), ("five sheets", (5, 100))):
        runs = [[workload(ROOT / "src", "pad", *sizes, n)[0] for n in (1, 2)] for _ in range(RUNS)]
        alone, both = np.median(runs, axis=0)
        rows.append((f"Two simulations of {title}, in turn and in two threads", 2 * alone, both))
    cells = [[title, *(f"{value:.2f}" for value in (a, b, a / b))] for title, a, b in rows]
    print_table("Environments", ["Work", "s", "s", "Ratio"], cells)

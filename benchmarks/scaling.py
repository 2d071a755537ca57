"""Time per step and memory on a grid with ten times the vertices."""

import shutil
import tracemalloc
from typing import Any

import numpy as np
from running import Bench, print_table, settings

from foldpress.pipeline.direct import run_stages

# The same corner of a larger sheet, so that the fold and the load stay the same.
LARGE = settings("grid") | {
    "sheet": {"width_mm": 580, "height_mm": 730},
    "folds": [{"line_mm": [[0, 640], [90, 730]], "move_mm": [0, 730]}],
}
_TITLES = (
    *("Vertices", "Engine, ms per step", "Our code, ms per step"),
    *("Our arrays, MB", "Whole process, MB"),
)


def report(bench: Bench) -> None:
    small, large = (_measure(bench, values) for values in (settings("grid"), LARGE))
    exponents = np.log(large / small) / np.log(large[0] / small[0])
    rows = [
        [title, f"{one:.4g}", f"{other:.4g}", f"{exponent:.2f}"]
        for title, one, other, exponent in zip(_TITLES, small, large, exponents, strict=True)
    ]
    print_table("Scaling, over fold, press and release", ["", "Small", "Large", "Exponent"], rows)
    print("The large sheet:", " ".join(bench.run(LARGE).summary["failures"]) or "passed")


def _measure(bench: Bench, values: dict[str, Any]) -> np.ndarray:
    summary, peak = bench.run(values).summary, bench.run(values).peak_mb
    wall, engine = (sum(summary[key].values()) for key in ("wall_s", "engine_s"))
    per_step = 1000 * np.array([engine, wall - engine]) / summary["steps"]
    return np.array([summary["vertices"], *per_step, _own_memory(bench, values), peak])


def _own_memory(bench: Bench, values: dict[str, Any]) -> float:
    """The peak of what Python, NumPy and Numba allocate in a short release, in MB."""
    short = values | {"stages": {"release": {"free_s": 0.2}}}
    shutil.rmtree(run_stages(bench.root, short)[-1])  # this first time loads the kernels
    tracemalloc.start()
    run_stages(bench.root, short)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20

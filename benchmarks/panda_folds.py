"""Seeded runs of examples/panda.py, without drawing. Each seed curls the sheet another way."""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))

import panda
from running import print_table

from foldpress import judge

MOVES = [{"bring_mm": [200, 200], "to_mm": [40, 40]}]


def trial(seed: int) -> list[str]:
    simulation, started = panda.build(seed), time.process_time()
    faults = sum(bool(step.fault) for frame in panda.fold_and_press(simulation) for step in frame)
    pace, paper = simulation.data.time / (time.process_time() - started), simulation.papers["paper"]
    (angle,), verdict = paper.crease_angles_deg, judge(paper.as_sheet(), MOVES)
    figures = (f"{value:.2f}" for value in (angle, 1000 * verdict.shape_error_m, pace))
    outcome = " ".join(verdict.reasons) or ("a step had a fault" if faults else "passed")
    return [str(seed), *figures, outcome]


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(trial, range(10)))
    heads = ["Seed", "Angle, °", "Off the shape, mm", "× real time", ""]
    print_table(f"{sum(row[-1] == 'passed' for row in rows)} of {len(rows)} pass", heads, rows)

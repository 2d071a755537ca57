"""Seeded runs of examples/panda.py, without drawing. Each seed curls the sheet another way."""

import os
import sys
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))

import numpy as np
import panda
from running import print_table

LEAST_ANGLE_DEG, FURTHEST_MM = 170, 3


def trial(seed: int) -> list[str]:
    simulation, started = panda.build(seed), time.process_time()
    faults = sum(bool(step.fault) for frame in panda.fold_and_press(simulation) for step in frame)
    pace, paper = simulation.data.time / (time.process_time() - started), simulation.papers["paper"]
    (angle,), (crease,) = paper.crease_angles_deg, paper.sheet.creases
    corner = paper.positions_m[paper.vertex_at(200, 200), :2]
    off = 1000 * np.linalg.norm(corner - (0, -panda.DEPTH))
    whole = np.array_equal(np.flatnonzero(paper.remembered_deg), crease)
    passed = whole and not faults and angle >= LEAST_ANGLE_DEG and off <= FURTHEST_MM
    figures = (f"{value:.2f}" for value in (angle, off, pace))
    return [str(seed), *figures, str(whole), str(faults), "passed" if passed else "failed"]


if __name__ == "__main__":
    rows = [trial(seed) for seed in range(10)]
    heads = ["Seed", "Angle, °", "Corner off, mm", "× real time", "Only the line", "Faults", ""]
    print_table(f"{sum(row[-1] == 'passed' for row in rows)} of {len(rows)} pass", heads, rows)

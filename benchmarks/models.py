"""Stepping on one core against real time, and the same runs at a quarter of every step."""

from typing import Any

import numpy as np
from running import Bench, example, print_table, settings

from foldpress import distance_from_ideal
from foldpress.config.reading import merge
from foldpress.config.sections import Settings
from foldpress.records.checkpoint import Checkpoint

MODELS = (
    *("plane", "plane_opened", "dart", "hat", "envelope", "fan", "cupboard"),
    *("tray", "sleeve", "carton", "flapping_bird", "crane"),
)


def quartered(values: dict[str, Any]) -> dict[str, Any]:
    stages = Settings(**values).stages.model_dump()
    steps = {name: {"step_s": stage["step_s"] / 4} for name, stage in stages.items()}
    return merge(values, {"stages": steps})


def report(bench: Bench) -> None:
    works = {"One graded fold": settings("graded")} | {name: example(name) for name in MODELS}
    rows = []
    for title, values in works.items():
        run = bench.run(values)
        summaries = run.summary, bench.run(quartered(values)).summary
        ends = [
            Checkpoint.read(bench.root / s["stage_folders"][-1] / "state.npz").sheet
            for s in summaries
        ]
        angles = [
            [
                np.degrees(np.median(np.abs(end.angles[end.mesh.segments[hinges]])))
                for hinges in end.creases
                if len(hinges)
            ]
            for end in ends
        ]
        apart = distance_from_ideal(*(end.positions for end in ends)).max()
        simulated, wall = run.summary["simulated_s"], sum(run.summary["wall_s"].values())
        figures = simulated, wall, simulated / wall, np.ptp(angles, axis=0).max(), 1000 * apart
        verdicts = " and ".join("passed" if one["passed"] else "failed" for one in summaries)
        sizes = run.summary["vertices"], round(run.peak_mb)
        rows.append([title, *map(str, sizes), *(f"{one:.2f}" for one in figures), verdicts])
    heads = ["Work", "Vertices", "MB", "Simulated, s", "Stepping, s", "× real time"]
    print_table("Models", [*heads, "From a quarter step, °", "and mm", "Verdicts"], rows)

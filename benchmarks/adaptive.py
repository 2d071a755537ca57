"""Folds on the adaptive mesh, which is told no line, beside the same folds on declared lines."""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gymnasium
import numpy as np
import shapely
from random_models import PAPERS, anywhere, random_model, random_moves
from running import WARM_UP, example, print_table

import foldpress.envs  # noqa: F401
from foldpress import FoldpressError
from foldpress.origami.motion import Motion
from foldpress.physics import remeshing
from foldpress.physics.implicit import ShellStepper
from foldpress.pipeline.direct import run_variant
from foldpress.sheet.resampling import surface_change

ADAPTIVE = {"mesh": {"kind": "adaptive"}}
TASKS = "Corner", "Half", "Nose"


@dataclass(frozen=True)
class Trial:
    faults: str
    seconds: float
    """Those of stepping alone."""
    strain: float


def random_folds(seed: int, count: int) -> dict[str, Any]:
    """One valley fold, or two that cross."""
    random = np.random.default_rng(seed)
    width, height = random.uniform(*((80, 300), (120, 200))[count - 1], 2).round().tolist()
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": random_moves(random, width, height, count, anywhere, {"valley": 1}, _crosses),
    }


def _crosses(fold: Motion) -> bool:
    first, *later = (shapely.LineString(crease.ends) for crease in fold.after.creases)
    return not later or sum(first.distance(crease) < 1e-6 for crease in later) == 2


def halved_square(seed: int) -> dict[str, Any]:
    side = float(np.random.default_rng(seed).integers(100, 250))
    return {
        "sheet": {"width_mm": side, "height_mm": side},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": [
            {"bring_mm": [0, side], "to_mm": [0, 0]},
            {"bring_mm": [side, 0], "to_mm": [0, 0]},
            {"bring_mm": [0, side / 2], "to_mm": [0, 0]},
        ],
    }


def by_jig(values: dict[str, Any], adaptive: bool) -> Trial:
    with TemporaryDirectory() as folder:
        try:
            summary = run_variant(
                Path(folder), "run", values | ADAPTIVE if adaptive else values
            ).summary
        except FoldpressError as error:
            return Trial(str(error), np.nan, np.nan)
    seconds = sum(summary["wall_s"].values())
    return Trial(" ".join(summary["failures"]), seconds, summary["max_strain"])


def by_expert(case: tuple[str, int], adaptive: bool) -> Trial:
    env = gymnasium.make(f"foldpress/{case[0]}-v1", mesh="adaptive" if adaptive else "graded")
    own: Any = env.unwrapped
    (seen, _), expert = env.reset(seed=case[1]), own.expert()
    seconds, strain, step = 0.0, 0.0, own.simulation.step

    def watched(duration: float) -> Any:
        nonlocal strain
        steps = step(duration)
        strain = max(strain, *(one.meshes["paper"].strain(one.positions_m) for one in steps))
        return steps

    own.simulation.step = watched
    while True:
        action, began = expert(seen), time.perf_counter()
        seen, _, ended, cut, info = env.step(action)
        seconds += time.perf_counter() - began
        if ended or cut:
            return Trial(
                "" if info["is_success"] else info["fault"] or "no success", seconds, strain
            )


def both(case: Any) -> tuple[Trial, Trial]:
    """With no line declared, and with all."""
    run = by_jig if isinstance(case, dict) else by_expert
    return run(case, True), run(case, False)


def changes(case: Any) -> list[tuple[float, float, float]]:
    """For each change of mesh, how far it moved the paper and the elastic energy on both sides."""
    found, remesh = [], ShellStepper._remesh

    def watched(stepper: ShellStepper, paper: Any, change: Any) -> bool:
        def energy() -> float:
            limits = stepper._carried.limits.copy()
            return remeshing.Sheets([paper], stepper._nodes, limits).energy

        before, had = (paper.sheet.mesh, paper.positions), energy()
        if made := remesh(stepper, paper, change):
            found.append(
                (surface_change(*before, paper.sheet.mesh, paper.positions), had, energy())
            )
        return made

    ShellStepper._remesh = watched  # type: ignore[assignment,method-assign]
    (by_jig if isinstance(case, dict) else by_expert)(case, True)
    ShellStepper._remesh = remesh  # type: ignore[method-assign]
    return found


def _figures_of(runs: list[list[tuple[float, float, float]]]) -> list[str]:
    ways, before, after = 1000 * np.array([change for run in runs for change in run]).T
    return [
        f"{len(ways) / len(runs):.0f}",
        *(f"{of(ways):.1f}" for of in (np.median, np.max)),
        *(f"{of(after - before):.2f}" for of in (np.median, np.max)),
    ]


def _warm_up() -> None:
    by_jig(WARM_UP | {"paper": {"preset": "copy"}}, adaptive=True)
    both(("Corner", 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=33000)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--models", action="store_true", help="fold whole random models too")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    kinds: dict[str, list[Any]] = {
        "One fold": [random_folds(seed, 1) for seed in seeds],
        "Two folds that cross": [random_folds(seed, 2) for seed in seeds],
        "A square halved three times": [halved_square(seed) for seed in seeds[:6]],
        "The plane": [example("plane")],
        **{f"The expert's {task}": [(task, seed) for seed in seeds] for task in TASKS},
        **({"Random models": [random_model(seed) for seed in seeds]} if arguments.models else {}),
    }
    rows, moves = [], []
    with ProcessPoolExecutor(initializer=_warm_up) as pool:
        for name, cases in kinds.items():
            trials = list(pool.map(both, cases))
            for seed, (ours, _) in zip(seeds, trials, strict=False):
                if ours.faults:
                    print(f"{name}, seed {seed}: {ours.faults}", flush=True)
            passed = [
                f"{sum(not t.faults for t in own)} of {len(own)}"
                for own in zip(*trials, strict=True)
            ]
            times = np.sum(
                [[t.seconds for t in pair] for pair in trials if not any(t.faults for t in pair)],
                axis=0,
            )
            strain = np.nanmax([ours.strain for ours, _ in trials])
            rows.append([name, *passed, f"{strain:.1%}", f"{times[0] / times[1]:.2f}"])
            moves.append([name, *_figures_of(list(pool.map(changes, cases[:4])))])
    print_table("Folds", ["", "Undeclared", "Declared", "Most strain", "Stepping time"], rows)
    heads = ["Changes", "Median move, mm", "Largest", "Median gain of energy, mJ", "Largest"]
    print_table("Changes of mesh, in the first four of each", ["", *heads], moves)


if __name__ == "__main__":
    main()

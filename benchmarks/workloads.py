"""Work that both this package and the latest release can do, through the names that they share.

`python workloads.py KIND JSON` does it twice, the first time in small to load the kernels. It
prints the seconds of the second, its simulated seconds, and whether it ended well.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mujoco
import numpy as np

import foldpress
from foldpress.pipeline.direct import run_variant

Figures = tuple[float, float, bool]
PAD = """<mujoco><option integrator="discrete" timestep="0.0166667"/><worldbody>
  <geom name="table" type="plane" size="2 2 .1"/>
  <body name="pad" pos=".05 .05 .02" gravcomp="1">
    <joint name="x" type="slide" axis="1 0 0"/><joint name="z" type="slide"/>
    <geom name="pad" size=".01" mass=".05"/></body>
</worldbody><actuator>
  <position joint="x" kp="500" kv="10"/><position joint="z" kp="500" kv="10"/>
</actuator></mujoco>"""


def folds(warm_ups: list[Any], *models: Any) -> Figures:
    """The steps of some `models`, with their control and their checks."""
    with TemporaryDirectory() as folder:
        summaries = [
            run_variant(Path(folder, str(number)), "run", values).summary
            for number, values in enumerate([*warm_ups, *models])
        ][len(warm_ups) :]
    seconds = sum(sum(one["wall_s"].values()) for one in summaries)
    passed = all(one["passed"] for one in summaries)
    return seconds, sum(one["simulated_s"] for one in summaries), passed


def expert(task: str, *seeds: int) -> Figures:
    """Whole episodes, with the expert's own time."""
    import gymnasium

    def episode(env: Any, seed: int) -> Figures:
        started, seen, actions = time.perf_counter(), env.reset(seed=seed)[0], 0
        policy, ends = env.unwrapped.expert(), [False]
        while not any(ends):
            (seen, _, *ends, info), actions = env.step(policy(seen)), actions + 1
        return time.perf_counter() - started, actions / 30, info["is_success"]

    episode(gymnasium.make("foldpress.envs:foldpress/Corner-v1"), 0)
    env = gymnasium.make(f"foldpress/{task}-v1")
    seconds, simulated, won = zip(*(episode(env, seed) for seed in seeds), strict=True)
    return sum(seconds), sum(simulated), all(won)


def _under_pad(sheets: int, side_mm: float) -> foldpress.Simulation:
    spec, sheet = mujoco.MjSpec.from_string(PAD), foldpress.make_sheet(side_mm, side_mm)
    places = [(7e-4 * k, 4e-4 * k, 1.5e-4 * k) for k in range(sheets)]
    placed = [
        foldpress.add_sheet(spec, sheet, name=f"s{k}", pos=place, support="table", press=["pad"])
        for k, place in enumerate(places)
    ]
    return foldpress.Simulation(spec, *placed)


def _stroke(simulation: foldpress.Simulation, duration_s: float) -> bool:
    """The pad comes down with about 2 N, and moves 30 mm."""
    crossed = 0
    for now in np.arange(0, duration_s, 1 / 30):
        simulation.data.ctrl[:] = np.interp(now, (1, 3), (0, 0.03)), -0.014 * min(now, 1)
        crossed += sum(step.intersections for step in simulation.step(1 / 30))
    return not crossed


def pad(sheets: int, side_mm: float, threads: int = 1) -> Figures:
    """A pad on a stack of so many square `sheets`, in a simulation for each of some `threads`."""
    _stroke(_under_pad(2, 60), 1.5)
    simulations = [_under_pad(sheets, side_mm) for _ in range(threads)]
    started = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        whole = all([*pool.map(_stroke, simulations, [3] * threads)])
    return time.perf_counter() - started, 3 * threads, whole


if __name__ == "__main__":
    work: Any = {"folds": folds, "expert": expert, "pad": pad}[sys.argv[1]]
    print(json.dumps(work(*json.loads(sys.argv[2]))))

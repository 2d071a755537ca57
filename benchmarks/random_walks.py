"""A tilting fingertip on stiff servos wanders over a sheet, down to 2 mm under the table."""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mujoco
import numpy as np

import foldpress
from foldpress.pipeline.direct import run_stages

TIPS = {  # each reaches 8 mm below the point that it tilts about
    "sphere": 'size=".008"',
    "capsule": 'type="capsule" fromto="0 0 -.002 0 0 .02" size=".006"',
    "box": 'type="box" size=".005 .007 .008"',
    "mesh": 'type="mesh" mesh="tip"',
}
PAPERS, SHAPES = ("copy", "kami", "card"), ("flat", "looped", "folded")
CASES = list(product(SHAPES, PAPERS, TIPS))
COMMAND_S, COMMANDS, STEP_S = 0.1, 25, 1 / 60
LOW, HIGH = np.array([[0.01, 0.01, -0.002, -0.6, -0.6], [0.11, 0.09, 0.015, 0.6, 0.6]])
STRIDE = np.array([0.02, 0.02, 0.015, 0.3, 0.3])
"""The most that a command differs from the last, for x, y, height and the two tilts."""
SCENE = """
<mujoco>
  <option integrator="discrete" timestep="{step}"/>
  <size memory="100M"/>
  <asset><mesh name="tip" scale=".001 .001 .001" vertex="-2 -3 -8  2 -3 -8  2 3 -8  -2 3 -8
    -6 -7 0  6 -7 0  6 7 0  -6 7 0  -6 -7 15  6 -7 15  6 7 15  -6 7 15"/></asset>
  <worldbody>
    <geom name="table" type="plane" size="1 1 .1"/>
    <body pos="0 0 .008" gravcomp="1">
      <joint name="x" type="slide" axis="1 0 0"/>
      <joint name="y" type="slide" axis="0 1 0"/>
      <joint name="z" type="slide" axis="0 0 1"/>
      <joint name="roll" axis="1 0 0" armature=".001"/>
      <joint name="pitch" axis="0 1 0" armature=".001"/>
      <geom name="tip" mass=".5" {tip}/>
    </body>
  </worldbody>
  <actuator>
    <position joint="x" kp="5000" kv="150"/>
    <position joint="y" kp="5000" kv="150"/>
    <position joint="z" kp="5000" kv="150"/>
    <position joint="roll" kp="20" kv=".5"/>
    <position joint="pitch" kp="20" kv=".5"/>
  </actuator>
</mujoco>"""


class Walk(NamedTuple):
    failure: str | None
    pace: float
    """Simulated seconds for each second of the processor's time."""
    force_n: float
    clearance_mm: float


def sheet_for(shape: str, paper: str, folder: Path) -> foldpress.Sheet:
    """120 x 150 mm on 99 vertices. The pipeline makes the loop, which its grips go on holding."""
    if shape == "flat":
        return foldpress.make_sheet(120, 150, paper, spacing_mm=15)
    values = {
        "sheet": {"width_mm": 120, "height_mm": 150},
        "mesh": {"spacing_mm": 15},
        "paper": {"preset": paper},
        "folds": [{"line_mm": [[0, 90], [120, 90]], "move_mm": [0, 150]}],
    }
    stages = run_stages(folder, values, 2 if shape == "looped" else 4)
    return foldpress.load_sheet(stages[-1] / "state.npz")


def walk(seed: int, folder: Path) -> Walk:
    shape, paper, tip = CASES[seed % len(CASES)]
    spec = mujoco.MjSpec.from_string(SCENE.format(step=STEP_S, tip=TIPS[tip]))
    placed = foldpress.add_sheet(
        spec, sheet_for(shape, paper, folder), support="table", press=["tip"]
    )
    simulation, random = foldpress.Simulation(spec, placed), np.random.default_rng(seed)
    command, steps = np.array(random.uniform(LOW, HIGH)), []
    simulation.data.qpos[:5] = *command[:2], 0.04, *command[3:]
    started, failure = time.process_time(), None
    try:
        for number in range(1, COMMANDS + 1):
            simulation.data.ctrl[:] = command
            steps += simulation.step(COMMAND_S)
            command = np.clip(command + random.uniform(-STRIDE, STRIDE), LOW, HIGH)
            command[2] = command[2] if number % 5 else LOW[2]  # so that every walk bears down
    except foldpress.SimulationError as error:
        failure = str(error)
    return Walk(
        failure or next((step.fault for step in steps if step.fault), None),
        simulation.data.time / (time.process_time() - started),
        max((float(np.linalg.norm(s.touches["paper"][0].force_n)) for s in steps), default=0),
        1000 * min((step.tool_clearance_m for step in steps), default=0),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    seeds, walks = range(arguments.first_seed, arguments.first_seed + arguments.count), []
    with TemporaryDirectory() as folder, ProcessPoolExecutor(arguments.jobs) as pool:
        for shape, paper in {CASES[seed % len(CASES)][:2] for seed in seeds}:
            sheet_for(shape, paper, Path(folder))
        for seed, one in zip(
            seeds, pool.map(partial(walk, folder=Path(folder)), seeds), strict=True
        ):
            figures = f"{one.pace:.2f} × real time, {one.force_n:.0f} N, {one.clearance_mm:.3f} mm"
            print(seed, *CASES[seed % len(CASES)], figures, one.failure or "", flush=True)
            walks.append(one)
    paces = np.percentile([one.pace for one in walks], [10, 50, 90])
    print(f"{sum(not one.failure for one in walks)} of {len(walks)} finished with no fault.")
    print(
        "Times real time: {:.2f} at the 10th centile, {:.2f} median, {:.2f} at the 90th.".format(
            *paces
        )
    )


if __name__ == "__main__":
    main()

"""A jointed arm creases a folded sheet with its fingertip, and the run is filmed.

Usage: python examples/arm.py [arm.mp4].
"""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

if sys.platform == "linux":  # MuJoCo's default needs a screen, and EGL works with one or without
    os.environ.setdefault("MUJOCO_GL", "egl")

import imageio.v2 as imageio
import mujoco
import numpy as np

import foldpress

FRAME_S, LOAD_N, CREASE_M = 1 / 30, 1.2, 0.08


def build() -> foldpress.Simulation:
    spec = mujoco.MjSpec.from_file(str(Path(__file__).with_name("arm.xml")))
    sheet = foldpress.make_sheet(100, 140, "copy", creases_mm=[[(0, 80), (100, 80)]])
    placed = foldpress.add_sheet(spec, sheet, support="table", press=["tip"], back="#3f86c6")
    return foldpress.Simulation(spec, placed)


def reach(simulation: foldpress.Simulation, target: np.ndarray) -> None:
    """Command the joint angles that put the fingertip at a point, with the finger upright."""
    model, data = simulation.model, simulation.data
    plan, tip, jacobian = mujoco.MjData(model), model.geom("tip").id, np.zeros((3, model.nv))
    plan.qpos[:4] = data.ctrl
    for _ in range(4):
        mujoco.mj_kinematics(model, plan)
        mujoco.mj_comPos(model, plan)
        mujoco.mj_jacGeom(model, plan, jacobian, None, tip)
        errors = [*(target - plan.geom_xpos[tip]), -plan.qpos[1:4].sum()]
        plan.qpos[:4] += np.linalg.solve(np.vstack([jacobian[:, :4], [0, 1, 1, 1]]), errors)
    data.ctrl[:] = plan.qpos[:4]


def fold_and_press(simulation: foldpress.Simulation) -> Iterator[list[foldpress.Step]]:
    """Give the steps of each frame."""
    paper = simulation.papers["paper"]
    flat = paper.positions_m
    base, edge = np.flatnonzero(flat[:, 1] < 0.035), np.flatnonzero(flat[:, 1] > 0.125)
    paper.grips.hold(base, flat[base])
    for turn in np.pi * np.sin(np.linspace(0, np.pi / 2, 60)) ** 2:  # grips carry the flap over
        arm = (flat[edge, 1] - CREASE_M) * (1 - 0.15 * np.sin(turn))
        y, z = CREASE_M + arm * np.cos(turn), 0.002 + arm * np.sin(turn)
        paper.grips.hold(edge, np.column_stack([flat[edge, 0], y, z]))
        yield simulation.step(FRAME_S)

    # Come down behind the crest of the loop, then run along the crease at a steady load.
    target = simulation.data.geom("tip").xpos.copy()
    for x, frames in ((0.02, 15), (0.02, 60), (0.002, 20), (0.098, 100)):
        for left in range(frames, 0, -1):
            height = simulation.data.geom("tip").xpos[2] - 0.007
            y = CREASE_M - np.clip(0.8 * height, 0.005, 0.015)
            target[:2] += (x - target[0]) / left, (y - target[1]) / 3
            force = paper.touches[0].force_n[2]
            target[2] += 0.0015 * min(force / LOAD_N - 1, 1)
            reach(simulation, target)
            yield simulation.step(FRAME_S)

    paper.grips.release()
    for frame in range(60):
        target[2] += 0.002 * (frame < 25)
        reach(simulation, target)
        yield simulation.step(FRAME_S)


def film(simulation: foldpress.Simulation, run: Iterable[list[foldpress.Step]], video: str) -> None:
    """`run` gives the steps of each frame."""
    faults = 0
    with (
        mujoco.Renderer(simulation.model, 450, 800) as renderer,
        imageio.get_writer(video, fps=30, macro_block_size=2) as writer,
    ):
        for steps in run:
            faults += sum(step.fault is not None for step in steps)
            renderer.update_scene(simulation.data, "side")
            writer.append_data(renderer.render())
    angle = max(simulation.papers["paper"].crease_angles_deg, default=0)
    print(f"The crease is {angle:.1f}°. Steps with an intersection: {faults}. Wrote {video}.")


def main(video: str = "arm.mp4") -> None:
    simulation = build()
    film(simulation, fold_and_press(simulation), video)


if __name__ == "__main__":
    main(*sys.argv[1:])

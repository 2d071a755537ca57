"""A user's program, written against the first release: a jointed fingertip creases a loop."""

import mujoco
import numpy as np

import foldpress

SCENE = """
<mujoco>
  <option integrator="discrete" timestep=".005"/>
  <worldbody>
    <geom name="table" type="plane" size="1 1 .1"/>
    <body pos=".02 .045 .05" gravcomp="1">
      <joint name="down" type="slide" axis="0 0 -1" damping="20"/>
      <joint name="tilt" axis="1 0 0" stiffness="5" damping=".05"/>
      <geom name="tip" size=".006" mass=".05"/>
    </body>
  </worldbody>
  <actuator><motor joint="down"/></actuator>
</mujoco>"""


def build():
    spec = mujoco.MjSpec.from_string(SCENE)
    line = [(0, 48), (40, 53)]
    sheet = foldpress.make_sheet(40, 90, "copy", creases_mm=[line], mesh="graded")
    placed = foldpress.add_sheet(spec, sheet, support="table", press=["tip"])
    return foldpress.Simulation(spec, placed)


def fold_and_touch(simulation):
    """Carry the far edge over, and bring the fingertip down onto the loop."""
    paper = simulation.papers["paper"]
    flat = paper.positions_m
    across = np.array([-5, 40, 0]) / np.hypot(5, 40)
    depths = (flat - [0, 0.048, 0]) @ across
    base, edge = np.flatnonzero(depths < -0.005), np.flatnonzero(flat[:, 1] > 0.089)
    paper.grips.hold(base, flat[base])
    for turn in np.pi * np.sin(np.linspace(0, np.pi / 2, 40)) ** 2:
        reach = depths[edge, None] * (1 - 0.15 * np.sin(turn))
        swing = reach * (np.cos(turn) * across + [0, 0, np.sin(turn)])
        paper.grips.hold(edge, flat[edge] - depths[edge, None] * across + swing + [0, 0, 0.002])
        simulation.step(1 / 30)
    simulation.data.ctrl[0] = 1.2
    simulation.step(0.6)

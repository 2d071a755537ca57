"""A user's geoms, as slippery as paper but otherwise with MuJoCo's defaults, against our paper."""

import mujoco
import numpy as np
import pytest
from scenes import table

import foldpress

# Each reaches 6 mm below its body's origin.
TIPS = {
    "sphere": 'type="sphere" size=".006"',
    "capsule": 'type="capsule" fromto="0 0 0 0 0 .02" size=".006"',
    "roller": 'type="cylinder" fromto="0 -.005 0 0 .005 0" size=".006"',
    "box": 'type="box" size=".004 .004 .006"',
    "mesh": 'type="mesh" mesh="tip"',
}
MESH = """<asset><mesh name="tip" vertex="-2 -2 -6  2 -2 -6  2 2 -6  -2 2 -6
    -6 -6 4  6 -6 4  6 6 4  -6 6 4" scale=".001 .001 .001"/></asset>"""


def finger(tip, pos):
    return f"""
    <body pos="{pos}" gravcomp="1">
      <joint name="down" type="slide" axis="0 0 -1" damping="20"/>
      <geom name="tip" mass=".05" friction=".4" {TIPS[tip]}/>
    </body>"""


def pressing(spec, sheet, **placing):
    spec.add_actuator(target="down", trntype=mujoco.mjtTrn.mjTRN_JOINT)
    placed = foldpress.add_sheet(spec, sheet, press=["tip"], **placing)
    simulation = foldpress.Simulation(spec, placed)
    simulation.data.ctrl[0] = 1.2
    return simulation.step(1.2), simulation.papers["paper"]


def assert_creased_under_the_tip(steps, paper):
    assert not any(step.fault for step in steps)
    late, remembered = [step for step in steps if step.time_s > 1], paper.remembered_deg
    touches = [step.touches["paper"][0] for step in late]
    assert any(touch.supported and touch.layers == 2 for touch in touches)
    reaction = np.average([t.tool_reaction_n for t in touches], weights=[s.step_s for s in late])
    assert reaction == pytest.approx(1.2, rel=0.05)
    assert remembered.max() > 170
    assert set(np.flatnonzero(remembered)) < set(paper.sheet.creases[0])


@pytest.fixture
def loop(stages):
    return foldpress.load_sheet(stages[1] / "state.npz")


@pytest.mark.parametrize("tip", TIPS)
def test_any_convex_geom_creases_and_does_not_cut_through(loop, tip):
    spec = table(finger(tip, ".015 .055 .028"), MESH)
    assert_creased_under_the_tip(*pressing(spec, loop, support="table"))


def test_a_turned_sheet_is_creased_on_a_box(loop):
    block = '<geom name="block" type="box" size=".2 .2 .1" pos=".5 0 .2" euler="0 0 20"/>'
    spec = table(block + finger("sphere", ".445 .015 .328"))
    pose = {"pos": (0.5, 0, 0.3), "quat": (1, 0, 0, 1)}
    assert_creased_under_the_tip(*pressing(spec, loop, support="block", **pose))


def test_a_geom_that_is_not_named_makes_no_crease(loop):
    spec = table(finger("sphere", ".015 .053 .028"))
    simulation = foldpress.Simulation(spec, foldpress.add_sheet(spec, loop, support="table"))
    simulation.data.qfrc_applied[0] = 1.2
    simulation.step(0.8)
    paper = simulation.papers["paper"]
    assert paper.angles_deg.max() > 150
    assert not paper.remembered_deg.any()


GRIPPER = """
<geom name="block" type="box" size=".1 .1 .02" pos=".12 .08 .02"/>
<body name="hand" pos=".006 .006 .0401" gravcomp="1">
  <inertial pos="0 0 0" mass=".2" diaginertia="1e-4 1e-4 1e-4"/>
  <joint name="x" type="slide" axis="1 0 0"/>
  <joint name="z" type="slide" axis="0 0 1"/>
  <joint name="turn" axis="0 1 0"/>
  <body pos="0 0 .004" gravcomp="1">
    <joint name="upper" type="slide" axis="0 0 -1"/>
    <geom name="upper" type="box" size=".007 .007 .002" mass=".02"/>
  </body>
  <body pos="0 0 -.004" gravcomp="1">
    <joint name="lower" type="slide" axis="0 0 1"/>
    <geom name="lower" type="box" size=".007 .007 .002" mass=".02"/>
  </body>
</body>"""
SERVOS = """
<actuator>
  <position joint="x" kp="2000" kv="40"/> <position joint="z" kp="2000" kv="40"/>
  <position joint="turn" kp="5" kv=".1"/>
  <position joint="upper" kp="500" kv="10"/> <position joint="lower" kp="500" kv="10"/>
</actuator>"""


def test_a_gripper_pinches_a_corner_lifts_it_and_carries_it_over():
    spec, sheet = table(GRIPPER, SERVOS), foldpress.make_sheet(160, 40, "copy")
    pressers = ["upper", "lower"]
    placed = foldpress.add_sheet(spec, sheet, support="block", press=pressers, pos=(0, 0, 0.04))
    simulation = foldpress.Simulation(spec, placed)
    data, paper = simulation.data, simulation.papers["paper"]
    corner, flat = paper.vertex_at(0, 0), paper.positions_m
    base = np.flatnonzero(flat[:, 0] > 0.145)
    paper.grips.hold(base, flat[base])
    data.ctrl[3:] = 0.006
    steps = simulation.step(0.2)
    for turn in np.linspace(0, 0.85 * np.pi, 120):
        data.ctrl[:3] = 0.06 * (1 - np.cos(turn)), 0.045 * np.sin(turn) + 0.008 * turn, turn
        steps += simulation.step(0.015)
    assert not any(step.fault for step in steps)
    hand = data.body("hand")
    held = (paper.positions_m[corner] - hand.xpos) @ hand.xmat.reshape(3, 3)
    assert held == pytest.approx([-0.006, -0.006, 0], abs=1e-3)
    assert paper.positions_m[corner, 0] > 0.11
    assert not paper.remembered_deg.any()

    data.ctrl[3:] = -0.004
    data.ctrl[:2] += 0.04, 0.02
    simulation.step(0.6)
    assert np.linalg.norm(paper.positions_m[corner] - hand.xpos) > 0.03

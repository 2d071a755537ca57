"""Real fingers: on any joints, with their own friction, and whatever they are told to do."""

import runpy
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from scenes import ROOT, same_state, table

import foldpress

WALKS = runpy.run_path(ROOT / "benchmarks/random_walks.py")
SLIDES = """<joint name="x" type="slide" axis="1 0 0" damping="20" {x}/>
    <joint name="z" type="slide" axis="0 0 1" damping="20" {z}/>"""
SHAPES = {
    "sphere": 'size=".005"',
    "box": 'type="box" size=".004 .004 .005"',
    "cylinder": 'type="cylinder" size=".004 .005"',
    "ellipsoid": 'type="ellipsoid" size=".006 .007 .005"',
}


def scene(bodies, rest="", press=("tip",), paper="copy", step=0.005, contact="ipc_retry", **sheet):
    spec = table(bodies, rest, step)
    made = foldpress.make_sheet(60, 60, paper, spacing_mm=15, **sheet)
    placed = foldpress.add_sheet(spec, made, support="table", press=press)
    simulation = foldpress.Simulation(spec, placed, contact=contact)
    return simulation, simulation.papers["paper"]


def finger(geom=SHAPES["sphere"], x="", z="", extra=""):
    return f"""<body name="finger" pos=".028 .031 .006" gravcomp="1">{SLIDES.format(x=x, z=z)}
        <geom name="tip" mass=".05" {geom}/>{extra}</body>"""


@pytest.mark.parametrize("seed", [2, 7, 9, 12, 19, 26, 29])
def test_a_random_walk_finishes_with_nothing_through_the_paper(seed, runs):
    walk = WALKS["walk"](seed, runs)
    assert walk.failure is None
    assert walk.force_n > 5
    assert walk.clearance_mm > 0


@pytest.mark.parametrize("shape", SHAPES)
def test_a_free_body_rests_on_the_paper_with_its_weight(shape):
    weight = (
        f'<body pos=".03 .03 .007"><freejoint/><geom name="tip" mass=".1" {SHAPES[shape]}/></body>'
    )
    simulation, paper = scene(weight)
    assert not any(step.fault for step in simulation.step(0.3))
    assert paper.touches[0].force_n[2] == pytest.approx(0.981, rel=0.02)


def test_the_reported_force_leaves_out_limits_and_friction_loss():
    simulation, paper = scene(
        finger(x='range="-1 0"', z='frictionloss="0.5"', geom='size=".005" condim="1"')
    )
    simulation.data.qfrc_applied[:2] = 3, -2
    simulation.step(0.5)
    held_by_joint = simulation.data.efc_force[simulation.data.efc_type == 1].sum()
    assert paper.touches[0].force_n[2] == pytest.approx(2 - held_by_joint, rel=0.02)
    assert 1.47 < paper.touches[0].force_n[2] < 2.5
    assert abs(paper.touches[0].force_n[0]) < 0.04


@pytest.mark.parametrize(("friction", "dragged"), [(0.1, False), (1.0, True)])
def test_a_finger_drags_the_sheet_if_its_own_friction_beats_the_tables(friction, dragged):
    simulation, paper = scene(finger(f'{SHAPES["sphere"]} friction="{friction}"'), contact="ipc")
    simulation.data.qfrc_applied[1] = -1
    simulation.step(0.1)
    start = paper.positions_m.mean(axis=0)
    simulation.data.qfrc_applied[0] = 0.8
    simulation.step(0.4)
    assert (paper.positions_m.mean(axis=0)[0] - start[0] > 0.005) == dragged
    assert paper.touches[0].force_n[0] == pytest.approx(-min(friction, 0.4), rel=0.1)


def test_a_mocap_finger_sweeps_the_paper_along_and_does_not_jump_through():
    pusher = """<body mocap="true" pos="-.012 .03 .002">
        <geom name="tip" type="box" size=".01 .04 .01"/></body>"""
    simulation, paper = scene(pusher, paper="card")
    simulation.step()
    for _ in range(10):
        simulation.data.mocap_pos[0, 0] += 0.004
        assert not any(step.fault for step in simulation.step(0.02))
    assert simulation.data.mocap_pos[0, 0] == pytest.approx(0.028)
    assert paper.positions_m[:, 0].min() > 0.038


def test_a_step_that_cannot_be_made_names_the_geom_the_place_and_the_force():
    simulation, _ = scene(
        '<body mocap="true" pos=".03 .045 .006"><geom name="tip" size=".005"/></body>'
    )
    simulation.step()
    simulation.data.mocap_pos[0, 2] = 0.002
    with pytest.raises(foldpress.SimulationError, match=r"'tip' .* \(30\.\d, 45\.\d, .*\) mm.* N"):
        simulation.step(0.02)


PAIR = """<body name="hand" pos=".2 0 .03"><joint name="z" type="slide" damping="1"/>
  <inertial pos="0 0 0" mass=".01" diaginertia="1e-5 1e-5 1e-5"/>
  <body name="left" pos="-.01 0 0"><joint name="left" type="slide" axis="1 0 0"/>
    <geom type="box" size=".002 .005 .01" mass=".01"/>
    <body><geom size=".004" pos="0 0 .02"/></body></body>
  <body name="right" pos=".01 0 0"><joint name="right" type="slide" axis="-1 0 0"/>
    <geom type="box" size=".002 .005 .01" mass=".01"/></body></body>"""


def test_fingers_close_and_land_as_they_do_without_paper():
    simulation, _ = scene(PAIR, press=["left", "right"])
    model = table(PAIR).compile()
    alone = mujoco.MjData(model)
    simulation.data.qfrc_applied[1:3] = alone.qfrc_applied[1:3] = 0.02
    for _ in range(60):
        simulation.step()
        mujoco.mj_step(model, alone)
        assert simulation.data.qpos[:3] == pytest.approx(alone.qpos, abs=1e-12)
    assert alone.ncon > 2


def test_a_joint_that_the_user_sets_jumps_and_meets_nothing_on_its_way():
    simulation, paper = scene(finger())
    simulation.step()
    simulation.data.qpos[:2] = -0.1, -0.001  # beside the sheet, and lower than its top
    start = paper.positions_m
    simulation.step(0.05)
    assert simulation.data.qpos[0] == pytest.approx(-0.1, abs=1e-5)
    assert paper.positions_m == pytest.approx(start, abs=2e-5)


def test_one_spec_makes_the_same_simulation_twice():
    spec = table(finger())
    placed = foldpress.add_sheet(
        spec, foldpress.make_sheet(60, 60), support="table", press="finger"
    )
    states = []
    for _ in range(2):
        simulation = foldpress.Simulation(spec, placed)
        simulation.data.qfrc_applied[1] = -1
        simulation.step(0.1)
        states.append(simulation.get_state())
    assert same_state(*states)


SENSORS = '<sensor><touch site="pad"/><force site="pad"/></sensor>'


@pytest.mark.parametrize("shape", ["sphere", "box"])
def test_touches_and_sensors_hold_after_every_way_of_going_back(shape, tmp_path):
    robot = finger(SHAPES[shape], extra='<site name="pad" size=".012"/>')
    simulation, paper = scene(robot, SENSORS, contact="ipc")
    data = simulation.data
    assert paper.touches[0].force_n.tolist() == [0, 0, 0]
    data.qfrc_applied[1] = -2
    simulation.step(0.3)
    state, sensed, force = simulation.get_state(), data.sensordata.copy(), paper.touches[0].force_n
    assert sensed[0] == pytest.approx(2, rel=0.1)
    foldpress.save_run(simulation, tmp_path / "run.npz")
    mujoco.mj_forward(simulation.model, data)
    assert data.sensordata[3] == pytest.approx(sensed[3], rel=0.1)
    assert sensed[3] == pytest.approx(0.05 * 9.81 - 2, rel=0.02)

    def fail():
        simulation.set_state(state)
        data.qfrc_applied[0] = np.nan
        with pytest.raises(foldpress.SimulationError):
            simulation.step()

    for back in (
        lambda: simulation.set_state(state),
        lambda: foldpress.load_run(simulation, tmp_path / "run.npz"),
        fail,
    ):
        simulation.reset()
        assert paper.touches[0].point_m is None
        assert data.sensordata[3] != 0
        back()
        assert np.array_equal(paper.touches[0].force_n, force)
        assert paper.touches[0].supported
        assert data.sensordata[0] == pytest.approx(sensed[0], rel=0.01)


@pytest.mark.parametrize("shape", ["sphere", "box"])
def test_a_touch_sensor_alone_still_feels_the_paper_after_catching_up(shape):
    robot = finger(SHAPES[shape], extra='<site name="pad" size=".012"/>')
    simulation, _ = scene(robot, '<sensor><touch site="pad"/></sensor>')
    simulation.data.qfrc_applied[1] = -2
    assert simulation.step(0.3)[-1].ipc
    mujoco.mj_forward(simulation.model, simulation.data)
    simulation.catch_up()
    assert simulation.data.sensordata[0] == pytest.approx(2, rel=0.1)


JAWS = """<body pos=".03 .054 {z}" gravcomp="1"><joint type="slide" axis="0 0 {way}" damping="15"/>
    <geom name="{name}" type="box" size=".02 .01 .004" mass=".05" condim="1"/></body>"""


@pytest.mark.parametrize("anywhere", [True, False])
def test_a_fold_that_is_pinched_in_the_air_creases_unless_by_the_references_rule(stages, anywhere):
    loop = foldpress.load_sheet(stages[1] / "state.npz")
    loop = replace(loop, material=replace(loop.material, creases_anywhere=anywhere))
    jaws = JAWS.format(name="upper", z=0.135, way=-1) + JAWS.format(name="lower", z=0.095, way=1)
    spec = table(jaws)
    spec.option.gravity = [0, 0, 0]
    placed = foldpress.add_sheet(
        spec, loop, support=None, press=["upper", "lower"], pos=(0, 0, 0.1)
    )
    simulation = foldpress.Simulation(spec, placed)
    simulation.model.jnt_stiffness[1] = 2000
    simulation.data.qfrc_applied[:2] = 1.5, 3.4
    assert not any(step.fault for step in simulation.step(0.8))
    paper = simulation.papers["paper"]
    assert all(touch.squeezing and not touch.supported for touch in paper.touches)
    creased = set(np.flatnonzero(paper.remembered_deg))
    assert creased <= set(loop.creases[0])
    assert (len(creased) >= 4) == anywhere


@pytest.mark.parametrize("paper", ["copy", "kami", "card"])
def test_a_curled_sheet_buckles_between_two_fingers_without_shortening(paper):
    joints = """<joint type="slide" axis="1 0 0" damping="20"/><joint type="slide" damping="20"/>"""
    tips = "".join(
        f"""<body pos="{x} .03 .009" gravcomp="1">{joints}
        <geom name="{name}" size=".006" mass=".05" friction="2"/></body>"""
        for name, x in (("a", 0.015), ("b", 0.105))
    )
    spec, sheet = table(tips), foldpress.make_sheet(120, 60, paper, curl_per_m=-4, seed=1)
    placed = foldpress.add_sheet(spec, sheet, support="table", press=["a", "b"])
    simulation = foldpress.Simulation(spec, placed)
    simulation.data.qfrc_applied[[1, 3]] = -3
    simulation.step(0.3)
    simulation.data.qfrc_applied[[0, 2]] = 2.5, -2.5
    strains = [sheet.mesh.strain(step.positions_m) for step in simulation.step(0.25)]
    assert simulation.papers["paper"].positions_m[:, 2].max() > 0.015
    assert max(strains) < 0.02

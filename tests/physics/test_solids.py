"""Nothing passes through paper, whether or not it is named as a presser."""

import mujoco
import numpy as np
import pytest
from scenes import same_state, table

import foldpress

BEAD = '<body name="bead" pos=".047 .052 .022"><freejoint/><geom size=".002" mass="8e-5"/></body>'
PALM = """<body name="palm" mocap="true" pos=".04 .04 .2">
  <geom name="palm" type="box" size=".02 .01 .002" euler="20 10 0"/></body>"""


def scene(bodies, rest="", **placing):
    spec = table(bodies, rest)
    sheet = foldpress.make_sheet(80, 80, spacing_mm=16)
    simulation = foldpress.Simulation(
        spec, foldpress.add_sheet(spec, sheet, support="table", **placing)
    )
    return simulation, simulation.papers["paper"]


def test_a_bead_comes_to_rest_on_the_paper_and_the_run_can_be_replayed():
    simulation, paper = scene(BEAD)
    simulation.step(0.03)
    start = simulation.get_state()
    assert not any(step.fault for step in simulation.step(0.4))
    assert simulation.data.body("bead").xpos[2] - 0.002 == pytest.approx(3e-4, abs=1e-4)
    assert paper.touches == ()
    end = simulation.get_state()
    simulation.set_state(start)
    simulation.step(0.4)
    assert same_state(simulation.get_state(), end)


def test_a_palm_that_comes_from_afar_pushes_a_hanging_sheet():
    simulation, paper = scene(PALM, pos=(0, 0, 0.1))
    simulation.model.opt.gravity[:] = 0
    simulation.step(0.01)
    assert not simulation.data.eq_active.any()  # its sleeve sleeps
    simulation.data.mocap_pos[0, 2] = 0.09
    assert not any(step.fault for step in simulation.step(0.1))
    assert paper.positions_m[paper.vertex_at(40, 40), 2] < 0.09


def test_a_geom_that_is_far_from_the_paper_moves_as_it_would_without_it():
    arm = """<body pos="1 0 1"><joint axis="0 1 0"/>
    <geom type="box" pos=".1 0 0" size=".1 .01 .01"/>
    </body><body mocap="true" pos="0 1 1"><geom size=".01"/></body>"""
    (simulation, _), model = scene(arm), table(arm).compile()
    data = mujoco.MjData(model)
    simulation.step(0.005)
    simulation.data.mocap_pos[0, 0] = 0.1
    simulation.step(0.295)
    mujoco.mj_step(model, data, 60)
    assert simulation.data.qpos[0] == pytest.approx(data.qpos[0], abs=1e-9)
    assert abs(data.qpos[0]) > 1


def test_a_sheet_lands_on_a_height_field_between_its_vertices():
    peak = """<asset><hfield name="peak" nrow="3" ncol="3" size=".005 .005 .02 .001"
    elevation="0 0 0 0 1 0 0 0 0"/></asset>"""
    simulation, paper = scene(
        '<geom type="hfield" hfield="peak" pos=".041 .038 0"/>', peak, pos=(0, 0, 0.04)
    )
    simulation.step(0.08)
    assert paper.positions_m[:, 2].max() > 0.0195


@pytest.mark.parametrize(
    "solid", ["", '<geom name="block" type="box" pos=".04 .04 .05" size=".1 .1 .02"/>']
)
def test_a_sheet_that_starts_inside_a_fixed_solid_is_refused(solid):
    words, pos = ("'block'", (0, 0, 0.05)) if solid else ("'table'", (0, 0, -0.001))
    with pytest.raises(foldpress.SettingsError, match=f"starts inside geom {words}"):
        scene(solid, pos=pos)
    simulation, _ = scene(solid)
    simulation.step(0.01)
    before = simulation.get_state()
    with pytest.raises(foldpress.SettingsError, match=words):
        simulation.reset(pos=pos)
    assert same_state(simulation.get_state(), before)


def test_a_moving_solid_may_be_posed_out_of_the_paper_before_the_first_step():
    simulation, _ = scene(PALM, pos=(0, 0, 0.2))
    with pytest.raises(foldpress.SettingsError, match="starts inside geom 'palm'"):
        simulation.step()
    simulation.data.mocap_pos[0, 2] = 0.3
    assert not simulation.step()[-1].fault


def test_a_moving_plane_is_refused_by_name():
    with pytest.raises(foldpress.SettingsError, match="'lid' can touch the paper"):
        scene('<body mocap="true" pos="0 0 -1"><geom name="lid" type="plane" size="1 1 1"/></body>')


def test_a_suction_cup_lifts_the_sheet_and_drops_it():
    cup = """<body name="cup" pos=".04 .04 .008" gravcomp="1">
    <joint name="z" type="slide" damping="5"/>
    <geom type="cylinder" size=".012 .005" mass=".05" margin=".001" gap=".001"/></body>"""
    drive = """<actuator><position joint="z" kp="500"/>
    <adhesion body="cup" ctrlrange="0 1" gain="1"/></actuator>"""
    simulation, paper = scene(cup, drive)
    simulation.data.ctrl[:] = -0.002, 1
    simulation.step(0.1)
    for height in np.linspace(-0.002, 0.03, 10):
        simulation.data.ctrl[0] = height
        simulation.step(0.05)
    simulation.step(0.2)
    middle = paper.vertex_at(40, 40)
    assert paper.positions_m[middle, 2] == pytest.approx(0.033, abs=0.001)
    assert simulation.data.actuator_force[0] == pytest.approx(0.08 * 0.08**2 * 9.81, abs=0.002)
    simulation.data.ctrl[1] = 0
    simulation.step(0.3)
    assert paper.positions_m[middle, 2] < 0.001

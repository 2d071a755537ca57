"""Solids roll, slide and rest on paper as they do on anything else."""

import numpy as np
import pytest
from scenes import table

import foldpress

GRAVITY = 9.81


def scene(spec, sheet, press=(), layers=1, **placing):
    placed = [
        foldpress.add_sheet(
            spec,
            sheet,
            press=press,
            name=f"{layer}",
            **{"support": "table", "pos": np.array([0.002, 0.003, 1.5e-4]) * layer} | placing,
        )
        for layer in range(layers)
    ]
    simulation = foldpress.Simulation(spec, *placed)
    return simulation, simulation.papers[f"{layers - 1}"]


@pytest.mark.parametrize(
    ("geom", "inertia"),
    [('size=".007"', 2 / 5), ('type="cylinder" size=".007 .012" zaxis="0 1 0"', 1 / 2)],
)
def test_a_round_body_rolls_down_a_slope_of_card(geom, inertia):
    spec = table(f'<body pos=".02 .025 .00728"><freejoint/><geom {geom} mass=".03"/></body>')
    slope = np.radians(8)
    spec.option.gravity = GRAVITY * np.array([np.sin(slope), 0, -np.cos(slope)])
    simulation, _ = scene(spec, foldpress.make_sheet(120, 50, "card", spacing_mm=17))
    simulation.step(0.35)
    speed = GRAVITY * np.sin(slope) * 0.35 / (1 + inertia)
    assert simulation.data.qvel[[0, 4]] == pytest.approx([speed, speed / 0.007], rel=0.04)


@pytest.mark.parametrize(
    "geom",
    ['type="cylinder" size=".035 .04"', 'type="box" size=".02 .03 .04"', 'size=".04"'],
)
def test_a_heavy_body_lands_and_rests_on_the_sheet(geom):
    spec = table(
        f'<body pos=".045 .04 .043"><freejoint/><geom {geom} mass=".3"/></body>', step=1 / 60
    )
    simulation, paper = scene(spec, foldpress.make_sheet(90, 90, spacing_mm=22))
    simulation.step(0.5)
    assert simulation.data.qpos[2] - 0.04 == pytest.approx(2 * paper.collision_radius_m, rel=0.15)


ROLLERS = """<body name="lower" pos="0 .02 -.0122">
  <joint name="lower" axis="0 1 0" armature="1e-5"/><geom {0}/></body>
<body name="upper" pos="0 .02 .0126" gravcomp="1"><joint name="nip" type="slide" damping="20"/>
  <joint name="upper" axis="0 -1 0" armature="1e-5"/><geom {0}/></body>"""
DRIVES = """<contact><exclude body1="lower" body2="upper"/></contact><actuator><motor joint="nip"/>
<velocity joint="lower" kv=".1"/><velocity joint="upper" kv=".1"/></actuator>"""


@pytest.mark.parametrize("kind", ["cylinder", "capsule"])
def test_rollers_feed_the_sheet_that_they_pinch_and_leave_alone_one_that_they_do_not(kind):
    spec = table(ROLLERS.format(f'type="{kind}" size=".012 .03" zaxis="0 1 0"'), DRIVES, 1 / 60)
    spec.delete(spec.geom("table"))
    spec.option.gravity = [0, 0, 0]
    sheet = foldpress.make_sheet(80, 40)
    simulation, paper = scene(spec, sheet, ["lower", "upper"], support=None, pos=(-0.07, 0, 0))
    simulation.data.ctrl[1:] = 3
    assert not any(t.force_n.any() for step in simulation.step(0.3) for t in step.touches["0"])
    simulation.data.ctrl[0] = -1
    simulation.step(0.2)
    start = paper.positions_m[:, 0].mean()
    simulation.step(1)
    assert paper.positions_m[:, 0].mean() - start == pytest.approx(3 * 0.012, rel=0.03)


SOLE = """<body pos=".021 .032 .007" gravcomp="1"><joint name="x" type="slide" axis="1 .17 0"/>
  <joint name="z" type="slide" damping="20"/>
  <geom name="pad" {} mass=".05" friction="{}"/></body>"""
SERVOS = '<actuator><position joint="x" kp="3000" kv="30"/><motor joint="z"/></actuator>'


def drag(simulation, load, seconds):
    simulation.data.ctrl[1], steps = -load, []
    simulation.step(0.4)
    for time in np.arange(0, seconds, simulation.model.opt.timestep):
        simulation.data.ctrl[0] = 0.05 * time
        steps += simulation.step()
    return steps


@pytest.mark.parametrize("step", [1 / 60, 0.004])
@pytest.mark.parametrize(
    "geom", ['type="box" size=".009 .007 .005"', 'size=".005"', 'type="cylinder" size=".007 .005"']
)
def test_a_sliding_sole_has_a_steady_force_in_every_step(geom, step):
    spec = table(SOLE.format(geom, 0.3), SERVOS, step)
    simulation, _ = scene(spec, foldpress.make_sheet(100, 70), ["pad"])
    steps = [one for one in drag(simulation, 3, 1.2) if one.time_s > 0.6]
    forces = np.array([one.touches["0"][0].force_n for one in steps])
    assert forces[:, 2] == pytest.approx(3, rel=0.2)
    assert np.linalg.norm(forces[:, :2], axis=1) == pytest.approx(0.9, rel=0.2)


def test_rubber_drags_one_sheet_off_a_stack():
    spec = table(SOLE.format('type="box" size=".007 .007 .005"', 1.2), SERVOS, 1 / 60)
    spec.geom("table").priority = 1
    simulation, _ = scene(spec, foldpress.make_sheet(90, 70, spacing_mm=18), ["pad"], layers=4)
    before = [paper.positions_m for paper in simulation.papers.values()]
    drag(simulation, 1, 0.6)
    moved = np.subtract([p.positions_m for p in simulation.papers.values()], before)[..., 0].mean(1)
    assert (moved[:2] < 0.001).all() and moved[2] < 0.005 and moved[3] > 0.027


def test_a_sheet_slips_on_a_tray_that_speeds_up_too_fast():
    tray = '<body mocap="true"><geom type="box" size=".4 .1 .1" friction=".3"/></body>'
    sheet = foldpress.make_sheet(50, 50, spacing_mm=17)
    simulation, paper = scene(table(tray, step=1 / 60), sheet, support=None, pos=(0, 0, 0.1))
    simulation.step(0.1)
    for time in np.arange(1, 13) / 60:
        simulation.data.mocap_pos[0, 0] = 7 * time**2 / 2
        simulation.step()
    assert paper.velocities_m_s[:, 0] == pytest.approx(0.3 * GRAVITY * 0.2, rel=0.05)


@pytest.mark.parametrize("solver", ["Newton", "CG", "PGS"])
def test_a_servo_presses_steadily_whatever_the_scenes_solver_options(solver):
    options = f'<option solver="{solver}" iterations="1" ls_iterations="4"/>'
    servo = '<actuator><position joint="z" kp="200" kv="10"/></actuator>'
    spec = table(SOLE.format('size=".005"', 1), options + servo, 1 / 60)
    simulation, paper = scene(spec, foldpress.make_sheet(60, 60), ["pad"])
    simulation.data.ctrl[0] = -0.012 + 2 * paper.collision_radius_m
    simulation.step(1)
    forces = [step.touches["0"][0].force_n[2] for step in simulation.step(0.5)]
    assert forces == pytest.approx([2] * len(forces), rel=0.01)


def test_a_geom_that_is_changed_at_run_time_is_met_as_it_is_now():
    simulation, paper = scene(
        table(SOLE.format('size=".005"', 1), SERVOS), foldpress.make_sheet(60, 60), ["pad"]
    )
    simulation.data.ctrl[1] = -1
    simulation.step(0.2)
    low, pad = simulation.data.qpos[1], simulation.model.geom("pad")
    pad.size[0] = 0.003
    simulation.step(0.2)
    assert simulation.data.qpos[1] == pytest.approx(low - 0.002, abs=1e-5)
    pad.contype[0] = pad.conaffinity[0] = 0
    simulation.step(0.1)
    assert simulation.data.qpos[1] < low - 0.005 and paper.touches[0].point_m is None


def test_a_solid_that_is_put_into_the_paper_is_named():
    simulation, _ = scene(table(SOLE.format('size=".005"', 1)), foldpress.make_sheet(60, 60))
    simulation.step()
    simulation.data.qpos[1] = -0.004
    with pytest.raises(foldpress.SimulationError, match="'pad' was put past the mid-surface"):
        simulation.step()


def test_a_fold_that_is_only_pinned_beside_its_hinge_gets_no_crease():
    """Grips bend the flap past a right angle, and a finger is on the base 6 mm from the line."""
    pin = SOLE.format('size=".003"', 1).replace(".021 .032 .007", ".024 .02 .004")
    sheet = foldpress.make_sheet(60, 40, creases_mm=[[(30, 0), (30, 40)]])
    simulation, paper = scene(table(pin, SERVOS, 1 / 60), sheet, ["pad"])
    simulation.data.ctrl[1], flat = -4, paper.positions_m
    reach = np.maximum(0, flat[:, :1] - 0.03)
    for turn in np.radians(np.linspace(0, 110, 40)):
        paper.grips.hold(range(len(flat)), flat + reach * [np.cos(turn) - 1, 0, np.sin(turn)])
        simulation.step()
    assert paper.crease_angles_deg[0] > 100 and paper.touches[0].backed
    assert not paper.remembered_deg.any()

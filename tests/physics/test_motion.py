"""Paper swings, falls, bends and stretches as paper does, at the longest step."""

import mujoco
import numpy as np
import pytest
from scenes import flat_scene, table, throw

import foldpress
from foldpress.physics.scene import fill_with_air
from foldpress.sheet import elastica
from foldpress.studies.physics import motions, strips


@pytest.mark.parametrize("preset", ["copy", "kami", "card"])
@pytest.mark.parametrize("name", motions.MOTIONS)
def test_a_motion_takes_the_time_of_its_closed_form(name, preset):
    measured, exact = motions.MOTIONS[name](preset, 1 / 30)
    assert measured == pytest.approx(exact, rel=0.15)


def test_paper_at_rest_takes_the_longest_step_and_a_falling_sheet_shorter_ones():
    simulation, _ = flat_scene()
    simulation.model.opt.timestep = 1 / 30
    assert len(simulation.step(1)) == 30
    simulation.reset(pos=(0, 0, 0.02))
    assert len(simulation.step(1 / 30)) > 2
    simulation.step(0.5)
    assert len(simulation.step(1)) == 30


def in_the_open(sheet, step=1 / 60, **placing):
    spec = mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_DISCRETE, step
    spec.option.gravity = [0, 0, 0]
    fill_with_air(spec)
    simulation = foldpress.Simulation(
        spec, foldpress.add_sheet(spec, sheet, support=None, **placing)
    )
    return simulation, simulation.papers["paper"]


@pytest.mark.parametrize("spacing", [20, 4])
def test_air_resists_the_face_and_hardly_the_edge_however_the_sheet_is_turned(spacing):
    simulation, paper = in_the_open(
        foldpress.make_sheet(40, 40, spacing_mm=spacing), 0.002, quat=(3, 1, 2, 0)
    )
    lost = []
    for direction in paper.placement.rotation.T[[2, 0]]:
        simulation.reset()
        throw(paper, direction)
        simulation.step(0.1)
        lost.append(1 - (paper.velocities_m_s @ direction).mean())
    assert 1 - lost[0] == pytest.approx(1 / (1 + 0.6 / 0.08 * 0.1), rel=0.02)
    assert lost[1] == pytest.approx(1.328 * np.sqrt(1.2 * 1.8e-5 / 0.04) / 0.08 * 0.1, rel=0.1)


def test_paper_sinks_steadily_in_water():
    simulation, paper = in_the_open(foldpress.make_sheet(40, 40), 1 / 30)
    simulation.model.opt.density, simulation.model.opt.gravity[2] = 1000, -9.81
    simulation.step(0.5)
    assert -paper.velocities_m_s[:, 2] == pytest.approx(np.sqrt(0.08 * 9.81 / 500), rel=0.01)


def test_a_coarse_mesh_with_no_edge_along_the_bend_does_not_lock():
    gammas = (1, 5, 10, 20)
    for gamma, tip in zip(gammas, strips.cantilever(gammas, 16, -45), strict=True):
        assert tip == pytest.approx(elastica.cantilever(gamma), rel=0.1)


@pytest.mark.parametrize(("preset", "mesh"), [("copy", "grid"), ("kami", "adaptive")])
def test_a_sheet_that_is_jerked_with_20_newtons_hardly_stretches(preset, mesh):
    simulation, paper = in_the_open(foldpress.make_sheet(150, 150, preset, mesh=mesh))
    start, x = paper.positions_m, paper.sheet.mesh.points[:, 0]
    held, pulled = x < 1e-6, x > 0.15 - 1e-6
    paper.grips.hold(held, start[held], stiffness_n_m=1e5, force_n=100)
    paper.grips.hold(
        pulled, start[pulled] + [0.05, 0, 0], stiffness_n_m=1e4, force_n=20 / pulled.sum()
    )
    steps = simulation.step(0.3)
    assert paper.grips.forces[pulled, 0].sum() == pytest.approx(20, rel=0.01)
    assert max(step.positions_m[pulled, 0].mean() for step in steps) < 0.15 * 1.005


def test_a_membrane_that_is_given_is_linear():
    paper = {"preset": "copy", "membrane_stiffness_n_m": 5000, "poisson": 0}
    simulation, paper = in_the_open(foldpress.make_sheet(60, 40, paper))
    start, x = paper.positions_m, paper.sheet.mesh.points[:, 0]
    ends = (x == 0) | (x == x.max())
    paper.grips.hold(ends, start[ends] * [1.002, 1, 1], stiffness_n_m=1e7, force_n=100)
    simulation.step(0.2)
    pull = paper.grips.forces[x == x.max(), 0].sum()
    assert pull == pytest.approx(5000 * 0.04 * 0.002, rel=0.01)


TIP = """<body pos=".033 .034 .005" gravcomp="1">
  <joint name="down" type="slide" axis="0 0 -1" damping="100"/>
  <geom name="tip" size=".004" mass=".05"/>
</body>"""


def squeezed_pile(preset, load, **options):
    spec = table(TIP, '<actuator><motor joint="down"/></actuator>', step=1 / 60)
    sheet = foldpress.make_sheet(72, 72, preset, mesh="grid", spacing_mm=12)
    places = np.array([(0, 0, 0), (3, 5, 1.5), (6, 6, 3)]) * [
        1e-3,
        1e-3,
        sheet.material.collision_radius,
    ]
    placed = [
        foldpress.add_sheet(spec, sheet, support="table", press=["tip"], name=f"{i}", pos=pos)
        for i, pos in enumerate(places)
    ]
    simulation, steps = foldpress.Simulation(spec, *placed, **options), []
    for share in np.minimum(1, np.arange(15) / 8):
        simulation.data.ctrl[0] = share * load
        steps += simulation.step(1 / 30)
    assert simulation.papers["2"].touches[0].force_n[2] == pytest.approx(load, rel=0.05)
    return [(step.gap_m / sheet.material.thickness, step.fault) for step in steps]


@pytest.mark.parametrize("preset", ["copy", "kami", "card"])
def test_layers_keep_their_thickness_under_a_fingertip_of_16_newtons(preset):
    assert all(gap >= 0.9 and not fault for gap, fault in squeezed_pile(preset, 16))


def test_even_a_soft_paper_keeps_its_thickness_under_200_newtons():
    steps = squeezed_pile({"preset": "kami", "membrane_stiffness_n_m": 300}, 200)
    assert all(gap >= 0.9 and not fault for gap, fault in steps)


def test_friction_holds_at_half_its_limit_and_gives_way_beyond_it():
    simulation, paper = flat_scene()
    simulation.step(0.1)
    simulation.model.opt.gravity[0] = 0.5 * 0.4 * 9.81
    simulation.step(0.1)
    start = paper.positions_m
    simulation.step(1)
    assert np.abs(paper.positions_m - start).max() < 1e-6
    simulation.model.opt.gravity[0] = 2 * 0.4 * 9.81
    simulation.step(0.3)
    speed = paper.velocities_m_s[:, 0].mean()
    simulation.step(0.1)
    assert paper.velocities_m_s[:, 0].mean() - speed == pytest.approx(0.1 * 0.4 * 9.81, rel=0.1)


@pytest.mark.parametrize("spot", [(0.03, 0.03), (0.033, 0.034)])
def test_paper_does_not_creep_from_under_a_fingertip(spot):
    spec = table(TIP, '<actuator><motor joint="down"/></actuator>', step=1 / 60)
    spec.geom("tip").friction[0], spec.geom("tip").parent.pos[:2] = 0.4, spot
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(60, 60), support="table", press=["tip"])
    simulation = foldpress.Simulation(spec, placed)
    simulation.data.ctrl[0], paper = 2, simulation.papers["paper"]
    simulation.step(0.3)
    edge = paper.sheet.mesh.points[:, 0] == 0
    paper.grips.hold(edge, paper.positions_m[edge] - [0.05, 0, 0], force_n=0.4 * 2 / edge.sum())
    simulation.step(0.5)
    start = paper.positions_m
    simulation.step(1)
    assert np.abs(paper.positions_m - start)[paper.vertex_at(30, 30)].max() < 1e-6

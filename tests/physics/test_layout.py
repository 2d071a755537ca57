"""If one of these fails after an upgrade of MuJoCo, physics/flex/layout.py needs the change."""

import mujoco
import numpy as np
import pytest
from scenes import flat_scene, table

import foldpress
from foldpress.physics.external import bending_forces
from foldpress.sheet.hinges import hinge_angles


def bent(paper):
    """A graded sheet, whose hinges are stored in every order, folded rigidly by 120 degrees."""
    sheet = foldpress.make_sheet(60, 60, paper, creases_mm=[[(0, 17), (60, 41)]])
    spec = table()
    simulation = foldpress.Simulation(
        spec, foldpress.add_sheet(spec, sheet, support="table"), solver="flex"
    )
    outward = np.array([-24, 60, 0]) / np.hypot(24, 60)
    reach = np.maximum((sheet.mesh.flat - [0, 0.017, 0]) @ outward, 0)
    turn = (np.cos(np.radians(120)) - 1) * outward + [0, 0, np.sin(np.radians(120))]
    live = simulation.papers["paper"]
    simulation.data.qpos[live.layout.qpos] = np.outer(reach, turn)
    return simulation, live


def spring_forces(simulation, paper):
    mujoco.mj_forward(simulation.model, simulation.data)
    return simulation.data.qfrc_spring[paper.layout.dofs].copy()


def test_flex_bending_holds_an_angle_per_edge_then_six_numbers_per_triangle():
    model = flat_scene(solver="flex")[0].model
    assert model.nflexbending == model.nflexedge + 6 * model.nflexelem
    assert model.nplastic == model.nflexedge


@pytest.mark.parametrize("preset", ["reference", "copy"])
def test_plastic_state_is_the_rest_angle_with_our_sign(preset):
    simulation, paper = bent(preset)
    angles = hinge_angles(paper.positions_m, paper.sheet.mesh.hinges)
    assert np.degrees(angles[paper.sheet.creases[0]]) == pytest.approx(120)
    elastic = np.abs(spring_forces(simulation, paper)).max()
    paper.layout.set_rest_angles(simulation.data, angles)
    assert np.abs(spring_forces(simulation, paper)).max() < 1e-8 * elastic


def test_the_diagonal_of_flex_bending_gives_the_printed_hinge_law():
    simulation, paper = bent("reference")
    mesh, positions = paper.sheet.mesh, paper.positions_m
    stiffness = 12 * 2e-4 * mesh.hinge_lengths**2 / (2 * mesh.areas[mesh.hinge_triangles].sum(1))
    angles = hinge_angles(positions, mesh.hinges)
    expected = bending_forces(positions, 0 * positions, mesh.hinges, angles, stiffness, 0.0)
    assert spring_forces(simulation, paper) == pytest.approx(expected, abs=1e-9)


def test_vertex_masses_go_by_area():
    simulation, paper = flat_scene("reference", solver="flex")
    masses = simulation.model.body_mass[paper.layout.bodies]
    assert masses.sum() == pytest.approx(0.16 * 0.06**2)
    assert masses[paper.vertex_at(30, 30)] == pytest.approx(16e-6)
    assert masses[paper.vertex_at(30, 0)] == pytest.approx(8e-6)

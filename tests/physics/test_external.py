import mujoco
import numpy as np
import pytest
from scenes import flat_scene, run_variant

import foldpress
from foldpress.physics.external import ExternalForces, bending_forces
from foldpress.sheet.hinges import hinge_angles

EXTERNAL = {"preset": "reference", "forces": "external"}


def gradient(energy, positions, step=1e-8):
    moves = step * np.eye(positions.size).reshape(-1, *positions.shape)
    slopes = [(energy(positions + m) - energy(positions - m)) / (2 * step) for m in moves]
    return np.reshape(slopes, positions.shape)


@pytest.mark.parametrize("degrees", [1, 10, 45, 90, 135, 170, 179, -1, -179])
def test_bending_is_the_gradient_of_its_energy(degrees):
    turn, hinge = np.radians(degrees), np.array([[0, 1, 2, 3]])
    positions = (
        np.array([[0, 0, 0], [12, 0, 0], [3, 7 * np.cos(turn), 7 * np.sin(turn)], [14, -5, 0]])
        / 1000
    )
    assert hinge_angles(positions, hinge) == pytest.approx(turn)
    slope = gradient(lambda x: (hinge_angles(x, hinge)[0] - 0.3) ** 2 / 2, positions)
    forces = bending_forces(
        positions, 0 * positions, hinge, np.array([turn - 0.3]), np.ones(1), 0.0
    )
    assert forces == pytest.approx(-slope, rel=1e-5, abs=1e-5)


def test_all_forces_are_the_gradient_of_the_baraff_witkin_and_hinge_energy():
    sheet = foldpress.make_sheet(20, 20, EXTERNAL)
    mesh, stiffness = sheet.mesh, sheet.material.hinge_stiffness(sheet.mesh)

    def energy(x):
        total = (stiffness * hinge_angles(x, mesh.hinges) ** 2).sum() / 2
        for corners, area in zip(mesh.triangles, mesh.areas, strict=True):
            flat, now = (points[corners[1:]] - points[corners[0]] for points in (mesh.points, x))
            u, v = np.linalg.solve(flat, now)
            stretch = (np.linalg.norm(u) - 1) ** 2 + (np.linalg.norm(v) - 1) ** 2
            total += 1e4 * area * (stretch + (u @ v) ** 2 / 2) / 2
        return total

    positions = mesh.flat + np.random.default_rng(0).normal(0, 1e-3, mesh.flat.shape)
    forces = ExternalForces(sheet)(positions, 0 * positions, np.zeros(len(mesh.hinges)))
    assert forces == pytest.approx(-gradient(energy, positions), abs=1e-5)


def test_damping_spares_rigid_motion_and_opposes_all_other():
    sheet, rng = foldpress.make_sheet(30, 30, EXTERNAL), np.random.default_rng(1)
    law, rest = ExternalForces(sheet), np.zeros(len(sheet.mesh.hinges))
    positions = sheet.mesh.flat + rng.normal(0, 1e-3, sheet.mesh.flat.shape)
    elastic, shaking = law(positions, 0 * positions, rest), rng.normal(size=positions.shape)
    assert law(positions, np.cross([1, 2, 3], positions) + 1, rest) == pytest.approx(elastic)
    assert ((law(positions, shaking, rest) - elastic) * shaking).sum() < 0


def test_small_strains_give_the_engines_own_forces():
    simulation, paper = flat_scene(EXTERNAL, solver="flex")
    data, rng = simulation.data, np.random.default_rng(2)
    data.qpos[:] = rng.normal(size=len(data.qpos)) * np.resize([1e-7, 1e-7, 1e-5], len(data.qpos))
    data.qvel[:] = 100 * data.qpos
    mujoco.mj_forward(simulation.model, data)
    ours = paper.force_law(paper.positions_m, paper.velocities_m_s, paper.memory.rest_angles)
    theirs = data.qfrc_passive[paper.layout.dofs]
    assert ours == pytest.approx(theirs, abs=1e-3 * np.abs(theirs).max())


@pytest.mark.parametrize("solver", ["shell", "flex"])
def test_a_force_law_replaces_the_built_in_forces_in_its_own_model_alone(solver):
    strains = []
    for law in (None, lambda x, v, rest: np.zeros_like(x)):
        simulation, paper = flat_scene("card", solver=solver)
        paper.force_law = law
        paper.grips.hold([0], [0, 0, 0.02])
        simulation.step(0.3)
        strains.append(paper.sheet.mesh.strain(paper.positions_m))
    assert strains[1] > 3 * strains[0]  # with no force to restore it, the paper stays strained


def test_the_shell_solver_bends_alike_under_the_same_law_from_outside():
    shapes = []
    for forces in ("external", "engine"):
        simulation, paper = flat_scene(
            EXTERNAL | ({"forces": forces, "poisson": 0} if forces == "engine" else {})
        )
        paper.grips.hold([0], [0.002, 0.002, 0.02])
        simulation.step(0.5)
        shapes.append(paper.positions_m)
    assert shapes[0] == pytest.approx(shapes[1], abs=1e-4) and shapes[0][:, 2].max() > 0.019


def test_a_users_callback_keeps_working_and_is_put_back():
    simulation, paper = flat_scene(EXTERNAL, solver="flex")

    def updraught(model, data):
        data.qfrc_passive[paper.layout.dofs[:, 2]] += 20 * model.body_mass[paper.layout.bodies]

    mujoco.set_mjcb_passive(updraught)
    try:
        simulation.step(0.05)
        assert mujoco.get_mjcb_passive() is updraught
    finally:
        mujoco.set_mjcb_passive(None)
    assert paper.velocities_m_s[:, 2] == pytest.approx(0.05 * (20 - 9.81), rel=0.05)
    simulation.step()
    assert mujoco.get_mjcb_passive() is None
    assert mujoco.get_mju_user_warning() is None


def test_the_external_material_makes_the_same_fold_as_the_engine(runs):
    ours, theirs = (
        run_variant(runs, forces, {"paper": EXTERNAL | {"forces": forces}, "tool": {"load_n": 4}})
        for forces in ("external", "engine")
    )
    assert ours.summary["passed"]
    assert not np.array_equal(ours.positions_m[60], theirs.positions_m[60])
    angles = [result.summary["folds"][0]["angle_deg"] for result in (ours, theirs)]
    assert angles[0] == pytest.approx(angles[1], abs=1)

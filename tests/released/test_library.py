"""Programs written against the first release, which use nothing but what its manual describes."""

import runpy
from pathlib import Path

import mujoco
import numpy as np
import pytest

import foldpress

SAMPLES = Path(__file__).parents[1] / "samples"
FORMAT_1 = SAMPLES / "format-1"
FINGERTIP = runpy.run_path(SAMPLES / "fingertip_scene.py")
TABLE = """<mujoco><option integrator="discrete" timestep=".005"/>
<worldbody><geom name="table" type="plane" size="1 1 .1"/></worldbody></mujoco>"""


def on_a_table(sheet, **placing):
    spec = mujoco.MjSpec.from_string(TABLE)
    placed = foldpress.add_sheet(spec, sheet, support="table", **placing)
    assert isinstance(placed, foldpress.Placement)
    return foldpress.Simulation(spec, placed, contact="ipc_retry", max_halvings=6)


def test_every_released_name_is_exported():
    names = """FoldpressError Paper Placement RecordError Result SettingsError Sheet Simulation
    SimulationError Step Touch add_sheet export_scene load_result load_run load_sheet make_sheet
    save_run save_sheet""".split()  # noqa: SIM905
    assert set(names) <= set(foldpress.__all__)
    assert all(getattr(foldpress, name).__name__ == name for name in names)
    for name in ("SettingsError", "SimulationError", "RecordError"):
        assert issubclass(getattr(foldpress, name), foldpress.FoldpressError)


def test_a_program_with_every_argument_and_attribute_runs(tmp_path):
    sheet = foldpress.make_sheet(
        width_mm=60,
        height_mm=80,
        paper={"preset": "kami", "friction": 0.3},
        creases_mm=[[(0, 40), (60, 40)], [(30, 0), (30, 80)]],
        mesh="grid",
        spacing_mm=10,
        memory={"deep_press": True, "yield_curvature_per_m": None},
    )
    assert len(sheet.mesh.points) == 7 * 9
    simulation = on_a_table(sheet, name="leaf", press=[], pos=(0.1, 0, 0), quat=(1, 0, 0, 0))
    paper = simulation.papers["leaf"]
    corner = paper.vertex_at(x_mm=0, y_mm=80)
    paper.grips.hold([corner], [[0.1, 0.075, 0.01]], stiffness_n_m=800, force_n=0.45)
    step = simulation.step(duration_s=0.1)[-1]
    assert (step.time_s, step.step_s) == pytest.approx((0.1, 0.005))
    assert (step.intersections, step.crossings, step.memory_events, step.fault) == (0, 0, 0, None)
    assert step.ipc in (True, False)
    assert min(step.ipc_retries, step.halvings, step.grip_force_n, step.support_clearance_m) >= 0
    assert step.gap_m > 0.005
    assert step.tool_clearance_m == np.inf
    assert step.touches == {"leaf": ()}
    assert np.array_equal(step.positions_m, paper.positions_m)
    assert paper.positions_m[corner, 2] == pytest.approx(0.01, abs=5e-4)
    assert paper.velocities_m_s.shape == (63, 3)
    assert len(paper.angles_deg) == len(paper.remembered_deg) == len(paper.sheet.mesh.hinges)
    assert len(paper.crease_angles_deg) == 2
    assert paper.collision_radius_m == pytest.approx(1.1 * 0.072e-3)
    assert paper.force_law is None

    state = simulation.get_state()
    foldpress.save_sheet(paper.as_sheet(), tmp_path / "sheet.npz")
    assert foldpress.export_scene(simulation, tmp_path / "scene.xml").suffix == ".xml"
    paper.grips.release()
    simulation.reset()
    assert paper.positions_m[corner, 2] < 1e-3
    simulation.set_state(state)
    again = on_a_table(foldpress.load_sheet(tmp_path / "sheet.npz"), pos=(0.1, 0, 0))
    assert again.papers["paper"].positions_m == pytest.approx(paper.positions_m)


def test_a_saved_run_with_a_presser_on_a_graded_mesh_continues():
    simulation = FINGERTIP["build"]()
    with pytest.warns(UserWarning, match="has the reference's crease law"):
        foldpress.load_run(simulation, FORMAT_1 / "fingertip_run.npz")
    paper = simulation.papers["paper"]
    assert simulation.data.time == pytest.approx(40 / 30 + 0.6)
    assert paper.positions_m[:, 2].max() == pytest.approx(0.016484, abs=1e-6)
    assert not any(step.fault for step in simulation.step(0.8))
    (touch,) = paper.touches
    assert (touch.supported, touch.layers) == (True, 2)
    assert touch.force_n[2] == touch.tool_reaction_n == pytest.approx(1.2, rel=0.05)
    assert touch.support_reaction_n > 0.1
    assert np.linalg.norm(touch.point_m - simulation.data.geom("tip").xpos) < 0.0065
    saved = on_a_table(foldpress.load_sheet(FORMAT_1 / "saved_sheet.npz")).papers["paper"]
    # The first release braked free paper, so its loop beside the tip had not come down as far.
    low = saved.positions_m[:, 2] < 0.005
    assert paper.positions_m[:, :2] == pytest.approx(saved.positions_m[:, :2], abs=2e-3)
    assert paper.positions_m[low] == pytest.approx(saved.positions_m[low], abs=1e-3)


def test_a_saved_sheet_keeps_its_memory_and_its_grips():
    simulation = on_a_table(foldpress.load_sheet(FORMAT_1 / "saved_sheet.npz"))
    paper = simulation.papers["paper"]
    assert not any(step.fault for step in simulation.step(0.1))
    assert paper.remembered_deg[paper.remembered_deg != 0] == pytest.approx([98.071], abs=1e-3)
    assert paper.positions_m[paper.vertex_at(0, 90), 1] < 0.01


def test_a_result_of_two_folds_opens_and_its_sheets_continue():
    result = foldpress.load_result(FORMAT_1 / "two-folds")
    assert isinstance(result, foldpress.Result)
    assert result.summary["passed"]
    assert result.positions_m.shape == (len(result.frames), len(result.mesh.points), 3)
    pressing = result.steps.where(result.steps["phase"] == "travel")
    assert set(pressing["fold"]) == {1, 2}
    for name, creased in (("pre_press.npz", False), ("final.npz", True)):
        simulation = on_a_table(foldpress.load_sheet(FORMAT_1 / "two-folds" / name))
        assert not any(step.fault for step in simulation.step(0.1))
        paper = simulation.papers["paper"]
        assert [angle > 170 for angle in paper.crease_angles_deg] == [creased] * 2
    assert paper.positions_m == pytest.approx(result.positions_m[-1], abs=3e-4)

"""Paper that does what the user's scene, renderer and calls of MuJoCo expect."""

import os
import subprocess
import sys

import mujoco
import numpy as np
import pytest
from scenes import EGL, ROOT, flat_scene, same_state, table

import foldpress
from foldpress.collision.proximity import Proximity
from foldpress.sheet.hinges import hinge_angles

BLOCK = """<asset><mesh name="block"
    vertex="-.1 -.1 0  .2 -.1 0  .2 .2 0  -.1 .2 0  0 0 -.002"/></asset>"""


def scene(geoms, options="", step=0.005, spacing=15, sheet=None, contact="ipc_retry", **placing):
    spec = mujoco.MjSpec.from_string(
        f'<mujoco><option integrator="discrete" timestep="{step}" {options}/>{BLOCK}'
        f"<worldbody>{geoms}</worldbody></mujoco>"
    )
    sheet = sheet or foldpress.make_sheet(60, 60, spacing_mm=spacing)
    placed = foldpress.add_sheet(spec, sheet, **{"support": "table"} | placing)
    simulation = foldpress.Simulation(spec, placed, contact=contact)
    return simulation, simulation.papers["paper"]


FLOOR = '<geom name="table" type="plane" size="1 1 .1"/>'
TOPS = {
    "board": 'type="box" pos=".03 .03 -.001" size=".1 .1 .001"',
    "mesh": 'type="mesh" mesh="block"',
    "round": 'type="cylinder" pos=".03 .03 -.001" size=".025 .001"',
}


@pytest.mark.parametrize("top", TOPS)
def test_a_dropped_sheet_lands_on_a_thin_table(top):
    simulation, paper = scene(f'<geom name="table" {TOPS[top]}/>', pos=(0, 0, 0.02))
    assert not any(step.fault for step in simulation.step(0.4))
    assert 0 < paper.positions_m[paper.vertex_at(30, 30), 2] < 1e-3


@pytest.mark.parametrize("contact", ["default", "ipc_retry"])
def test_a_blade_between_the_vertices_stops_the_sheet_or_is_reported(contact):
    blade = '<geom type="box" pos=".0375 .03 .05" size=".0005 .1 .0005"/>'
    simulation, paper = scene(FLOOR + blade, pos=(0, 0, 0.09), contact=contact)
    faults = sum(bool(step.fault) for step in simulation.step(0.105))
    assert bool(faults) == (contact == "default")
    assert contact == "default" or paper.positions_m[:, 2].max() > 0.05


@pytest.mark.parametrize(("degrees", "held"), [(15, True), (25, False)])
@pytest.mark.parametrize("step", [0.005, 0.02])
def test_friction_holds_a_sheet_on_a_slope_up_to_its_angle(step, degrees, held):
    half, slope = np.radians(degrees) / 2, FLOOR.replace("/>", f' euler="0 {degrees} 0"/>')
    simulation, paper = scene(slope, step=step, quat=(np.cos(half), 0, np.sin(half), 0))
    start = paper.positions_m
    simulation.step(1)
    assert (np.abs(paper.positions_m - start).max() < 1e-4) == held


def test_a_sheet_sinks_against_a_weak_grip_as_newton_says():
    simulation, paper = scene(FLOOR, step=1 / 30, pos=(0, 0, 1))
    middle, mass = paper.vertex_at(30, 30), 0.08 * 0.06**2
    paper.grips.hold([middle], paper.positions_m[middle], force_n=0.001)
    assert max(step.grip_force_n for step in simulation.step(0.3)) < 0.00103
    assert paper.velocities_m_s[:, 2].mean() == pytest.approx(0.3 * (0.001 / mass - 9.81), rel=0.03)


def test_a_mask_chooses_vertices_and_other_things_are_refused():
    _, paper = flat_scene()
    edge = paper.positions_m[:, 1] > 0.059
    paper.grips.hold(edge, paper.positions_m[edge])
    assert np.array_equal(paper.grips.held, np.flatnonzero(edge))
    for wrong in ([True, False], [0.5], ["corner"]):
        with pytest.raises(foldpress.SettingsError, match="vertices"):
            paper.grips.release(wrong)


@pytest.mark.parametrize("spacing", [20, 5])
def test_a_flat_sheet_falls_at_a_plates_terminal_speed(spacing):
    simulation, paper = scene(
        FLOOR, 'density="1.2" viscosity="1.8e-5"', 0.02, spacing, pos=(0, 0, 50)
    )
    simulation.step(1)
    assert -paper.velocities_m_s[:, 2].mean() == pytest.approx(np.sqrt(0.08 * 9.81 / 0.6), rel=0.1)


def bent():
    sheet = foldpress.make_sheet(60, 60, spacing_mm=15, memory={"yield_curvature_per_m": 2})
    simulation, paper = scene(FLOOR, sheet=sheet)
    paper.grips.hold([0], [0.01, 0.01, 0.02])
    simulation.step(0.1)
    assert paper.remembered_deg.any()
    return simulation, paper


@pytest.mark.parametrize("scratch", [True, False])
def test_setting_mujocos_constants_changes_nothing(scratch):
    (touched, _), (untouched, _) = bent(), bent()
    mujoco.mj_setConst(touched.model, mujoco.MjData(touched.model) if scratch else touched.data)
    for simulation in (touched, untouched):
        simulation.step(0.05)
    assert touched.data.qpos == pytest.approx(untouched.data.qpos, abs=1e-7)


def test_mujocos_own_reset_resets_the_paper_whole():
    (theirs, paper), (ours, _) = bent(), bent()
    mujoco.mj_resetData(theirs.model, theirs.data)
    ours.reset()
    assert not paper.remembered_deg.any()
    for simulation in (theirs, ours):
        simulation.step(0.05)
    assert same_state(theirs.get_state(), ours.get_state())


def test_an_export_leaves_the_run_alone_and_says_what_it_drops(tmp_path):
    (exported, _), (plain, _) = bent(), bent()
    with pytest.warns(UserWarning, match="without its grips"):
        foldpress.export_scene(exported, tmp_path / "scene.xml")
    for simulation in (exported, plain):
        simulation.step(0.05)
    assert same_state(exported.get_state(), plain.get_state())


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"sheet": foldpress.make_sheet(60, 60, "card", spacing_mm=15)}, "paper"),
        ({"pos": (0.1, 0, 0)}, "pose"),
    ],
)
def test_a_run_of_another_paper_or_pose_is_refused(tmp_path, other, words):
    foldpress.save_run(scene(FLOOR)[0], tmp_path / "run.npz")
    with pytest.raises(foldpress.RecordError, match=f"saved from another {words}"):
        foldpress.load_run(scene(FLOOR, **other)[0], tmp_path / "run.npz")


def test_a_sheet_needs_no_support():
    simulation, paper = scene("", support=None)
    simulation.step(0.1)
    assert paper.velocities_m_s[:, 2] == pytest.approx(-0.981)


def test_the_seventieth_crease_is_told_from_the_sixth():
    triangles = np.array([[0, 1, 2], [3, 4, 5]])
    points = np.array([[x, y, z] for z in (0, 0.001) for x, y in ((0, 0), (1, 0), (0, 1))])
    gaps = []
    for second in (5, 69):
        creases = [np.empty(0, dtype=int)] * 70
        creases[second] = triangles[1]
        creases[5] = np.append(creases[5], triangles[0])
        gaps.append(Proximity(triangles, points, creases).measure(points, points).gap)
    assert gaps == pytest.approx([np.inf, 0.001])


def test_a_free_sheet_takes_its_seeded_curl_and_remembers_nothing():
    shapes = []
    for seed in (1, 1, 2):
        sheet = foldpress.make_sheet(60, 60, curl_per_m=4, seed=seed)
        simulation, paper = scene("", 'gravity="0 0 0"', 0.02, sheet=sheet, support=None)
        simulation.step(1)
        assert not paper.remembered_deg.any()
        shapes.append(paper.positions_m)
    x, y, z = (shapes[0] - shapes[0].mean(axis=0)).T
    xx, xy, yy = np.linalg.lstsq(np.array([x * x, x * y, y * y, x, y, x**0]).T, z)[0][:3]
    assert 3 * 0.97 < np.linalg.eigvalsh([[2 * xx, xy], [xy, 2 * yy]]).max() < 4 * 1.03
    assert np.array_equal(shapes[0], shapes[1])
    assert np.abs(hinge_angles(shapes[0] - shapes[2] + sheet.lying, sheet.mesh.hinges)).max() > 1e-3


def test_a_reset_with_changes_is_the_same_as_compiling_them(tmp_path):
    pose, curl = {"pos": (0.1, 0, 0.002), "quat": (3, 0, 0, 1)}, {"curl_per_m": 5, "spacing_mm": 15}
    base = {"preset": "copy", "bending_rigidity_n_m": 2e-4}
    changed = base | {"bending_rigidity_n_m": 6e-4, "grammage_gsm": 160, "friction": 0.1}
    reset, _ = scene(FLOOR, sheet=foldpress.make_sheet(60, 60, base, **curl))
    reset.step(0.02)
    model = reset.model
    reset.reset(stiffness_scale=3, mass_scale=2, friction=0.1, seed=7, **pose)
    compiled, _ = scene(FLOOR, sheet=foldpress.make_sheet(60, 60, changed, seed=7, **curl), **pose)
    for simulation in (reset, compiled):
        simulation.papers["paper"].grips.hold([0], [0.09, 0, 0.01], force_n=0.002)
        simulation.step(0.2)
    paper = reset.papers["paper"]
    assert reset.model is model
    assert paper.positions_m == pytest.approx(compiled.papers["paper"].positions_m, abs=2e-5)

    foldpress.save_run(reset, tmp_path / "run.npz")
    reset.step(0.05)
    expected = reset.get_state()
    reset.reset()
    assert paper.sheet.material.friction == 0.4
    foldpress.load_run(reset, tmp_path / "run.npz")
    reset.step(0.05)
    assert same_state(reset.get_state(), expected)


def test_the_renderer_is_given_the_paper_of_the_present_step():
    simulation, paper = scene(FLOOR, pos=(0, 0, 1))
    simulation.step(0.1)
    assert simulation.data.xpos[paper.bodies] == pytest.approx(paper.positions_m)


DRAW = """
import sys, mujoco, numpy as np, foldpress, scenes
spec, picture = scenes.table('<camera pos=".03 .05 .2"/>'), np.zeros((8, 8, 3), np.uint8)
picture[:4, :, 0] = picture[4:, :, 1] = 255
sheet = foldpress.load_sheet(sys.argv[1])
placed = foldpress.add_sheet(spec, sheet, support="table", front=picture, back=sys.argv[2])
simulation = foldpress.Simulation(spec, placed)
with mujoco.Renderer(simulation.model, 480, 480) as renderer:
    renderer.update_scene(simulation.data, 0)
    np.save(sys.argv[3], renderer.render())
"""
NO_SCREEN = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "MUJOCO_GL")}


@pytest.mark.skipif(not EGL, reason="needs EGL")
def test_a_users_camera_sees_two_sides_an_even_flap_and_its_edge(stages, tmp_path):
    command = [sys.executable, "-c", DRAW, stages[3] / "state.npz", "#0000ff", tmp_path / "a.npy"]
    subprocess.run(command, cwd=ROOT / "tests", env=NO_SCREEN | {"MUJOCO_GL": "egl"}, check=True)
    column = np.load(tmp_path / "a.npy")[:, 250].astype(int)

    def at(y_mm):
        return column[round(240 - (y_mm - 50) / 200 * 240 / np.tan(np.pi / 8))]

    assert at(10).argmax() == 1  # the lower half of the picture on the base
    assert at(40).argmax() == 2
    assert at(58.5) == pytest.approx(at(40), abs=12)
    assert min(at(y)[2] for y in np.arange(20.1, 21, 0.1)) < at(40)[2] / 2


@pytest.mark.skipif(not EGL, reason="needs EGL")
def test_the_arm_example_runs_with_no_screen_and_no_variable(tmp_path):
    command = [sys.executable, ROOT / "examples/arm.py", tmp_path / "arm.mp4"]
    said = subprocess.run(command, env=NO_SCREEN, capture_output=True, text=True, check=True).stdout
    assert "The crease is 15" in said
    assert (tmp_path / "arm.mp4").stat().st_size > 10_000


@pytest.mark.parametrize("look", ["nocolour", "missing.png", (2, 0, 0), [1]])
def test_a_look_that_is_none_is_named(look):
    with pytest.raises(foldpress.SettingsError, match="back: "):
        foldpress.add_sheet(table(), foldpress.make_sheet(40, 40), support="table", back=look)

"""Moments, energies and attachments, against closed forms."""

import copy

import mujoco
import numpy as np
import pytest
from scenes import SMALL, run_variant, same_state

import foldpress

WIDTH = 0.04


def scene(bodies, sheet, rest="", gravity=0, step=0.02, **options):
    spec = mujoco.MjSpec.from_string(f"""<mujoco>
      <option integrator="discrete" timestep="{step}" gravity="0 0 {-gravity}"/>
      <worldbody>{bodies}</worldbody>{rest}</mujoco>""")
    placed = foldpress.add_sheet(spec, sheet, support=None, pos=(0, 0, -sheet.lying[0, 2]))
    simulation = foldpress.Simulation(spec, placed, **options)
    return simulation, simulation.papers["paper"], sheet.mesh.points[:, 0]


def strip(**paper):
    paper = {"preset": "card", "poisson": 0} | paper
    return foldpress.make_sheet(100, 1000 * WIDTH, paper, mesh="grid", spacing_mm=5)


def scored(folder, paper="carton", **options):
    """60 mm long, with a score across its middle."""
    rows = ["1 0 0 60 0", "1 60 0 60 40", "1 60 40 0 40", "1 0 40 0 0", "3 30 0 30 40"]
    (folder / "strip.cp").write_text("\n".join(rows))
    return foldpress.make_sheet(
        60, paper=paper, pattern=folder / "strip.cp", spacing_mm=2.5, **options
    )


def jaw(x, joints):
    """A body with no geom, on some `joints`."""
    inertia = '<inertial pos="0 0 0" mass=".01" diaginertia="1e-6 1e-6 1e-6"/>'
    return f'<body name="jaw" pos="{x} .02 0">{inertia}{joints}</body>'


SLIDES = '<joint type="slide" axis="1 0 0" damping=".02"/><joint type="slide" damping=".02"/>'
TURN = '<joint name="turn" axis="0 -1 0" damping="1e-4"/>'
SERVO = '<actuator><position joint="turn" kp="100"/></actuator>'


def test_a_couple_bends_a_strip_into_an_arc():
    motor = '<actuator><motor joint="turn"/></actuator>'
    simulation, paper, x = scene(jaw(0.1, SLIDES + TURN), strip(), motor)
    paper.attach(x < 0.006, "world")
    paper.attach(x > 0.094, "jaw")
    couple, length, rigidity = 1e-3, 0.095, paper.sheet.material.rigidity
    for share in np.linspace(0, 2, 150).clip(0, 1):
        simulation.data.ctrl[0] = share * couple
        simulation.step()
    turn = couple * length / (rigidity * WIDTH)
    assert turn > 1 and simulation.data.joint("turn").qpos[0] == pytest.approx(turn, rel=0.02)
    across = np.abs(x[paper.sheet.mesh.hinges[:, :2]] - 0.05).max(axis=1) < 1e-9
    assert paper.moments_n_m[across].sum() == pytest.approx(couple, rel=0.02)
    bending, *others = paper.energy_j
    assert bending == pytest.approx(couple * turn / 2, rel=0.02) and sum(others) < 0.01 * bending


@pytest.mark.parametrize("strength", [500, 1000])
def test_a_short_span_is_crushed_at_its_strength(strength):
    slide = '<joint name="x" type="slide" axis="-1 0 0"/>'
    servo = '<actuator><position joint="x" kp="1e7"/></actuator>'
    sheet = strip(compression_strength_n_m=strength)
    simulation, paper, x = scene(jaw(0.1, slide), sheet, servo)
    paper.attach(x < 0.046, "world")
    paper.attach(x > 0.049, "jaw")
    for way in np.linspace(0, 1e-4, 30).clip(0, 6e-5):
        simulation.data.ctrl[0] = way
        simulation.step()
    assert simulation.data.actuator_force[0] == pytest.approx(strength * WIDTH, rel=0.07)
    with pytest.raises(foldpress.SettingsError, match="compression_strength_n_m: needs"):
        scene("", sheet, solver="flex")
    with pytest.raises(foldpress.SettingsError, match="compression_strength_n_m: has no effect"):
        strip(compression_strength_n_m=strength, membrane_stiffness_n_m=1e5)


@pytest.mark.parametrize("solver", ["shell", "flex"])
def test_the_energies_of_a_sheet_that_is_stretched_and_thrown(solver):
    simulation, paper, _ = scene("", strip(membrane_stiffness_n_m=1e5), solver=solver)
    paper.place(paper.positions_m * [1.001, 1, 1], 0 * paper.positions_m + [0, 0.3, 0.4])
    simulation.catch_up()
    area = 0.1 * WIDTH
    exact = 0, 0, 1e5 * area * 0.001**2 / 2, 0.16 * area * 0.5**2 / 2
    assert paper.energy_j == pytest.approx(exact, rel=2e-3, abs=1e-12)


@pytest.mark.parametrize("bands", [{}, {"band_layers": 0}])
@pytest.mark.parametrize("way", [1, -1])
def test_a_score_reads_the_torque_that_holds_it_and_stores_that_of_a_spring(tmp_path, way, bands):
    sheet = scored(tmp_path, {"preset": "carton", "creep": 0}, **bands)
    simulation, paper, x = scene(jaw(0.06, SLIDES + TURN), sheet, SERVO)
    paper.attach(x < 0.0301, "world")
    paper.attach(x > 0.04, "jaw")
    for share in np.linspace(0, 2, 60).clip(0, 1):
        simulation.data.ctrl[0] = 0.6 * way * share
        simulation.step()
    torque = abs(simulation.data.actuator_force[0])
    assert paper.crease_moments_n_m == pytest.approx([torque], rel=0.02)
    spring = WIDTH * sheet.material.rigidity / sheet.material.crease.origami_length
    assert paper.energy_j.creases == pytest.approx(torque**2 / spring / 2, rel=0.05)


def test_the_work_of_folding_a_score_is_stored_or_lost_as_it_yields(tmp_path):
    simulation, paper, x = scene(jaw(0.06, SLIDES + TURN), scored(tmp_path), SERVO)
    paper.attach(x < 0.015, "world")
    paper.attach(x > 0.045, "jaw")
    rows = []
    for target in [*np.linspace(0, 2.6, 300), *np.linspace(2.6, 1.9, 80)]:
        simulation.data.ctrl[0] = target
        simulation.step()
        torque = 100 * (target - simulation.data.qpos[2]) - 1e-4 * simulation.data.qvel[2]
        rests = np.radians(paper.remembered_deg)
        rows.append((simulation.data.qpos[2], torque, rests, paper.moments_n_m, paper.energy_j))
    turns, torques, rests, moments, energies = map(np.array, zip(*rows, strict=True))
    for end in (60, 300, 380):
        work = np.trapezoid(torques[:end], turns[:end])
        lost = np.trapezoid(moments[:end], rests[:end], axis=0).sum()
        assert energies[end - 1].sum() + lost == pytest.approx(work, rel=0.05)
    assert lost > work / 2


def hanging():
    """A strip that hangs from the world, with a free weight of 100 g at its end."""
    weight = '<body name="weight" pos=".11 .02 0"><freejoint/><geom size=".005" mass=".1"/></body>'
    hook = '<body name="hook"><site name="hook"/><geom size=".001" pos="-1 0 0" mass="0"/></body>'
    sensor = '<sensor><force site="hook"/></sensor>'
    simulation, paper, x = scene(weight + hook, strip(membrane_stiffness_n_m=1e5), sensor)
    simulation.model.opt.gravity = 9.81, 0, 0
    paper.attach(x == 0, "hook")
    paper.attach(x > 0.099, "weight")
    return simulation, paper


def test_a_weight_hangs_from_the_paper_and_the_paper_from_a_sensor():
    simulation, paper = hanging()
    simulation.step(0.5)
    assert simulation.data.qpos[0] == pytest.approx(0.11 + 0.981 * 0.1 / (1e5 * WIDTH), abs=2e-6)
    assert simulation.data.sensordata[0] == pytest.approx(-9.81 * (0.1 + 0.16 * 0.004), rel=1e-3)
    paper.detach("weight")
    simulation.step(0.2)
    assert simulation.data.qvel[0] == pytest.approx(9.81 * 0.2, rel=0.15)
    assert paper.positions_m[:, 0].max() < 0.101
    paper.detach()
    simulation.step(0.2)
    assert paper.positions_m[:, 0].min() > 0.1


def test_attachments_are_saved_and_copied_and_a_reset_undoes_them(tmp_path):
    simulation, paper = hanging()
    simulation.model.opt.gravity = 9, 0, -2
    simulation.step(0.1)
    foldpress.save_run(simulation, tmp_path / "run.npz")
    twin = copy.deepcopy(simulation)
    simulation.step(0.1)
    end = simulation.get_state()
    simulation.reset()
    simulation.step(0.1)
    assert paper.positions_m[:, 0].min() > 0.03
    foldpress.load_run(simulation, tmp_path / "run.npz")
    for one in (simulation, twin):
        one.step(0.1)
        assert same_state(one.get_state(), end)
    with pytest.warns(UserWarning) as caught:
        foldpress.export_scene(simulation, tmp_path / "scene.mjb")
    assert any("without its attachments" in str(one.message) for one in caught)


def test_a_mocap_body_folds_a_sheet_whose_mesh_changes_under_it():
    sheet = foldpress.make_sheet(120, 60, mesh="adaptive")
    simulation, paper, x = scene('<body name="hand" mocap="true" pos=".06 0 .004"/>', sheet)
    paper.attach(x < 0.035, "world")
    paper.attach(x > 0.085, "hand")
    for turn in np.linspace(0, 2.5, 50):
        simulation.data.mocap_quat[0] = np.cos(turn / 2), 0, -np.sin(turn / 2), 0
        simulation.step()
    assert paper.sheet.mesh is not sheet.mesh
    held = sheet.mesh.points[x > 0.085]
    arms = (held[:, 0] - 0.06 - 0.004j) * np.exp(2.5j) + 0.06 + 0.004j
    exact = np.column_stack([arms.real, held[:, 1], arms.imag])
    assert paper.sheet.mesh.sample(paper.positions_m, held) == pytest.approx(exact, abs=2e-5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda paper: paper.attach([0], "plate"), "no body called 'plate'"),
        (lambda paper: paper.attach([0], 1), "body"),
        (lambda paper: paper.attach([0], "paper/3"), "only shows"),
        (lambda paper: paper.attach([], "world"), "no vertex"),
        (lambda paper: paper.attach([10_000], "world"), "numbered 0 to"),
        (lambda paper: paper.detach("world"), "attached to no body"),
    ],
)
def test_what_cannot_be_attached_is_refused(call, words):
    with pytest.raises(foldpress.SettingsError, match=words):
        call(scene("", strip())[1])


def test_the_flex_solver_refuses_to_attach():
    with pytest.raises(foldpress.SettingsError, match="needs the solver 'shell'"):
        scene("", strip(), solver="flex")[1].attach([0], "world")


def test_the_logs_have_the_readings_of_the_sheet_that_was_saved(runs):
    result = run_variant(runs, "read", SMALL)
    _, paper, _ = scene("", sheet := foldpress.load_sheet(runs / "results/read/pre_press.npz"))
    frame = np.flatnonzero(result.frames["stage"] == "fold")[-1]
    assert result.frames["energy_j"][frame, 0] == pytest.approx(paper.energy_j.bending, rel=1e-3)
    assert result.frames["moments_n_m"][frame] == pytest.approx(paper.moments_n_m, abs=1e-7)
    held, *_, free = result.frames["crease_moments_n_m"][frame:, 0]
    assert held == pytest.approx(result.frames["moments_n_m"][frame, sheet.creases[0]].sum())
    assert abs(free) < held / 10

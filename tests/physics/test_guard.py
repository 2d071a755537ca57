"""The flex solver's guarded step."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import scenes
from scenes import ROOT, same_state, table

import foldpress
from foldpress.physics.flex.guard import Guard
from foldpress.physics.simulation import Simulation

colliding_sheets = partial(scenes.colliding_sheets, solver="flex")
flat_scene = partial(scenes.flat_scene, solver="flex")


def reject(monkeypatch, rule, **fault):
    """Make the checks find a fault in the attempts that `rule(number, step, ipc)` picks."""
    genuine, attempts = Guard._attempt, []

    def attempt(self, step, *, ipc):
        made = genuine(self, step, ipc=ipc)
        attempts.append((step, ipc))
        if not rule(len(attempts), step, ipc):
            return made
        if fault:
            return replace(made, step=replace(made.step, **fault))
        return replace(made, warnings=["IPC: CCD stalled; the step is incomplete"])

    monkeypatch.setattr(Guard, "_attempt", attempt)
    return attempts


def test_default_contact_records_a_crossing_and_retries_nothing():
    steps = colliding_sheets("default").step(0.02)
    assert any(step.crossings for step in steps)
    assert not any(step.ipc or step.ipc_retries for step in steps)


@pytest.mark.parametrize("contact", ["ipc_retry", "ipc"])
def test_guarded_layers_neither_cross_nor_lose_their_thickness(contact):
    simulation = colliding_sheets(contact)
    steps = simulation.step(0.1)
    assert not any(step.fault for step in steps)
    assert min(step.gap_m for step in steps) >= 0.9 * 0.072e-3
    assert bool(sum(step.ipc_retries for step in steps)) == (contact == "ipc_retry")
    upper, lower = (simulation.papers[name].positions_m[12, 2] for name in ("upper", "lower"))
    assert upper > lower


def test_a_retry_leaves_no_trace_of_the_rejected_attempt():
    retried, direct = colliding_sheets("ipc_retry"), colliding_sheets("ipc")
    for simulation in (retried, direct):
        simulation.data.qpos[simulation.papers["upper"].layout.qpos[:, 2]] = -5e-4
    (step,) = retried.step(0.002)
    direct.step(0.002)
    assert (step.ipc, step.ipc_retries) == (True, 1)
    assert same_state(retried.get_state(), direct.get_state())


@pytest.mark.parametrize(
    "fault",
    [
        {"intersections": 1},
        {"crossings": 1},
        {"gap_m": 1e-5},
        {"tool_clearance_m": -1e-5},
        {"support_clearance_m": -1e-5},
    ],
)
def test_every_kind_of_risk_is_retried_with_ipc(monkeypatch, fault):
    simulation, _ = flat_scene()
    attempts = reject(monkeypatch, lambda number, step, ipc: not ipc, **fault)
    simulation.step()
    assert attempts == [(0.005, False), (0.005, True)]


def test_free_paper_goes_back_to_default_contact(monkeypatch):
    simulation, _ = flat_scene()
    reject(monkeypatch, lambda number, step, ipc: number == 1, crossings=1)
    assert [step.ipc for step in simulation.step(0.015)] == [True, False, False]


@pytest.mark.parametrize("fault", [{}, {"crossings": 1}])
def test_a_failed_ipc_step_is_halved_from_the_whole_restored_state(monkeypatch, fault):
    halved, direct = (colliding_sheets("ipc") for _ in range(2))
    for simulation in (halved, direct):
        simulation.step(0.02)
    assert halved.data.flexvert_lambda.any()
    direct.model.opt.timestep = 0.00125
    direct.step(0.005)
    reject(monkeypatch, lambda number, step, ipc: step > 0.002, **fault)
    steps = halved.step()
    assert sum(step.halvings for step in steps) >= 3
    assert same_state(halved.get_state(), direct.get_state())
    assert halved.model.opt.timestep == 0.005


def test_the_retry_limit_commits_neither_progress_nor_memory(monkeypatch):
    spec = table()
    sheet = foldpress.make_sheet(60, 60, memory={"yield_curvature_per_m": 1})
    placed = foldpress.add_sheet(spec, sheet, support="table")
    simulation = Simulation(spec, placed, solver="flex", contact="ipc", max_halvings=3)
    simulation.papers["paper"].grips.hold([0], [0, 0, 0.002])
    before = simulation.get_state()
    attempts = reject(monkeypatch, lambda number, step, ipc: number > 2)
    with pytest.raises(foldpress.SimulationError, match=r"retry limit.*incomplete.*halved 3 times"):
        simulation.step(0.05)
    assert [step for step, _ in attempts[2:]] == [0.005, 0.0025, 0.00125, 0.000625]
    assert same_state(simulation.get_state(), before)
    monkeypatch.undo()
    assert sum(step.memory_events for step in simulation.step(0.01)) > 0


@pytest.mark.parametrize("contact", ["default", "ipc_retry", "ipc"])
def test_a_run_restored_in_a_new_process_continues_bit_for_bit(tmp_path, contact):
    simulation = colliding_sheets(contact)
    simulation.papers["upper"].grips.hold([0], [0.01, 0.01, 0.004])
    simulation.step(0.03)
    foldpress.save_run(simulation, tmp_path / "middle.npz")
    simulation.step(0.1)
    script = f"""
import sys, foldpress, scenes
simulation = scenes.colliding_sheets({contact!r}, solver="flex")
foldpress.load_run(simulation, sys.argv[1] + "/middle.npz")
simulation.step(0.1)
foldpress.save_run(simulation, sys.argv[1] + "/end.npz")"""
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=ROOT / "tests", check=True)
    restored = colliding_sheets(contact)
    foldpress.load_run(restored, tmp_path / "end.npz")
    assert same_state(restored.get_state(), simulation.get_state())


@pytest.mark.parametrize("contact", ["default", "ipc_retry", "ipc"])
@pytest.mark.parametrize("force", [np.nan, 1e30])
def test_an_unstable_state_stops_the_run_and_is_not_silently_reset(contact, force):
    simulation, paper = flat_scene(contact=contact, max_halvings=2)
    simulation.step(0.02)
    simulation.data.qfrc_applied[5], before = force, paper.positions_m
    with pytest.raises(foldpress.SimulationError, match="unstable"):
        simulation.step()
    assert simulation.data.time == pytest.approx(0.02)
    assert np.array_equal(paper.positions_m, before)


def test_grips_pull_with_their_stiffness_up_to_their_limit():
    simulation, paper = flat_scene("card", "ipc")
    corner, start = paper.vertex_at(0, 0), paper.positions_m
    for depth, force in ((2e-4, 0.16), (0.01, 0.45)):
        paper.grips.hold([corner], start[corner] - [0, 0, depth])
        assert simulation.step(0.3)[-1].grip_force_n == pytest.approx(force, rel=0.02)


def test_it_refuses_a_moving_geom_unless_contact_is_default():
    spec = table('<body pos=".03 .03 .006"><freejoint/><geom name="ball" size=".005"/></body>')
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(60, 60), support="table", press="ball")
    with pytest.raises(foldpress.SettingsError, match=r"'ball' would pass through.*'shell'"):
        Simulation(spec, placed, solver="flex")
    simulation = Simulation(spec, placed, contact="default")
    simulation.step(0.5)
    weight = 9.81 * simulation.model.body_mass[1]
    assert simulation.solver == "flex"
    assert simulation.papers["paper"].touches[0].force_n[2] == pytest.approx(weight, rel=0.05)


def test_a_state_and_a_spec_go_from_one_solver_to_the_other():
    spec = table()
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(40, 40), support="table", pos=(0, 0, 1))
    state = None
    for solver in ("flex", "shell", "flex"):
        simulation = Simulation(spec, placed, solver=solver)
        if state:
            simulation.set_state(state)
        simulation.step(0.1)
        state = simulation.get_state()
    assert simulation.papers["paper"].velocities_m_s[:, 2] == pytest.approx(-0.3 * 9.81)

"""Creases that spring back, yield, age and tire, and paper with a grain."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from scenes import ROOT, STAYS_SHUT, foldpress_in, run_variant, same_state, table

import foldpress
from foldpress.physics import hooks
from foldpress.physics.laws import law_of
from foldpress.records.tables import Log, to_columns
from foldpress.sheet.mesh import Mesh
from foldpress.studies.physics import crease_cases, strips
from foldpress.studies.physics.crease_figures import largest_error, work
from foldpress.studies.physics.creases import Machine

LAW = {"law": "elastoplastic"}


def log_of(rows):
    return Log({}, to_columns(rows))


def one_segment(**paper):
    sheet = foldpress.make_sheet(20, 20, {"preset": "copy"} | paper, memory=LAW)
    square = Mesh(
        np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) / 100, np.array([[0, 1, 2], [0, 2, 3]])
    )
    law = law_of(sheet.material, square)
    return lambda before, angle, squeeze=0.0, step=0.0: law.advance(
        before or law.fresh(1), np.array([angle]), np.array([squeeze]), step
    )


def test_only_a_squeezed_fold_becomes_a_crease_and_a_harder_squeeze_levels_off():
    advance = one_segment()
    for angle, squeeze in ((3.1, 0), (1.0, 500)):
        left = advance(None, angle, squeeze, 1.0)
        assert (left.rest_angles[0], left.stiffness[0]) == (0, np.inf)
    rests = [np.degrees(advance(None, np.pi, q).rest_angles[0]) for q in (10, 40, 400, 4000)]
    assert rests[0] + 5 < rests[1] < rests[2] - 2
    assert rests[2:] == pytest.approx([144, 144], abs=0.01)


def test_a_crease_has_the_stiffness_of_its_origami_length():
    made = one_segment(origami_length_mm=20, bending_rigidity_n_m=3e-4)(None, np.pi, 500)
    assert made.stiffness[0] == pytest.approx(3e-4 / 0.02)


@pytest.mark.parametrize("steps", [1, 7, 3000])
def test_ageing_does_not_depend_on_the_step(steps):
    advance = one_segment()
    free = held = advance(None, np.pi, 1e4)
    for _ in range(steps):
        free = advance(free, free.rest_angles[0], 0, 999 / steps)
        held = advance(held, np.pi, 0, 999 / steps)
    assert np.degrees(free.rest_angles[0]) == pytest.approx(144 * (1 - 5.7 / 144) ** 3)
    assert np.degrees(held.rest_angles[0]) == pytest.approx(180 - 36 * 1000**-0.1)


def test_refolding_softens_a_crease_down_to_its_floor():
    advance = one_segment()
    state, shares = advance(None, np.pi, 1e4), []
    first = state.stiffness[0]
    for _ in range(40):
        state = advance(advance(state, 0.0, 1e4), np.pi, 1e4)
        shares.append(state.stiffness[0] / first)
    assert shares[0] < 0.9
    assert (np.diff(shares) < 0).all()
    assert shares[-1] == pytest.approx(1 / 3, abs=1e-3)


def test_a_crease_opens_is_almost_erased_and_folds_the_other_way():
    machine = Machine(3).crease()
    rests = [machine.remembered]
    for act in (lambda: machine.turn_to(0), machine.squeeze, lambda: machine.turn_to(-np.pi)):
        act()
        rests.append(machine.remembered)
    machine.squeeze()
    made, opened, flattened, _, reversed_ = np.degrees([*rests, machine.remembered])
    assert 140 < made < 150 and 30 < opened < 90 and 0 < flattened < 8 and -150 < reversed_ < -140
    assert np.count_nonzero(machine.paper.remembered_deg) == len(machine.paper.sheet.creases[0])


def test_a_flattened_crease_is_where_the_paper_bends_first():
    machine = Machine(6).crease()
    machine.turn_to(0)
    machine.squeeze()
    paper = machine.paper
    paper.grips.release(paper.sheet.mesh.points[:, 0] > 0.006)
    before = paper.angles_deg
    machine.simulation.model.opt.gravity[2] = -9.81
    machine.simulation.step(1.0)
    turned = np.abs(paper.angles_deg - before)
    assert turned.argmax() in paper.sheet.creases[0]


def test_the_moment_of_a_creased_strip_is_that_of_the_elastica():
    assert largest_error(log_of(crease_cases.moments(6))) < 0.05


def test_a_simulated_crease_ages_as_its_closed_form_says():
    log = log_of(crease_cases.ageing([(1 / 20, 0.1)]))
    assert log["measured"] == pytest.approx(log["exact"], abs=0.5)
    free, held = (log["measured"][log["held"] == held] for held in (False, True))
    assert free[-1] < free[0] - 8 and held[-1] > held[0] + 8


def test_five_rounds_of_refolding_each_take_work_and_less_of_it():
    absorbed = work(log_of(crease_cases.cycles()))
    assert len(absorbed) == 5 and min(absorbed) > 0 and (np.diff(absorbed) < 0).all()


def test_a_short_flap_springs_back_alike_on_any_mesh_and_at_any_step():
    angles = log_of(crease_cases.free_angles((10, 5), [1 / 240]))["angle_deg"]
    assert 140 <= angles.min() <= angles.max() <= min(155, angles.min() + 3)


def test_the_state_comes_back_bit_for_bit(tmp_path):
    machine = Machine(3).crease()
    foldpress.save_run(machine.simulation, tmp_path / "run.npz")
    ends, angle = [], machine.angle
    for _ in range(2):
        machine.turn_to(0)  # it yields and softens
        ends.append(machine.simulation.get_state())
        foldpress.load_run(machine.simulation, tmp_path / "run.npz")
        machine.angle = angle
    assert same_state(*ends)
    foldpress.save_sheet(machine.paper.as_sheet(), tmp_path / "sheet.npz")
    sheet = foldpress.load_sheet(tmp_path / "sheet.npz")
    assert sheet.material == machine.material
    assert sheet.state["memory/age"].max() == pytest.approx(machine.age)


def test_cantilevers_at_any_angle_to_the_grain_match_beam_theory():
    assert largest_error(log_of(crease_cases.grain(24))) < 0.03


@pytest.mark.parametrize(
    ("law", "mesh"), [("plate", "graded"), ("hinge", "grid"), ("hinge", "graded")]
)
def test_the_grain_works_under_both_laws_and_on_any_mesh(law, mesh):
    def drop(grain_deg):
        paper = strips.PAPER | {"grain_deg": grain_deg, "bending_law": law}
        lines = [[(4, 0), (4, 20)], [(60, 0), (60, 20)]]
        sheet = foldpress.make_sheet(120, 20, paper, creases_mm=lines, mesh=mesh, spacing_mm=4)
        return strips.droops(sheet, [0.2])[0][0]

    assert drop(90) / drop(0) == pytest.approx(0.37 / 0.18, rel=0.03)


def test_without_grain_our_plate_is_the_engines_own():
    spec = table()
    sheet = foldpress.make_sheet(60, 50, creases_mm=[[(0, 20), (60, 31)]], band_layers=2)
    sheet = replace(sheet, material=replace(sheet.material, grain=(1.0, 1.0)))
    placed = foldpress.add_sheet(spec, sheet, support="table")
    ours = foldpress.Simulation(spec, placed, solver="flex").model.flex_bending
    with hooks.compiling():
        assert ours == pytest.approx(spec.compile().flex_bending, abs=1e-12)


def test_a_simulated_strip_has_the_gravito_bending_length_of_its_preset():
    exact = (0.37e-3 / (2 * 0.08 * 9.81)) ** (1 / 3)
    assert strips.gravito_bending_length("copy", 0) == pytest.approx(exact, rel=0.02)


def test_a_later_fold_holds_down_the_flaps_that_have_sprung_up(runs):
    values = yaml.safe_load((ROOT / "examples/nose.yaml").read_text())["variants"]["nose"]
    summary = run_variant(runs, "springy_nose", values | {"memory": LAW}).summary
    assert summary["failures"] == []
    first = summary["folds"][0]
    assert 140 < first["angle_deg"] < 160 and first["after_release"]["memory_change_deg"] > 0


def test_both_laws_press_from_one_checkpoint(runs):
    one, other = run_variant(runs, "small"), run_variant(runs, "shut", STAYS_SHUT)
    assert one.summary["checkpoint_sha256"] == other.summary["checkpoint_sha256"]


def test_what_only_the_reference_rule_can_do_is_refused():
    with pytest.raises(foldpress.SettingsError, match="crease_retention goes with the reference"):
        foldpress.make_sheet(50, 50, {"preset": "copy", "crease_retention": 0.8}, memory=LAW)


def test_a_fitted_paper_droops_and_opens_as_it_was_measured(tmp_path):
    said = foldpress_in(tmp_path, "fit", "droop_mm=30 mm", "opening_deg=50", "grammage_gsm=90")
    paper = yaml.safe_load(said)["paper"]
    sheet = foldpress.make_sheet(102.5, 20, paper, mesh="grid", spacing_mm=5)
    gamma = 0.09 * 9.81 * 0.1**3 / sheet.material.rigidity
    assert strips.droops(sheet, [gamma])[0][0] == pytest.approx(0.3, abs=0.01)
    machine = Machine(3, **paper).crease()
    machine.let_go()
    machine.simulation.step(10 - machine.age)
    assert machine.paper.crease_angles_deg[0] == pytest.approx(130, abs=2)
    assert "Let more" in foldpress_in(tmp_path, "fit", "droop_mm=1", "opening_deg=40", expect=2)
    assert "Did you mean" in foldpress_in(tmp_path, "fit", "drop_mm=1", expect=2)


@pytest.mark.parametrize(
    ("paper", "memory", "real"),
    [
        *((name, {}, True) for name in ("copy", "kami", "card")),
        ("reference", {}, False),
        ("reference", LAW, True),
        ("card", {"law": "reference"}, False),
        ({"preset": "copy", "crease_retention": 0.8}, {}, False),
    ],
)
def test_a_real_paper_has_real_creases_unless_it_is_told_otherwise(paper, memory, real):
    assert bool(foldpress.make_sheet(50, 50, paper, memory=memory).material.crease) == real

"""Thick board, steps that are held, and the shipping cases."""

import runpy

import numpy as np
import pytest
from scenes import ROOT, run_variant, table

import foldpress
from foldpress.envs.folding import FoldingEnv
from foldpress.pipeline.study import Study


def example(file, name):
    study = Study.load(ROOT / "config.yaml", [ROOT / f"examples/{file}.yaml"])
    return study.settings[name].model_dump(mode="json", exclude_unset=True)


def test_a_case_is_held_until_its_flaps_are_glued(runs):
    result = run_variant(runs, "case", example("case", "case"))
    assert result.summary["failures"] == []
    assert result.frames["held"][1:][result.motion_indices[1:] < 3].all()
    corners = result.mesh.sample(
        result.positions_m[-1], np.array([[x, 0.173] for x in (0.335, 0.535, 0.835)])
    )
    assert np.linalg.norm(corners[0] - corners[2]) == pytest.approx(np.hypot(0.2, 0.3), abs=0.005)


def test_a_mailer_locks_only_if_its_sides_are_held(runs):
    values = example("mailer", "mailer")
    result = run_variant(runs, "mailer", values)
    assert result.summary["failures"] == []
    flat = np.array([[0, 0.085], [0.13, 0.06], [0.13, 0.11], [0.2, 0.085]])
    tab, a, b, c = result.mesh.sample(result.positions_m[-1], flat)
    inward = np.cross(c - a, b - a)
    assert (tab - a) @ inward / np.linalg.norm(inward) < -5e-4
    values["folds"][2]["hold"] = False
    assert "Move 3" in run_variant(runs, "loose", values).summary["failures"][0]


def test_cups_erect_a_flat_case_and_a_plough_needs_the_work_that_the_score_takes(runs, tmp_path):
    assert run_variant(runs, "flat", example("case", "flat_case")).summary["failures"] == []
    main = runpy.run_path(ROOT / "examples/erect_case.py")["main"]
    angles, forces, moments = main(runs / "results/flat/final.npz", tmp_path / "case.png").T
    assert angles[-1] > 80 and moments.max() == pytest.approx(0.192 * 1.0 * 16**0.13, rel=0.1)
    pushed, turned = forces.sum() * 0.05 / 30, np.trapezoid(moments, np.radians(angles))
    assert turned < pushed < 1.6 * turned  # the rest is friction


def test_a_kresling_cell_gives_back_what_it_stores_and_its_scores_keep_the_rest(tmp_path):
    rows = runpy.run_path(ROOT / "examples/kresling.py")["main"](tmp_path / "kresling.png")
    down, up = np.split(rows, 2)
    taken, given = (abs(np.trapezoid(half[:, 1], half[:, 0])) / 1000 for half in (down, up))
    assert given == pytest.approx(up[0, 2:].sum() - up[-1, 2:].sum(), rel=0.15)  # glue stores some
    assert taken > 1.5 * given


def test_a_blank_can_be_typed_into_the_library():
    glue = [[[5, 75], [55, 75], [55, 85], [5, 85]]]
    blank = {"scores_mm": [[0, 50, 60, 50, 90]], "glue_mm": glue, "cuts_mm": [[[20, 9], [40, 9]]]}
    sheet = foldpress.make_sheet(60, 90, "card", **blank)
    assert sheet.mesh.sharp.hinge_lengths[sheet.scores].sum() == pytest.approx(0.06)
    assert sheet.glue[:, 2].sum() == pytest.approx(500e-6, rel=0.01)
    with pytest.raises(foldpress.SettingsError, match="scores_mm"):
        foldpress.make_sheet(pattern=ROOT / "examples/tray.svg", scores_mm=blank["scores_mm"])


@pytest.mark.parametrize(("preset", "thickness"), [("b_flute", 0.003), ("c_flute", 0.004)])
def test_thick_board_meets_the_table_and_other_board_at_its_faces(preset, thickness):
    spec, sheet = table(step=0.02), foldpress.make_sheet(100, 100, preset, spacing_mm=25)
    under = foldpress.add_sheet(spec, sheet, support="table", name="under")
    over = foldpress.add_sheet(spec, sheet, support="table", name="over", pos=(0.003, 0.004, 0.005))
    simulation = foldpress.Simulation(spec, under, over)
    simulation.step(0.5)
    heights = [paper.positions_m[:, 2].mean() for paper in simulation.papers.values()]
    assert heights == pytest.approx([thickness / 2, 1.5 * thickness], rel=0.1)


def test_glue_bonds_thin_paper(runs):
    values = {
        "sheet": {
            "width_mm": 60,
            "height_mm": 90,
            "scores_mm": [[0, 50, 60, 50, 180]],
            "glue_mm": [[[5, 75], [55, 75], [55, 85], [5, 85]]],
            "glue_side": "front",
        },
        "paper": {"preset": "kami"},
        "folds": ["collapse"],
    }
    assert run_variant(runs, "pocket", values).summary["failures"] == []
    assert (
        foldpress.load_sheet(runs / "results/pocket/final.npz").state["glue/partners"] >= 0
    ).all()


@pytest.mark.parametrize(
    ("paper", "words"),
    [
        ({"preset": "copy", "thickness_mm": 4}, "20 kg/m³, which no board is"),
        ({"preset": "carton", "thickness_mm": 3}, "modulus of .* which no board has"),
        ({"preset": "copy", "bending_rigidity_n_m": 0.37}, "modulus of .* which no board has"),
        ({"preset": "b_flute", "bending_rigidity_n_m": 2000}, "at most 20"),
        ({"preset": "b_flute", "score_ratio": 1, "score_moment_n": 1}, "not both"),
        ({"preset": "reference", "score_moment_n": 1}, "has no effect"),
    ],
)
def test_a_slip_in_a_board_is_caught(paper, words):
    with pytest.raises(foldpress.SettingsError, match=words):
        foldpress.make_sheet(100, 100, paper)


def test_thick_board_is_not_folded_where_it_has_no_score(runs):
    with pytest.raises(foldpress.SettingsError, match=r"folds\[0\]: has no score"):
        run_variant(runs, "unscored", {"paper": {"preset": "e_flute"}})


def test_an_environment_refuses_thick_board():
    with pytest.raises(foldpress.SettingsError, match="thick board folds only on scores"):
        FoldingEnv(paper="b_flute")


def test_thick_board_is_folded_on_any_line_that_is_scored_for_it(runs):
    values = {"paper": {"preset": "b_flute"}, "sheet": {"scored": True}}
    assert run_variant(runs, "scored", values).summary["failures"] == []


def test_thin_carton_of_any_thickness_has_the_scores_that_saved_runs_have():
    thin = {"preset": "carton", "thickness_mm": 0.5}
    usual, given = (foldpress.make_sheet(50, 50, p) for p in (thin, thin | {"score_ratio": 0.5}))
    assert usual.material == given.material


def test_the_flex_solver_refuses_thick_board():
    spec = table()
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(50, 50, "e_flute"), support="table")
    with pytest.raises(foldpress.SettingsError, match="thick board needs the solver 'shell'"):
        foldpress.Simulation(spec, placed, solver="flex")


def test_a_hold_needs_a_step_after_it(runs):
    values = example("mailer", "mailer")
    with pytest.raises(foldpress.SettingsError, match=r"folds\[2\]\.hold: .* none follows"):
        run_variant(runs, "unheld", values | {"folds": values["folds"][:3]})


@pytest.mark.parametrize(
    "paper",
    [
        {"preset": "carton", "thickness_mm": 0.9, "grammage_gsm": 450, "youngs_modulus_gpa": 30},
        {"preset": "c_flute", "bending_rigidity_n_m": 20, "score_moment_n": 60},
    ],
)
def test_the_stiffest_boards_get_grips_that_the_jig_has(runs, paper):
    sheet = {"width_mm": 120, "height_mm": 60, "scores_mm": [[60, 0, 60, 60, 90]]}
    values = {"sheet": sheet, "paper": paper, "folds": [{"to_deg": 90}]}
    assert run_variant(runs, paper["preset"], values).summary["failures"] == []

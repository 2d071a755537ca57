"""Whole folds, from the flat sheet to the verdict."""

import numpy as np
import pytest
from scenes import SMALL, STAYS_SHUT, run_variant

from foldpress import SimulationError
from foldpress.config.sections import Settings
from foldpress.pipeline.simulate import save_checkpoint
from foldpress.records.checkpoint import Checkpoint

REFERENCE = {key: Settings().model_dump()[key] for key in SMALL}


def test_the_reference_fold_meets_its_table(runs):
    summary = run_variant(runs, "reference", REFERENCE).summary
    fold = summary["folds"][0]
    loop, after = fold["before_pressing"], fold["after_release"]
    assert summary["failures"] == []
    assert 20 <= loop["height_mm"] <= 35
    assert loop["sharpest_hinge_deg"] < 50
    assert loop["memories"] == 0
    assert fold["worst_angle_deg"] >= 175
    assert fold["bulge_mm"] <= 0.115
    assert (fold["memories"], fold["memories_off_path"]) == (9, 0)
    assert fold["travel_mm"] >= 115.28
    assert fold["load_n"] == 1
    assert summary["vertices"] == 19 * 23
    assert summary["min_gap_mm"] >= 0.18
    assert after["memory_change_deg"] == after["tool_force_n"] == after["grip_force_n"] == 0


def test_the_tool_holds_its_load_and_the_grips_follow_its_travel(runs):
    steps = run_variant(runs, "shut", STAYS_SHUT).steps
    moving = steps.where(steps["phase"] == "travel")
    assert np.median(moving["tool_reaction_n"]) == pytest.approx(1.2, rel=0.1)
    assert moving["grip_strength"] == pytest.approx(np.maximum(0, 1 - moving["travel_m"] / 0.048))
    assert (steps["grip_strength"][np.isin(steps["phase"], ["seat", "to_start"])] == 1).all()
    assert steps["supported"][steps["memory_events"] > 0].all()


def test_too_low_a_load_stalls_in_bounded_time_and_says_so(runs):
    summary = run_variant(runs, "feeble", {"tool": {"load_n": 0.02}}).summary
    assert not summary["passed"]
    assert "0.02 N is too low to crease" in summary["failures"][0]
    assert summary["folds"][0]["memories"] < summary["folds"][0]["segments"]
    assert summary["folds"][0]["events_s"]["stalled"] < 9
    assert summary["folds"][0]["after_release"]["tool_force_n"] == 0  # as the flap springs open


def test_elastic_paper_that_is_let_go_early_unfolds(runs):
    overrides = {"memory": {"deep_press": False}, "grips": {"let_go": "timer"}}
    summary = run_variant(runs, "early", overrides).summary
    assert abs(summary["folds"][0]["angle_deg"]) < 20
    assert "Fold 1 has no crease along 60 of its line's 60 mm." in summary["failures"]


def test_retention_sets_the_spring_back(runs):
    paper = {"preset": "copy", "crease_retention": 0.7}
    summary = run_variant(runs, "springy", {"paper": paper}).summary
    fold = summary["folds"][0]
    assert fold["crease_angle_deg"] == pytest.approx(0.7 * 178, abs=4)
    assert summary["failures"] == []


TISSUE = {"grammage_gsm": 17, "thickness_mm": 0.03, "youngs_modulus_gpa": 2}
HEAVY_CARD = {"grammage_gsm": 300, "thickness_mm": 0.38, "youngs_modulus_gpa": 4}


@pytest.mark.parametrize("shape", ["sphere", "roller", "folder"])
@pytest.mark.parametrize(
    "paper", [TISSUE, SMALL["paper"], HEAVY_CARD], ids=["tissue", "copy", "card"]
)
def test_the_automatic_load_creases_any_paper_under_any_tool(runs, paper, shape):
    overrides = {"paper": paper, "tool": {"shape": shape}, "mesh": {"kind": "graded"}}
    assert run_variant(runs, shape, overrides).summary["failures"] == []


def test_the_automatic_load_rises_where_the_same_load_when_given_stalls(runs):
    wide = {
        "paper": {"preset": "reference"},
        "tool": {"shape": "folder"},
        "grips": {"guides": False},
        "mesh": {"kind": "graded", "spacing_mm": 5},
    }
    risen = run_variant(runs, "risen", wide).summary
    given = run_variant(runs, "given", wide | {"tool": {"shape": "folder", "load_n": 1}}).summary
    assert risen["failures"] == []
    assert risen["folds"][0]["load_n"] > given["folds"][0]["load_n"] == 1
    assert "too low to crease" in given["folds"][0]["stall"]


def test_a_ten_millimetre_flap_is_folded_and_measured(runs):
    strip = {
        "sheet": {"width_mm": 200, "height_mm": 20},
        "mesh": {"kind": "graded"},
        "folds": [{"line_mm": [[0, 10], [200, 10]], "move_mm": [0, 20]}],
    }
    assert run_variant(runs, "strip", strip).summary["failures"] == []


def test_a_square_folds_along_its_diagonal(runs):
    square = {
        "sheet": {"width_mm": 100, "height_mm": 100},
        "paper": {"preset": "kami"},
        "folds": [{"line_mm": [[0, 100], [100, 0]], "move_mm": [100, 100]}],
    }
    result = run_variant(runs, "diagonal", square | STAYS_SHUT)
    assert result.summary["failures"] == []
    assert result.positions_m[-1, -1] == pytest.approx([0, 0, 0], abs=1e-3)


@pytest.mark.parametrize(("key", "words"), [("velocities", "not settled"), ("positions", "itself")])
def test_a_moving_or_tangled_state_is_not_sealed(stages, tmp_path, key, words):
    folded = Checkpoint.read(stages[0] / "state.npz")
    folded.arrays[f"sheet/{key}"][-11, 2] -= 0.007
    folded.header["settings"]["engine"]["solver"] = "flex"
    folded.write(tmp_path / "bad.npz")
    with pytest.raises(SimulationError, match=words):
        save_checkpoint(tmp_path / "bad.npz", tmp_path / "sealed.npz")
    assert not (tmp_path / "sealed.npz").exists()

"""Folds through several layers, from the flat sheet to the verdict."""

import json

import numpy as np
import pytest
import yaml
from scenes import ROOT, STAYS_SHUT, run_variant, table

import foldpress

STRICT = {"min_angle_deg": 172, "min_layered_angle_deg": 172, "max_misplacement_mm": 1.5}


def fold(runs, name, size, preset, *folds):
    values = {
        "sheet": {"width_mm": size[0], "height_mm": size[1]},
        "paper": {"preset": preset},
        "folds": [{"line_mm": [start, end], "move_mm": side} for start, end, side in folds],
        "verdict": STRICT,
    }
    return run_variant(runs, name, values)


@pytest.fixture(scope="module")
def quarter(runs):
    values = yaml.safe_load((ROOT / "examples/quarter.yaml").read_text())["variants"]["quarter"]
    return run_variant(runs, "quarter", values | STAYS_SHUT | {"verdict": STRICT})


def test_the_shipped_quarter_fold_keeps_both_creases(quarter):
    assert quarter.summary["failures"] == []
    assert quarter.summary["folds"][1]["layers"] == 2
    remembered = quarter.mesh.by_segment(quarter.frames["remembered_deg"][-1])
    for made in quarter.folds:
        assert (remembered[made.crease] * made.senses > 170).all()
    assert set(quarter.folds[1].senses) == {-1, 1}
    assert quarter.steps["layers"].max() == 4


def test_a_band_is_one_crease_in_the_summary_the_library_and_the_fold_file(quarter, runs):
    folder = runs / "results/quarter"
    content = json.loads((folder / "sheet.fold").read_text())
    creases = np.isin(content["edges_assignment"], ["V", "M"])
    ends = np.array(content["vertices_coords"])[np.array(content["edges_vertices"])[creases]]
    assert creases.sum() == sum(made["segments"] for made in quarter.summary["folds"])
    assert (ends == 75).all(axis=1).any(axis=1).all()
    assert np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum() == pytest.approx(300)
    assert np.abs(content["file_frames"][0]["edges_foldAngle"])[creases].min() > 170

    spec, sheet = table(), foldpress.load_sheet(folder / "final.npz")
    simulation = foldpress.Simulation(spec, foldpress.add_sheet(spec, sheet, support="table"))
    assert not any(step.fault for step in simulation.step(0.1))
    assert simulation.papers["paper"].crease_angles_deg == pytest.approx([180, 180], abs=3)


def test_a_small_quarter_fold_lies_flat(runs):
    halves = ([0, 55], [110, 55], [0, 110]), ([55, 0], [55, 55], [110, 0])
    assert fold(runs, "small_quarter", (110, 110), "copy", *halves).summary["failures"] == []


def test_a_third_halving_goes_through_four_layers(runs):
    halves = ([0, 75], [150, 75], [0, 150]), ([75, 0], [75, 75], [150, 0])
    result = fold(runs, "eighth", (150, 150), "kami", *halves, ([0, 37.5], [75, 37.5], [0, 75]))
    assert result.summary["failures"] == []
    assert [made["layers"] for made in result.summary["folds"]] == [1, 2, 4]
    assert result.summary["min_gap_mm"] >= 0.9 * 0.072
    assert result.summary["max_strain"] < 0.02


def test_a_crease_in_two_pieces_is_pressed_whole(runs):
    prongs = ([125, 0], [175, 50], [300, 0]), ([60, 0], [160, 100], [0, 50])
    assert fold(runs, "prongs", (300, 50), "copy", *prongs).summary["failures"] == []


def test_a_fold_along_the_edge_of_a_lower_layer(runs):
    zigzag = ([50, 0], [50, 60], [150, 0]), ([0, 0], [0, 60], [-9, 0])
    assert fold(runs, "zigzag", (150, 60), "copy", *zigzag).summary["failures"] == []

"""Steps, made by the jig and judged after release."""

import runpy

import numpy as np
import pytest
from scenes import ROOT, foldpress_in, write_config

import foldpress
from foldpress.config.reading import read_config
from foldpress.pipeline.direct import run_stages, run_variant

BRIEF = {"stages": {"release": {"free_s": 1}}}


def example(file, name):
    return read_config(ROOT / "examples" / file)["variants"][name]


def test_the_tray_has_its_inner_dimensions(tmp_path):
    result = run_variant(tmp_path, "tray", example("tray.yaml", "tray"))
    assert result.summary["failures"] == []
    flat, positions = 1000 * result.mesh.points, 1000 * result.positions_m[-1]
    for axis, size, rim in ((0, 110, (0, 170)), (1, 70, (0, 130))):
        near, far = (positions[np.abs(flat[:, axis] - at) < 0.1, axis] for at in rim)
        assert [far.min() - near.max(), far.max() - near.min()] == pytest.approx([size] * 2, 0.02)
    assert np.ptp(positions[:, 2]) == pytest.approx(30, rel=0.02)


def test_a_score_yields_with_no_tool_and_is_overbent_to_its_angle(tmp_path):
    sheet = {"width_mm": 90, "height_mm": 40, "scores_mm": [[30, 0, 30, 40, 0], [60, 0, 60, 40, 0]]}
    folds = [{"creases_mm": [[30, 20], [60, 20]], "to_deg": [25, -100]}]
    settings = {"sheet": sheet, "paper": {"preset": "carton"}, "folds": folds, **BRIEF}
    write_config(
        tmp_path, **settings, variants={"z": {}}, video={"width_px": 320, "height_px": 240}
    )
    foldpress_in(tmp_path)
    sheet = foldpress.load_sheet(tmp_path / "results/z/final.npz")
    assert sorted(np.degrees(sheet.angles[sheet.scores])[[0, -1]]) == pytest.approx(
        [-100, 25], abs=5
    )
    assert foldpress.judge(sheet, folds).passed
    assert not foldpress.judge(sheet, [folds[0] | {"to_deg": [25, -85]}]).passed
    assert "z: passed" in (tmp_path / "results/report/index.html").read_text()


def test_a_finger_closes_a_flap_of_the_erected_carton(tmp_path):
    folders = run_stages(tmp_path, example("carton.yaml", "sleeve") | BRIEF)
    sprung, kept = runpy.run_path(ROOT / "examples/close_flap.py")["main"](
        folders[-1] / "state.npz"
    )
    assert sprung < 50 and kept > 80


def test_a_reverse_fold_of_a_scored_sheet_passes(tmp_path):
    folds = [
        {"line_mm": [[0, 30], [80, 30]], "move_mm": [40, 60]},
        {"kind": "inside_reverse", "line_mm": [[50, 30], [65, 0]], "move_mm": [75, 25]},
    ]
    sheet = {"width_mm": 80, "height_mm": 60, "scored": True}
    values = {"sheet": sheet, "paper": {"preset": "kami"}, "folds": folds, **BRIEF}
    assert run_variant(tmp_path, "reverse", values).summary["failures"] == []

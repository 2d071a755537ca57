"""Whole models, with every kind of move, from the flat sheet to the files that show them."""

import json

import numpy as np
import pytest
import trimesh
import yaml
from PIL import Image
from scenes import ROOT, foldpress_in, run_variant

from foldpress.config.sections import Video
from foldpress.pipeline.publish import export_model
from foldpress.viz.panel import Panel


@pytest.fixture(scope="module")
def plane(runs):
    values = yaml.safe_load((ROOT / "examples/plane.yaml").read_text())["variants"]["plane_opened"]
    return run_variant(runs, "plane", values)


def test_the_plane_is_folded_and_its_wings_are_opened(plane):
    summary = plane.summary
    assert summary["failures"] == []
    assert [fold["move"] for fold in summary["folds"]] == [1, 2, 3, 4, 5]
    assert summary["steps_intersecting"] == 0
    wings = summary["handling"][-1]["openings"]
    assert [wing["angle_deg"] for wing in wings] == pytest.approx([90, 90], abs=10)


def test_a_sheet_is_carried_over_through_the_air(plane):
    turning = plane.positions_m[plane.motion_indices == 2]
    assert turning[:, :, 2].min(axis=1).max() > 0.005
    jumps = np.abs(np.diff(plane.positions_m, axis=0)).max(axis=(1, 2))
    assert jumps[plane.frames["phase"][1:] != "free"].max() < 0.02  # a freed flap springs faster
    assert turning[-1, :, 0] == pytest.approx(0.15 - turning[12, :, 0], abs=0.004)


def test_the_video_keeps_the_sheet_and_its_section_in_frame(plane):
    panel = Panel(plane, Video(renderer="matplotlib").model_dump(), 960)
    assert (np.abs(panel.camera.project(plane.positions_m)) < [960 / 357, 1]).all()
    for index in range(0, len(plane.frames), 7):
        cut = panel._sections[plane.motion_indices[index]].segments(plane.positions_m[index])
        left, right = panel._windows[index]
        assert left <= cut[..., 0].min() and cut[..., 0].max() <= right
        assert cut[..., 1].max() * 960 / (right - left) <= 135 - 22


def test_the_model_and_its_moves_are_exported(plane, runs):
    folder = runs / "results/plane"
    export_model(folder / "model.glb", folder / "moves.fold")
    scene = trimesh.load(folder / "model.glb")
    assert scene.extents[[0, 2, 1]] == pytest.approx(
        np.ptp(plane.positions_m[-1], axis=0), abs=1e-6
    )
    assert scene.geometry["front"].area == pytest.approx(0.15**2, rel=0.01)
    content = json.loads((folder / "moves.fold").read_text())
    assert [len(frame["faces_vertices"]) for frame in content["file_frames"]] == [2, 3, 4, 6, 8]
    first = content["file_frames"][0]
    assert sorted(first["edges_assignment"]).count("V") == 1 and first["faceOrders"] == [[1, 0, 1]]


def test_an_unfolded_crease_is_pressed_flat_and_folded_the_other_way(runs):
    fold = {"bring_mm": [45, 90], "to_mm": [45, 20]}
    values = {
        "sheet": {"outline_mm": [[0, 0], [45, 90], [90, 0]]},
        "folds": [fold, "unfold", fold | {"kind": "mountain"}],
    }
    result = run_variant(runs, "reversed", values)
    assert result.summary["failures"] == []
    (flat,) = result.summary["handling"][0]["openings"]
    assert 0 < flat["remembered_deg"] < 10
    remembered = result.mesh.by_segment(result.frames["remembered_deg"][-1])
    assert (remembered[result.folds[0].crease] < -130).all()
    assert np.count_nonzero(remembered) == len(result.folds[0].crease)


def test_plan_draws_the_moves_without_the_engine(tmp_path):
    said = foldpress_in(tmp_path, "plan", "--configfile", ROOT / "examples/hat.yaml")
    assert said.split() == [
        "hat:",
        str((tmp_path / "results/_plans/hat.png").relative_to(tmp_path)),
    ]
    assert Image.open(tmp_path / "results/_plans/hat.png").width > 1000
    assert [path.name for path in (tmp_path / "results").iterdir()] == ["_plans"]
    assert "no variant 'cap'" in foldpress_in(tmp_path, "plan", "cap", expect=2)


def test_the_gallery_is_planned_with_stages_of_its_own_for_each_move(tmp_path):
    said = foldpress_in(tmp_path, "gallery", "-n")
    for words in ("rule turn_over", "rule open_fold", "results/dart/model.glb", "gallery.html"):
        assert words in said

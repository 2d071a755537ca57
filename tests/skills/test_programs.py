"""Skills look at the paper, and do again what has gone wrong."""

import numpy as np
import pytest
from scenes import SMALL, run_variant

import foldpress
from foldpress.config.sections import Settings
from foldpress.hands.tool import Slides
from foldpress.origami.line import Pose
from foldpress.pipeline import simulate
from foldpress.pipeline.direct import run_stages
from foldpress.pipeline.plan import plan
from foldpress.pipeline.runner import Task
from foldpress.records.checkpoint import Checkpoint


def across(x, side, **more):
    return {"line_mm": [[x, 0], [x, 50]], "move_mm": [side, 25], **more}


def strip(*moves, **more):
    return {"sheet": {"width_mm": 160, "height_mm": 50}, "folds": list(moves), **more}


PLEAT = across(60, 160), across(25, 0, layers=1)
KINDS = {
    "mountain": [across(60, 0), across(130, 160, kind="mountain")],
    "turn_over": ["turn_over", across(60, 0), "turn_over"],
    "unfold": [across(60, 0), "turn_over", "unfold"],
    "page": [*PLEAT, across(60, 40, layers=2)],
    "page that closes nothing": [across(60, 0), across(140, 160), across(60, 80, layers=1)],
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_move_is_made_and_is_judged_with_all_grips_off(runs, kind):
    result = run_variant(runs, "kind", strip(*KINDS[kind]))
    summary, frames = result.summary, result.frames
    assert summary["failures"] == []
    for move in range(1, len(KINDS[kind]) + 1):
        last = np.flatnonzero(frames["move"] == move)[-15:]
        assert not frames["held"][last].any()
        assert "release" in [one for one in summary["plan"] if one["move"] == move][-1]["stages"]
    assert frames["held"].sum(axis=1).max() <= summary["vertices_held"] <= summary["vertices"]
    assert summary["vertices_held"] > 0


def test_a_page_needs_creases_that_yield(tmp_path):
    with pytest.raises(foldpress.SettingsError, match=r"folds\[2\]: opens a fold"):
        run_stages(tmp_path, strip(*KINDS["page"], paper={"preset": "reference"}))


def test_the_sheet_is_folded_where_it_is_found(runs, tmp_path):
    values, pose = SMALL | strip(*KINDS["mountain"]), Pose(0.04, -0.03, 0.7)
    source = Checkpoint.read(run_stages(runs, values, 4)[-1] / "state.npz")
    source.arrays["sheet/positions"][:, :2] = pose.of(source.sheet.positions[:, :2])
    source.write(path := tmp_path / "state.npz")
    for stage in plan(Settings(**values))[4:]:
        simulate.run_stage(Task(stage.settings, tmp_path / stage.folder, path))
        path = tmp_path / stage.folder / "state.npz"
    sheet, usual = foldpress.load_sheet(path), run_variant(runs, "kind", values).positions_m[-1]
    assert foldpress.judge(sheet, values["folds"]).reasons == []
    assert sheet.positions[:, :2] == pytest.approx(pose.of(usual[:, :2]), abs=0.003)


def test_a_stretch_that_the_tool_has_jumped_is_pressed_again(tmp_path, monkeypatch):
    genuine, calls = Slides.bear_down, []

    def knocked(self, load, reaction, interval):
        genuine(self, load, reaction, interval)
        calls.append(self.tip[0])
        if 0.02 < self.tip[0] < 0.03 and np.ptp(calls) > 0.01 and "done" not in vars(self):
            self.done = self.place(self.tip + np.array([0.025, 0, 0.02]))

    monkeypatch.setattr(Slides, "bear_down", knocked)
    result = run_variant(tmp_path, "knocked")
    travel = result.steps["travel_m"]
    assert result.summary["failures"] == []
    assert np.diff(calls).max() > 0.015 and np.diff(travel).max() < 0.012


@pytest.mark.parametrize("yields", [40, 65])
def test_a_fold_is_opened_to_its_angle_whatever_its_paper_springs_back_by(runs, yields):
    paper = {"preset": "card", "yield_deg": yields}
    summary = run_variant(runs, "opened", strip(across(40, 0, angle_deg=70), paper=paper)).summary
    assert summary["failures"] == []
    assert summary["handling"][-1]["openings"][0]["angle_deg"] == pytest.approx(70, abs=4)


def test_a_corner_that_a_crease_only_clips_is_left_out(runs):
    """The second line cuts a millimetre off a corner of the lower layer."""
    moves = [
        {"bring_mm": [0, 50], "to_mm": [150, 70]},
        {"line_mm": [[159, 0], [100, 59]], "move_mm": [160, 50]},
    ]
    assert run_variant(runs, "clipped", strip(*moves)).summary["failures"] == []

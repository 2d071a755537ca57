"""Robot hands in the pipeline."""

from contextlib import closing

import numpy as np
import pytest
import yaml
from scenes import ROOT

from foldpress import SettingsError
from foldpress.config import hands
from foldpress.config.sections import Settings
from foldpress.pipeline.direct import run_stages, run_variant
from foldpress.viz.panel import Panel

CORNER = yaml.safe_load((ROOT / "examples/robots.yaml").read_text())
del CORNER["variants"]


@pytest.fixture(scope="module")
def folded(runs):
    return run_variant(runs, "robots", CORNER | {"hands": {"kind": "grippers"}})


def test_they_fold_by_contact_alone_and_let_go_as_they_travel(folded):
    frames, steps = folded.frames, folded.steps
    assert folded.summary["failures"] == []
    assert not frames["held"].any() and not steps["grip_force_n"].any()
    travelling = steps.where(steps["phase"] == "travel")
    nails = np.linalg.norm(frames["forces_n"].reshape(-1, 2, 2, 3)[:, :, 0], axis=2)
    squeeze = nails[frames["phase"] == "travel", nails[frames["phase"] == "unpin"][-1].argmax()]
    first, middle, last = map(np.median, np.array_split(squeeze, 3))
    assert first > 1.3 * middle > 1.3**2 * last  # the measured force of the pinch on the paper
    load = folded.summary["folds"][0]["load_n"]
    assert np.median(travelling["tool_reaction_n"]) == pytest.approx(load, rel=0.35)


def test_the_frames_are_a_demonstration(folded):
    """Each command is the one before it, moved by the row's action, across the stages too."""
    frames = folded.frames
    moves = np.diff(frames["commands"].reshape(-1, 2, 13)[..., :3], axis=0)
    actions = frames["action"].reshape(-1, 2, 7)[1:, :, :3]
    assert np.diff(frames["time_s"]) == pytest.approx(1 / 30)
    assert np.abs(moves - 0.006 * actions).max() < 0.003 and np.abs(actions).max() > 0.5
    assert np.median(np.abs(moves - 0.006 * actions)[actions != 0]) < 1e-9
    assert frames["joints"].shape[1] == 16


@pytest.mark.parametrize("renderer", ["auto", "matplotlib"])
def test_the_video_shows_the_hands_while_the_paper_lies_still(folded, renderer):
    video = Settings().video.model_dump() | {"renderer": renderer}
    last = np.flatnonzero(folded.frames["phase"] == "pin")[[0, -1]]
    with closing(Panel(folded, video, 480)) as panel:
        one, other = (np.asarray(panel.draw(i))[Panel.HEADER :].astype(int) for i in last)
    assert (np.abs(one - other).max(axis=2) > 50).sum() > 200


def test_what_they_cannot_do_is_refused_before_any_physics(tmp_path, monkeypatch):
    opened = [CORNER["folds"][0] | {"angle_deg": 90}]
    with pytest.raises(SettingsError, match=r"folds\[0\].angle_deg: robot hands cannot open"):
        run_stages(tmp_path, CORNER | {"hands": {"kind": "grippers"}, "folds": opened})
    monkeypatch.setattr(hands, "find_spec", lambda name: None)
    with pytest.raises(SettingsError, match=r"pip install '\.\[robot\]'"):
        run_stages(tmp_path, CORNER | {"hands": {"kind": "panda"}})

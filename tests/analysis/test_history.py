"""What is judged of a run beside its sheet, and what a control is expected to do."""

import numpy as np
import pytest
from scenes import SMALL, STAYS_SHUT, foldpress_in, run_variant, write_config

from foldpress.analysis.history import mishaps
from foldpress.config.sections import RunLimits
from foldpress.pipeline import recorder
from foldpress.pipeline.direct import run_variant as run_whole

SPOILED = {
    "steps_intersecting": (1, "through each other"),
    "steps_reversed": (1, "wrong order"),
    "steps_tool_through": (1, "tool was past"),
    "steps_table_through": (1, "table was past"),
    "min_gap_mm": (0.09, "came within"),
    "tool_force_n": (0.01, "tool force"),
    "grip_force_n": (0.01, "grip force"),
    "speed_mm_s": (9.0, "still moves"),
    "memory_change_deg": (0.01, "changed"),
    "closed_angle_deg": (140, "closed the crease to 140"),
}


@pytest.mark.parametrize("key", SPOILED)
def test_each_mishap_fails_alone_and_so_does_its_missing_figure(runs, key):
    law = ("small", {}) if key == "closed_angle_deg" else ("shut", STAYS_SHUT)
    (fold,) = run_variant(runs, *law).summary["folds"]
    assert mishaps(fold, RunLimits(), 0.105) == []
    for value, words in (SPOILED[key], (None, "not measured"), (np.nan, "not measured")):
        spoiled = fold | {key: value, "after_release": fold["after_release"] | {key: value}}
        (failure,) = mishaps(spoiled, RunLimits(), 0.105)
        assert words in failure


def test_reversed_layers_are_counted_in_every_kind_of_motion(tmp_path, monkeypatch):
    """The checks are shown the paper in a mirror, which reverses its layers."""

    class Mirrored(recorder.LayerOrder):
        def reversed(self, positions):
            return super().reversed(positions * [1, 1, -1])

    first, second = ({"bring_mm": [0, y], "to_mm": [0, 50]} for y in (0, 100))
    values = SMALL | {
        "folds": ["turn_over", first, "unfold", first, second | {"angle_deg": 90}, "turn_over"]
    }
    monkeypatch.setattr(recorder, "LayerOrder", Mirrored)
    summary = run_whole(tmp_path, "mirrored", values).summary
    assert [one["kind"] for one in summary["handling"]] == ["turn", "unfold", "turn", "open"]
    assert summary["handling"][0]["coverage"] == 1  # a flat sheet, which has no layers
    assert all(one["steps_reversed"] for one in (*summary["folds"], *summary["handling"][1:]))
    assert sum("were in the wrong order" in failure for failure in summary["failures"]) == 6


def test_a_control_fails_as_expected_and_one_that_passes_is_flagged(tmp_path):
    feeble = {"tool": {"load_n": 0.02}}
    points = {"good": {}, "feeble": feeble | {"control": True}, "sound": {"control": True}}
    write_config(tmp_path, variants=points)
    said = foldpress_in(tmp_path, "results/report/variants.csv")
    assert "feeble  failed as expected: The press stalled" in said
    assert "sound   passed, though a control" in said
    assert "1 of 1 variant passed, 1 control failed as expected, and 1 control passed UNEXP" in said
    assert "failed as expected" in (tmp_path / "results/report/variants.csv").read_text("utf-8")

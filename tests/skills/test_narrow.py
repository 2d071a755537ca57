"""Folds that cut narrow pieces off an inner layer, which grips have little lever on."""

import numpy as np
import pytest

from foldpress.pipeline.direct import run_variant


def two_folds(width_mm):
    """The second takes a wedge of this width off the first one's flap, at the sheet's edge."""
    return {
        "sheet": {"width_mm": 120, "height_mm": 80},
        "paper": {"preset": "card"},
        "folds": [
            {"line_mm": [[0, 5], [120, 20]], "move_mm": [60, 0]},
            {"line_mm": [[0, 39.4 - width_mm], [120, 39.4 - width_mm]], "move_mm": [60, 80]},
        ],
    }


@pytest.mark.parametrize(("width_mm", "layers"), [(5, 2), (1.8, 1)])
def test_a_wedge_is_creased_and_a_sliver_is_left_out(tmp_path, width_mm, layers):
    result = run_variant(tmp_path, "wedge", two_folds(width_mm))
    assert result.summary["failures"] == []
    assert result.summary["folds"][1]["layers"] == layers
    assert np.sum(result.mesh.sharp.areas) == pytest.approx(0.12 * 0.08, rel=2e-3)

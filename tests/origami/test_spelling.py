"""Nothing depends on how a fold is written."""

import numpy as np
import pytest
from scenes import run_variant

from foldpress.config.sections import Settings
from foldpress.pipeline.geometry import motions
from foldpress.pipeline.plan import as_plain, plan


def line_of(*folds):
    settings = Settings(folds=folds)
    line = motions(settings.sheet, settings.folds)[-1].line
    return np.array([line.origin, line.along, line.outward])


@pytest.mark.parametrize("seed", range(8))
def test_a_line_is_the_same_from_either_end_from_a_landing_and_in_a_mirror(seed):
    start, end = np.random.default_rng(seed).uniform(20, 160, (2, 2)).round(1)
    middle, along = (start + end) / 2, (end - start)[::-1] * [-1, 1]
    brought = line_of({"bring_mm": [*start], "to_mm": [*end]})
    for way in (3, -1):
        typed = {"line_mm": [[*middle + along], [*middle + (1 + way) * along]], "move_mm": [*start]}
        assert line_of(typed) == pytest.approx(brought, abs=2e-12)
    mirrored = line_of({"bring_mm": [180 - start[0], start[1]], "to_mm": [180 - end[0], end[1]]})
    assert mirrored * [-1, 1] + [[0.18, 0], [0, 0], [0, 0]] == pytest.approx(brought, abs=1e-9)


def test_the_reference_paper_is_pressed_alike_along_any_line():
    def pressing(**values):
        own = as_plain(plan(Settings(**values))[2].settings)
        return [own[key] for key in ("grips", "tool", "memory", "load_n")]

    assert pressing() == pressing(folds=[{"bring_mm": [0, 0], "to_mm": [50, 70]}])
    assert pressing()[0]["guides"] is False
    assert pressing(paper={"preset": "copy"})[0]["guides"] is True


def test_a_mirrored_fold_gives_the_same_figures(runs):
    ours, mirrored = (
        run_variant(runs, "slant", {"folds": [{"line_mm": line, "move_mm": [30, 100]}]}).summary
        for line in ([[0, 55], [60, 68]], [[0, 68], [60, 55]])
    )
    for key in ("angle_deg", "bulge_mm", "load_n", "memories"):
        assert mirrored["folds"][0][key] == pytest.approx(ours["folds"][0][key], abs=0.05)

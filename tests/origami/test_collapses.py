"""Drawn patterns: mending them, and the paths of those whose facets must bend."""

import numpy as np
import pytest
from scenes import ROOT

from foldpress import SettingsError
from foldpress.config.reading import read_config
from foldpress.origami.blank import flat_sheet
from foldpress.origami.linkage import Linkage
from foldpress.pipeline.direct import run_variant
from foldpress.pipeline.geometry import motions
from foldpress.pipeline.study import Study


def studied(sheet):
    values = {"sheet": sheet, "paper": {"preset": "kami"}, "folds": ["collapse"]}
    return Study(read_config(ROOT / "config.yaml"), {"variants": {"own": values}})


def star(*degrees):
    """Four creases from the middle of a square, of which the first is a mountain."""
    rays = np.exp(1j * np.radians(degrees))
    ends = 50 + 50j + 50 * rays / np.maximum(abs(rays.real), abs(rays.imag))
    senses = -180, 180, 180, 180
    scores = [[50, 50, end.real, end.imag, one] for end, one in zip(ends, senses, strict=True)]
    return {"width_mm": 100, "height_mm": 100, "scores_mm": np.array(scores).tolist()}


def windmill(side=120):
    """A blintzed square whose four corners are squashed the same way round."""
    lines = np.array([[-1 - 1j, 1 - 1j], [-2 - 2j, -1 - 1j], [-1 - 1j, -2]])
    lines = np.vstack([(lines * 1j**turn + 2 + 2j) * side / 4 for turn in range(4)])
    scores = np.column_stack([lines.view(float), [180, 180, -180] * 4]).round(9)
    return {"width_mm": side, "height_mm": side, "scores_mm": scores.tolist()}


def test_a_vertex_that_misses_kawasakis_rule_by_two_degrees_is_mended():
    study = studied(star(10, 71, 160, 280.5))
    scores = np.array(study.settings["own"].sheet.scores_mm)[:, :4].copy().view(complex)
    inner = scores.ravel()[np.abs(scores - 50 - 50j).argmin()]
    tips = scores.ravel()[np.abs(scores.ravel() - inner) > 1]
    turns = np.sort(np.angle(tips - inner))
    assert turns[1] - turns[0] + turns[3] - turns[2] == pytest.approx(np.pi, abs=1e-6)
    assert np.maximum(abs(tips.real - 50), abs(tips.imag - 50)) == pytest.approx(50, abs=1e-4)
    assert "does not quite fold flat" in study.notices(["own"])[0]


def test_an_exact_pattern_is_left_alone_and_a_wrong_one_is_refused():
    assert studied(star(10, 70, 160, 280)).notices(["own"]) == []
    with pytest.raises(SettingsError, match="do not fit together"):
        studied(star(10, 95, 160, 280))


def test_a_jog_in_a_pop_up_is_taken_out():
    scores = [[50.05, 0, 50.05, 10, 180], [50, 20, 50, 30, 180], [50, 10, 50, 20, -180]]
    scores += [[x, 10, x, 20, 180] for x in (10, 90)]
    cuts = [[[10, y], [90, y]] for y in (10, 20)]
    sheet = {"width_mm": 100, "height_mm": 30, "scores_mm": scores, "cuts_mm": cuts}
    mended = np.array(studied(sheet).settings["own"].sheet.scores_mm)
    spine = mended[(np.abs(mended[:, 0] - 50) < 1) & (mended[:, 4] > 0)]
    points = spine[:, :4].reshape(-1, 2)
    assert np.linalg.svd(points - points.mean(axis=0))[1][1] < 1e-3


def test_the_rates_of_a_linkages_loops_are_their_finite_differences():
    loops = Linkage(flat_sheet(windmill()), 0)._loops
    angles, way = np.random.default_rng(0).normal(size=(2, loops.hinges.max() + 1))
    change = (loops.gaps(angles + 1e-6 * way) - loops.gaps(angles - 1e-6 * way)).ravel() / 2e-6
    assert loops.rates(angles) @ way == pytest.approx(change, abs=1e-6)


def test_a_windmill_bends_its_facets_on_edges_that_are_no_scores(tmp_path):
    settings = studied(windmill()).settings["own"]
    step = motions(settings.sheet, settings.folds)[0].step
    assert np.degrees(np.abs(step.path.angles[:, ~step.linkage.creases]).max()) > 30
    values = {"sheet": windmill(), "paper": {"preset": "kami"}, "folds": ["collapse"]}
    summary = run_variant(tmp_path, "windmill", values).summary
    assert summary["failures"] == [] and len(summary["creases"]) == 12

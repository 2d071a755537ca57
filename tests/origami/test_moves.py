"""Ideal folding, against what a sheet of paper does."""

import numpy as np
import pytest

from foldpress import SettingsError
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold, TurnOver, Unfold
from foldpress.origami.state import FoldedSheet

FLAT = FoldedSheet.flat(0.2, 0.1)
HALF = Fold.from_mm([[100, 0], [100, 100]], [200, 0])
QUARTER = Fold.from_mm([[0, 50], [100, 50]], [0, 100])


def places(state, points):
    points = np.array(points, dtype=float)
    return state.on_table(points, state.facets_at(points))


def test_a_quarter_fold_stacks_the_corners_in_a_known_order():
    state = FLAT.after([HALF, QUARTER])
    corners = [[0, 0], [0.2, 0], [0.2, 0.1], [0, 0.1]]
    assert places(state, corners) == pytest.approx(np.zeros((4, 2)))
    assert state.facets_at(np.array(corners)).tolist() == [0, 1, 2, 3]
    assert [facet.face_up for facet in state.facets] == [True, False, True, False]
    assert [crease.valley for crease in state.creases] == [True, True, False]
    assert state.covering(np.array([[0.05, 0.02], [0.05, 0.07]])).sum(axis=1).tolist() == [4, 0]


def test_turning_over_mirrors_x_and_reverses_the_pile():
    state = FLAT.after([HALF, TurnOver()])
    assert places(state, [[0.03, 0.02], [0.18, 0]]) == pytest.approx(
        np.array([[0.17, 0.02], [0.18, 0]])
    )
    assert state.facets_at(np.array([[0.03, 0.02], [0.18, 0]])).tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(8))
def test_any_folds_keep_the_paper_whole_and_can_be_undone(seed):
    random, state = np.random.default_rng(seed), FLAT
    points = random.uniform(0, FLAT.size, (200, 2))
    while len(state.lines) < 4:
        line = FoldLine.through(*random.uniform(0, FLAT.size, (2, 2)))
        state = Fold(line).apply(state) if state.cuts(line) else state
    assert sum(facet.footprint.area for facet in state.facets) == pytest.approx(0.02)
    apart = [np.linalg.norm(p[:, None] - p, axis=2) for p in (places(state, points), points)]
    assert (apart[0] <= apart[1] + 1e-9).all()  # nothing is stretched or torn

    opened = state.after([TurnOver(), Unfold(), Unfold(), TurnOver(), Unfold(), Unfold()])
    assert places(opened, points) == pytest.approx(points, abs=1e-4)
    assert opened.creases == state.creases
    with pytest.raises(SettingsError, match="no fold is closed"):
        Unfold().apply(opened)


def test_layers_that_only_meet_end_to_end_count_once():
    thirds = [Fold.from_mm([[x, 0], [x, 100]], [far, 0]) for x, far in ((50, 0), (150, 200))]
    assert FLAT.after(thirds).layers_along(QUARTER.line) == 2

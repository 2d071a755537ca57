"""Ideal folding, against what a sheet of paper does."""

import numpy as np
import pytest
import yaml
from scenes import ROOT, mesh_folds

from foldpress import SettingsError
from foldpress.config.checking import parse
from foldpress.config.sections import Settings
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold, TurnOver, Unfold
from foldpress.origami.sequence import motions_of
from foldpress.origami.state import FoldedSheet
from foldpress.origami.target import Target
from foldpress.pipeline.geometry import check_settings, motions
from foldpress.sheet.grid import grid_mesh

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
    lines = [*(fold.line for fold in thirds), QUARTER.line]
    assert mesh_folds(grid_mesh(0.2, 0.1, 0.01), lines)[-1].layers == 2
    assert len(FLAT.after(thirds).layers_at(np.array([0.1, 0.05]))) == 2


def made(*moves, **settings):
    parsed = parse(
        Settings,
        {"sheet": {"width_mm": 200, "height_mm": 100}, "folds": moves, "paper": {"preset": "copy"}}
        | settings,
    )
    check_settings(parsed)
    return motions(parsed.sheet, parsed.folds)


def across(x, side, **more):
    return {"line_mm": [[x, 0], [x, 100]], "move_mm": [side, 50]} | more


def test_bringing_a_point_lays_it_on_the_other():
    (fold,) = made({"bring_mm": [200, 100], "to_mm": [120, 30]})
    assert places(fold.after, [[0.2, 0.1]]) == pytest.approx(np.array([[0.12, 0.03]]))


def test_a_mountain_fold_goes_behind_and_is_seen_from_the_same_side():
    steps = made(across(150, 200, kind="Mountain"))
    state, points = steps[-1].after, np.array([[0.01, 0.05], [0.19, 0.05]])
    assert [one.kind for one in steps] == ["turn", "fold", "turn"]
    assert places(state, points) == pytest.approx(np.array([[0.01, 0.05], [0.11, 0.05]]))
    assert state.facets_at(points).tolist() == [1, 0]
    assert [crease.valley for crease in state.creases] == [False]


@pytest.mark.parametrize(("kind", "moved"), [("valley", 0.19), ("mountain", 0.01)])
def test_some_layers_are_the_top_ones_or_in_a_mountain_the_bottom_ones(kind, moved):
    state = made(across(100, 200), across(30, 10, layers=1, kind=kind))[-1].after
    for x in (0.01, 0.19):
        assert places(state, [[x, 0.05]])[0, 0] == pytest.approx(0.05 if x == moved else 0.01)


def test_what_is_joined_beyond_the_line_moves_too():
    state = made(across(100, 200), across(70, 90, layers=1))[-1].after
    assert places(state, [[0.09, 0.05], [0.11, 0.05]])[:, 0] == pytest.approx([0.05, 0.05])


def test_an_opened_crease_can_be_folded_the_other_way():
    steps = made(across(100, 200), "unfold", across(100, 0, kind="mountain"), "unfold")
    assert [one.kind for one in steps] == [
        "fold",
        "unfold",
        "turn",
        "fold",
        "turn",
        "turn",
        "unfold",
        "turn",
    ]
    assert [crease.valley for crease in steps[-1].after.creases] == [True, False]
    assert places(steps[-1].after, [[0.01, 0.02]]) == pytest.approx(np.array([[0.01, 0.02]]))


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        (["unfold", across(100, 0)], r"folds\[0\]: move 1 has nothing to unfold"),
        ([across(100, 0, layers=2)], "move 1 asks for 2 layers, and its point has 1"),
        ([across(100, 200), across(100, 50, layers=1), "unfold"], "move 3 cannot unfold a page"),
        ([across(100, 200), across(100, 50, layers=1, angle_deg=90)], "a page is turned"),
        ([across(100, 200, angle_deg=90), "unfold"], "angle_deg: move 1 .* unfolded later"),
        (
            [across(150, 200, angle_deg=90), {"bring_mm": [150, 0], "to_mm": [100, 50]}],
            "do not fit",
        ),
        ([across(170, 200, angle_deg=90), across(90, 0)], "angle_deg would pass the panel"),
        (["turn over"], "has no fold"),
        (["flip"], "Choose from: valley, mountain, turn_over, unfold"),
        ([{"bring_mm": [0, 0]}], "or else bring_mm and to_mm"),
        ([{"kind": "unfold", "layers": 2}], "unfold takes no layers"),
    ],
)
def test_a_move_that_cannot_be_made_is_refused_with_its_number(moves, words):
    with pytest.raises(SettingsError, match=words):
        made(*moves)


def test_a_wing_cannot_be_folded_without_the_layers_inside_it():
    dart = yaml.safe_load((ROOT / "examples/dart.yaml").read_text())["variants"]["dart"]
    moves = [*dart["folds"][:5], dart["folds"][5] | {"layers": 1}]
    with pytest.raises(SettingsError, match="move 6 would trap a layer"):
        made(*moves, sheet=dart["sheet"])


def test_opening_needs_a_law_that_yields_and_a_sheet_may_not_cross_itself():
    for shut in ({"memory": {"law": "reference"}}, {"paper": {"preset": "reference"}}):
        with pytest.raises(SettingsError, match="would snap shut"):
            made(across(100, 0), "unfold", **shut)
    with pytest.raises(SettingsError, match=r"sheet\.outline_mm: needs the corners of a polygon"):
        made(across(100, 0), sheet={"outline_mm": [[0, 0], [200, 0], [0, 100], [150, 100]]})


def test_a_page_opens_the_crease_that_it_hangs_on_and_closes_one_beside_it():
    """A pleat from x = 80 to 160 lies to the left, and then to the right."""
    pleat = [across(80, 200), across(40, 10, layers=1)]
    *_, before, turned = motions_of(FLAT, [*pleat, across(80, 60, layers=2)])
    flat = [[0.02, 0.05], [0.09, 0.05], [0.15, 0.05], [0.19, 0.05]]
    assert places(before.after, flat)[:, 0] == pytest.approx([0.02, 0.07, 0.07, 0.11])
    assert places(turned.after, flat)[:, 0] == pytest.approx([0.02, 0.09, 0.09, 0.11])
    seams = {round(1000 * s.join.flat[0, 0]): s.sense * s.angle for s in Target.after(turned).seams}
    assert seams == {80: 0, 120: -np.pi, 160: np.pi}
    assert turned.opens and not before.opens


def test_a_page_that_closes_no_crease_is_an_unfolding():
    *_, turned = motions_of(FLAT, [across(100, 200), across(100, 50, layers=1)])
    assert (turned.kind, len(turned.after.lines)) == ("unfold", 1)
    assert places(turned.after, [[0.19, 0.05]]) == pytest.approx(np.array([[0.19, 0.05]]))

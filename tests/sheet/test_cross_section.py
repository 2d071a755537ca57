"""The measures of a fold, on shapes that are known exactly."""

import numpy as np
import pytest
from scenes import mesh_folds, mesh_for_folds

from foldpress.origami.line import Pose
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.cross_section import CrossSection, Survey
from foldpress.sheet.grid import grid_mesh

ACROSS = Fold.from_mm([[0, 50], [100, 50]], [0, 100]).line


@pytest.mark.parametrize("turn", [0.5, 2.0, 3.0])
def test_angle_and_bulge_of_a_circular_flap_match_the_closed_form(turn):
    mesh = grid_mesh(0.02, 0.1, 0.001)
    (fold,) = mesh_folds(mesh, [ACROSS])
    radius, arc = 0.05 / turn, np.maximum(fold.offsets, 0) * turn / 0.05
    y = np.minimum(mesh.points[:, 1], 0.05) + radius * np.sin(arc)
    shape, _ = Survey(fold).measure(
        np.column_stack([mesh.points[:, 0], y, radius * (1 - np.cos(arc))])
    )
    assert shape.angle == pytest.approx(turn / 2)
    assert shape.bulge == pytest.approx(radius * (1 - np.cos(turn / 2)))


def turned(fold, angles):
    """The pile with its flap turned rigidly, by an angle for each vertex."""
    reach = np.maximum(fold.offsets, 0)
    offsets = fold.offsets + reach * (np.cos(angles) - 1)
    return np.column_stack([fold.line.point(fold.stations, offsets), reach * np.sin(angles)])


def test_an_end_that_stands_open_is_found():
    (fold,) = mesh_folds(grid_mesh(0.1, 0.1, 0.01), [ACROSS])
    positions = turned(fold, np.radians(np.where(fold.stations > 0.085, 140, 179)))
    assert np.degrees(CrossSection(fold).measure(positions).angle) == pytest.approx(179)
    assert np.degrees(Survey(fold).measure(positions)[1].angle) == pytest.approx(140)


def test_a_sheet_that_has_been_turned_on_the_table_measures_the_same():
    (fold,) = mesh_folds(grid_mesh(0.1, 0.1, 0.01), [ACROSS])
    positions, section = turned(fold, np.radians(145)), CrossSection(fold)
    moved = Pose(0.2, -0.1, 2.0).in_space(positions)
    assert np.degrees(section.measure(moved).angle) == pytest.approx(145)
    assert section.segments(moved) == pytest.approx(section.segments(positions), abs=1e-8)


CASES = {
    "an edge on the line": ((150, 60), ([50, 0], [50, 60], [150, 0]), ([0, 0], [0, 60], [-9, 0])),
    "two pieces": ((300, 50), ([125, 0], [175, 50], [300, 0]), ([60, 0], [160, 100], [0, 50])),
    "a narrow flap": ((400, 20), ([0, 10], [400, 10], [0, 20])),
}


@pytest.mark.parametrize("radius", [None, 1e-4])
@pytest.mark.parametrize("case", CASES)
def test_awkward_folds_are_measured(case, radius):
    size, *folds = CASES[case]
    moves = [Fold.from_mm([start, end], side) for start, end, side in folds]
    state = FoldedSheet.flat(*np.divide(size, 1000)).after(moves)
    fold = mesh_folds(mesh_for_folds(state, "graded", 0.01, radius), state.lines)[-1]
    positions = turned(fold, np.radians(175))
    for shape in (*Survey(fold).measure(positions), CrossSection(fold).measure(positions)):
        assert np.degrees(shape.angle) == pytest.approx(175)
        assert shape.bulge == pytest.approx(0, abs=1e-9)

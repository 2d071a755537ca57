"""Creases with a width."""

import numpy as np
import pytest
from scenes import ROOT, folded_sheet, mesh_folds, mesh_for_folds

from foldpress import SettingsError, make_sheet
from foldpress.origami.facet import Facet
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet
from foldpress.origami.triangles import triangulate
from foldpress.pipeline.study import Study
from foldpress.sheet.bands import enclosed_layers
from foldpress.sheet.mesh import Mesh

RADIUS = 1e-4


def example(name):
    settings = Study.load(ROOT / "config.yaml", [ROOT / f"examples/{name}.yaml"]).settings[name]
    state = folded_sheet(settings.sheet, settings.folds)
    return mesh_folds(mesh_for_folds(state, "auto", 0.01, RADIUS), state.lines)


def test_each_halving_wraps_its_layers_around_those_inside():
    for number, fold in enumerate(example("sixteenth")):
        assert set(enclosed_layers(fold.sharp)) == set(range(0, 2 ** (number + 1), 2))
        sides = fold.offsets[fold.mesh.hinges[fold.hinges, :2]]
        assert 2 * np.abs(sides).max() >= (2 ** (number + 1) - 1) * RADIUS * 0.999


def test_an_edge_that_lies_on_the_line_is_enclosed():
    first, second = example("letter")
    assert set(enclosed_layers(first.sharp)) == {0}
    assert set(enclosed_layers(second.sharp)) == {1}


@pytest.mark.parametrize("seed", range(12))
def test_bands_keep_any_sheet_whole(seed):
    random = np.random.default_rng(seed)
    state = FoldedSheet.flat(*random.uniform(0.1, 0.3, 2))
    while len(state.lines) < 3:
        line = FoldLine.through(*random.uniform(0, state.size, (2, 2)))
        if min(state.depths(line)) > 0.01 and state.cuts(line):
            state = Fold(line).apply(state)
    mesh = mesh_for_folds(state, "graded", 0.01, RADIUS)
    sharp, folds = mesh.sharp, mesh_folds(mesh, state.lines)
    assert mesh.areas.min() > 0
    assert mesh.areas.sum() == pytest.approx(np.prod(state.size), rel=2e-3)
    assert len(sharp.points) - len(sharp.edges) + len(sharp.triangles) == 1
    hinges = np.ones(len(sharp.hinges))
    hinges[np.concatenate([fold.crease for fold in folds])] = 3
    assert np.array_equal(mesh.by_segment(np.ones(len(mesh.hinges))), hinges)


def test_the_library_gives_bands_only_when_asked():
    lines = [[(0, 31), (60, 47)], [(28, 0), (28, 80)]]
    sharp, banded = (make_sheet(60, 80, creases_mm=lines, band_layers=n) for n in (None, 2))
    assert not sharp.mesh.in_band.any()
    assert banded.mesh.sharp.same_as(sharp.mesh)
    assert [len(crease) for crease in banded.creases] == [3 * len(c) for c in sharp.creases]
    with pytest.raises(SettingsError, match="band_layers"):
        make_sheet(60, 80, creases_mm=lines, band_layers=-1)


@pytest.mark.parametrize("side", [2.5e-5, 3.5e-5])
def test_a_facet_with_a_side_as_short_as_a_hair_is_covered_whole(side):
    corners = np.array([[0, 0], [side, 0], [0.02, 0.04], [-0.02, 0.04]])
    facet = Facet(corners, corners)
    mesh = Mesh(corners, triangulate(facet, corners, np.empty((0, 2, 2))))
    assert mesh.areas.sum() == pytest.approx(facet.in_sheet.area, rel=1e-9)

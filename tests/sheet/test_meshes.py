import numpy as np
import pytest
from scenes import ROOT, folded_sheet, mesh_folds

from foldpress import SettingsError, make_sheet
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet
from foldpress.pipeline.study import Study
from foldpress.sheet.meshing import build_mesh


def corner_angles(mesh):
    sides = np.roll(mesh.points[mesh.triangles], -1, axis=1) - mesh.points[mesh.triangles]
    sides /= np.linalg.norm(sides, axis=2, keepdims=True)
    return np.degrees(np.arccos(-(sides * np.roll(sides, 1, axis=1)).sum(axis=2)))


def assert_follows(mesh, pattern):
    """The mesh is one whole sheet, and its hinges add up to exactly the creases."""
    assert (mesh.areas > 0).all()
    assert len(mesh.points) - len(mesh.edges) + len(mesh.triangles) == 1
    assert mesh.areas.sum() == pytest.approx(np.prod(pattern.size), rel=2e-3)
    for index, fold in enumerate(mesh_folds(mesh, pattern.lines)):
        ends = np.array([crease.ends for crease in pattern.creases if crease.fold == index])
        exact = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum()
        assert mesh.hinge_lengths[fold.crease].sum() == pytest.approx(exact, abs=1e-4)
        assert not fold.offsets[mesh.hinges[fold.crease, :2]].any()


@pytest.mark.parametrize("name", ["oblique", "nose", "letter", "quarter", "envelope"])
def test_the_examples_meshes_follow_their_creases_without_slivers(name):
    settings = Study.load(ROOT / "config.yaml", [ROOT / f"examples/{name}.yaml"]).settings[name]
    pattern = folded_sheet(settings.sheet, settings.folds)
    mesh = build_mesh(pattern, "graded", 0.01)
    assert_follows(mesh, pattern)
    assert corner_angles(mesh).min() > 15


def test_the_darts_first_folds_meet_at_its_nose_without_slivers():
    settings = Study.load(ROOT / "config.yaml", [ROOT / "examples/dart.yaml"]).settings["dart"]
    pattern = folded_sheet(settings.sheet, settings.folds[:4])
    mesh = build_mesh(pattern, "graded", 0.01)
    assert_follows(mesh, pattern)
    assert corner_angles(mesh).min() > 15


@pytest.mark.parametrize("seed", range(12))
def test_random_crossing_creases_are_followed(seed):
    random = np.random.default_rng(seed)
    size = random.uniform(0.1, 0.3, 2)
    pattern = FoldedSheet.flat(*size)
    while len(pattern.lines) < 2:
        line = FoldLine.through(*random.uniform(0, size, (2, 2)))
        if min(pattern.depths(line)) > 0.025 and pattern.cuts(line):
            pattern = Fold(line).apply(pattern)
    mesh = build_mesh(pattern, "graded", 0.01)
    assert_follows(mesh, pattern)
    # A triangle may be as sharp as the wedge between two creases, but none is flat.
    assert corner_angles(mesh).max() < 150


def test_a_graded_mesh_is_fine_beside_the_crease_and_coarse_away_from_it():
    mesh = make_sheet(200, 300, creases_mm=[[(0, 151), (200, 163)]]).mesh
    away = np.abs(mesh.points[mesh.triangles][..., 1].mean(axis=1) - 0.157)
    assert np.median(mesh.areas[away > 0.1]) > 6 * np.median(mesh.areas[away < 0.01])


def test_auto_takes_the_grid_only_where_it_carries_the_crease():
    on, off = ([[(0, y), (90, y + 90)]] for y in (130, 125))
    assert len(make_sheet(180, 220, creases_mm=on).mesh.points) == 19 * 23
    assert len(make_sheet(180, 220, creases_mm=off).mesh.points) < 200
    with pytest.raises(SettingsError, match="grid has no edges along"):
        make_sheet(180, 220, creases_mm=off, mesh="grid")

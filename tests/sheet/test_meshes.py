import numpy as np
import pytest
import shapely
from scenes import ROOT, folded_sheet, mesh_folds, valleys

import foldpress
from foldpress import SettingsError, make_sheet
from foldpress.config.sections import Settings
from foldpress.origami.line import FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet
from foldpress.pipeline.plan import plan
from foldpress.pipeline.start import Start
from foldpress.pipeline.study import Study
from foldpress.sheet.meshing import mesh_for, sharp_mesh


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
    mesh = sharp_mesh(pattern, 0.01, 1, 1e-4)
    assert_follows(mesh, pattern)
    assert corner_angles(mesh).min() > 15


def test_the_darts_first_folds_meet_at_its_nose_without_slivers():
    settings = Study.load(ROOT / "config.yaml", [ROOT / "examples/dart.yaml"]).settings["dart"]
    pattern = folded_sheet(settings.sheet, settings.folds[:4])
    mesh = sharp_mesh(pattern, 0.01, 1, 1e-4)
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
    mesh = sharp_mesh(pattern, 0.01, 1, 1e-4)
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


def inner_vertices(mesh, state):
    """For each facet of a state, the vertices that are inside it."""
    facets = np.array([facet.in_sheet.buffer(-1e-3) for facet in state.facets])
    return shapely.contains_xy(facets[:, None], *mesh.sharp.points.T).sum(axis=1)


def test_a_coarse_mesh_has_a_row_across_a_narrow_flap_and_a_vertex_in_a_small_facet():
    lines = [((0, 0.22), (1, 0.22)), ((0.035, 0), (0.035, 1))]
    made = valleys(
        FoldedSheet.flat(0.2, 0.24), [FoldLine.through(*np.array(ends)) for ends in lines]
    )
    mesh = mesh_for(made, "graded", 0.01, 1e-4, banded=True)
    counts = inner_vertices(mesh, made[-1].after)
    long = [facet.in_sheet.length > 0.3 for facet in made[-1].after.facets]
    assert counts.min() >= 1 and counts[long].min() >= 4


@pytest.mark.parametrize("kind", ["graded", "adaptive"])
def test_the_same_settings_give_the_same_mesh_whoever_folds(kind):
    values = {"sheet": {"width_mm": 150, "height_mm": 150}, "paper": {"preset": "copy"}}
    values["folds"] = [
        {"bring_mm": [0, 150], "to_mm": [0, 0]},
        {"bring_mm": [0, 0], "to_mm": [150, 0]},
    ]
    values["mesh"] = {"kind": kind, "coarsening": 2.2}
    starts = [
        Start(plan(Settings(**values, hands={"kind": hands}))[0].settings, None)
        for hands in ("grips", "grippers")
    ]
    ours, theirs = (start.simulation.papers["paper"].sheet.mesh for start in starts)
    assert ours.same_as(theirs)


def test_corners_share_a_fan_at_each_vertex_unless_a_crease_parts_them():
    sheet = foldpress.make_sheet(60, 40, mesh="grid", creases_mm=[[[30, 0], [30, 40]]])
    mesh, (crease,) = sheet.mesh, sheet.creases
    fans = mesh.fans(~np.isin(np.arange(len(mesh.hinges)), crease))
    counts = [len(set(fans[mesh.triangles == vertex])) for vertex in range(len(mesh.points))]
    assert counts == (1 + np.isclose(mesh.points[:, 0], 0.03)).tolist()
    assert fans.max() + 1 == sum(counts)

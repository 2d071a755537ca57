"""A mesh that is told no line, the creases that were made, and the ideal shape."""

import json
import runpy
import sys

import mujoco
import numpy as np
import pytest
import shapely
from scenes import ROOT, run_variant, same_state, table
from scipy.spatial.transform import Rotation

import foldpress
from foldpress.origami.line import FoldLine
from foldpress.sheet.bends import fold_line
from foldpress.sheet.lattice import lattice_mesh

LINE = FoldLine.through(np.array([0, 0.047]), np.array([0.08, 0.066]))
ADAPTIVE = {"mesh": {"kind": "adaptive"}}


def scene(solver="shell", **looks):
    spec, sheet = table(step=1 / 30), foldpress.make_sheet(80, 110, mesh="adaptive")
    simulation = foldpress.Simulation(
        spec, foldpress.add_sheet(spec, sheet, support="table", **looks), solver=solver
    )
    return simulation, simulation.papers["paper"]


def carry(paper, turn):
    """Grips hold the far parts as a fold along the line would have them."""
    flat = paper.placement.sheet.lying
    depths, stations = LINE.offset(flat), LINE.station(flat)
    base, flap, arm = depths < -0.02, depths > 0.025, depths - 0.006 * np.sin(turn)
    over = np.column_stack([LINE.point(stations, arm * np.cos(turn)), 0.002 + arm * np.sin(turn)])
    paper.grips.hold(base, flat[base])
    paper.grips.hold(flap, over[flap])


def fold(simulation, paper, turns):
    for turn in turns:
        carry(paper, turn)
        simulation.step()


def surface(mesh, positions, points):
    corners, weights = mesh.locate(
        points, np.tile(np.arange(len(mesh.triangles)), (len(points), 1))
    )
    return np.einsum("vc,vcx->vx", weights, positions[corners])


@pytest.mark.parametrize("turn", [0.5, 1.5, np.pi])
@pytest.mark.parametrize("radius", [0.0005, 0.004])
def test_the_line_of_a_fold_is_the_middle_of_its_bend(turn, radius):
    mesh = lattice_mesh(np.array([[0, 0], [0.08, 0], [0.08, 0.11], [0, 0.11]]), 0.003)
    depths, half = LINE.offset(mesh.points), radius * turn / 2
    bent = np.clip(depths + half, 0, 2 * half) / radius
    beyond = np.maximum(depths - half, 0)
    offsets = np.minimum(depths, -half) + radius * np.sin(bent) + beyond * np.cos(bent)
    heights = radius * (1 - np.cos(bent)) + beyond * np.sin(bent)
    shape = np.column_stack([LINE.point(LINE.station(mesh.points), offsets), heights])
    shape = Rotation.random(random_state=1).apply(shape)
    line, found = fold_line(mesh.points[mesh.triangles], shape[mesh.triangles], mesh.areas)
    assert np.abs(line.offset(LINE.point(np.array([0, 0.08]), np.zeros(2)))).max() < 2e-4
    assert found == pytest.approx(turn, abs=0.05)


def test_a_change_of_mesh_is_not_visible_and_a_loop_leaves_no_crease():
    simulation, paper = scene()
    model, first, changes = simulation.model, paper.sheet.mesh, 0
    mass, probes = (
        paper.masses.sum(),
        np.random.default_rng(0).uniform(0, (0.08, 0.11), (1500, 2)),
    )
    for turn in [*np.linspace(0, np.pi, 60), *[np.pi] * 15]:
        carry(paper, turn)
        mesh, before = paper.sheet.mesh, paper.positions_m
        simulation._stepper._adapt()
        changes += paper.sheet.mesh is not mesh
        moved = surface(paper.sheet.mesh, paper.positions_m, probes) - surface(mesh, before, probes)
        assert np.linalg.norm(moved, axis=1).max() < 2e-4
        assert not any(step.fault for step in simulation.step())
    mesh, held = paper.sheet.mesh, paper.grips.held
    assert changes > 3 and model is simulation.model and len(mesh.points) == len(first.points)
    assert paper.masses.sum() == pytest.approx(mass, rel=1e-9)
    assert np.array_equal(mesh.points[held], first.points[held])
    (track,) = paper.sheet.creases
    assert np.abs(LINE.offset(mesh.points[mesh.hinges[track, :2]])).max() < 1e-3
    assert mesh.hinge_lengths[track].sum() == pytest.approx(np.hypot(0.08, 0.019), rel=0.01)

    paper.grips.release()
    simulation.step(3.0)
    assert paper.made_creases == [] and not paper.remembered_deg.any()
    assert np.abs(paper.angles_deg).max() < 5


def test_a_changed_mesh_is_the_sheet_that_the_compiler_would_make():
    simulation, paper = scene("flex")
    fold(simulation, paper, np.linspace(0, 2, 30))
    spec = table(step=1 / 30)
    placed = foldpress.add_sheet(spec, paper.as_sheet(), support="table")
    fresh = foldpress.Simulation(spec, placed, solver="flex")
    compiled = spec.compile()
    assert not np.array_equal(paper.sheet.mesh.points, paper.placement.sheet.mesh.points)
    for name in (
        "flex_stiffness",
        "flex_bending",
        "flexedge_length0",
        "body_mass",
        "flexvert_weight0",
    ):
        assert getattr(simulation.model, name) == pytest.approx(
            getattr(compiled, name), rel=1e-6, abs=1e-12
        )
    assert fresh.papers["paper"].positions_m == pytest.approx(paper.positions_m)


def test_a_run_goes_on_bit_for_bit_and_a_reset_brings_the_first_mesh_back(tmp_path):
    simulation, paper = scene()
    start, turns = simulation.get_state(), np.linspace(0, 2.5, 40)
    fold(simulation, paper, turns[:9])
    foldpress.save_run(simulation, tmp_path / "run.npz")
    fold(simulation, paper, turns[9:])
    end = simulation.get_state()
    for other, its in (scene(), (simulation, paper)):
        foldpress.load_run(other, tmp_path / "run.npz")
        fold(other, its, turns[9:])
        assert same_state(other.get_state(), end)
    simulation.reset()
    assert same_state(simulation.get_state(), start)
    fold(simulation, paper, turns)
    assert same_state(simulation.get_state(), end)


def test_a_picture_stays_where_it_is_on_the_paper(tmp_path):
    simulation, paper = scene(front=np.zeros((4, 4, 3), np.uint8))
    fold(simulation, paper, np.linspace(0, 1, 30))
    mesh, view = paper.sheet.mesh, mujoco.MjvScene(simulation.model, 1000)
    assert np.abs(mesh.points - paper.placement.sheet.mesh.points).max() > 0.003
    mujoco.mjv_updateScene(
        simulation.model, simulation.data, mujoco.MjvOption(), None, mujoco.MjvCamera(), 7, view
    )
    places = np.abs([0, 1] - simulation.model.skin_texcoord) * (0.08, 0.11)
    drawn = view.skinvert.reshape(-1, 3)[: len(places)]
    errors = np.linalg.norm(drawn - surface(mesh, paper.positions_m, places), axis=1)
    track = shapely.multilinestrings(mesh.points[mesh.hinges[paper.sheet.creases[0], :2]])
    away = shapely.distance(track, shapely.points(places))
    assert errors[away > 0.0025].max() < 1e-4 and errors.max() < 0.0025
    with pytest.warns(UserWarning):
        assert foldpress.export_scene(simulation, tmp_path / "scene.xml").suffix == ".mjb"


@pytest.mark.parametrize("law", ["reference", "elastoplastic"])
def test_the_pipeline_creases_an_undeclared_line(runs, law):
    moves = [{"line_mm": [[0, 51], [60, 67]], "move_mm": [0, 100]}]
    result = run_variant(runs, "undeclared", ADAPTIVE | {"folds": moves, "memory": {"law": law}})
    (crease,) = result.summary["creases"]
    assert result.summary["failures"] == [] and result.summary["folds"][0]["misplacement_mm"] < 1.5
    assert np.array(crease["ends_mm"]) == pytest.approx(np.array(moves[0]["line_mm"]), abs=1)
    other = run_variant(runs, "other", ADAPTIVE)
    assert np.array_equal(result.points_m[0], other.points_m[0])
    assert np.array_equal(result.points_m[-1], result.mesh.points)


def test_a_second_fold_crosses_the_first_and_goes_through_both_layers(runs, tmp_path):
    moves = [{"bring_mm": [0, 110], "to_mm": [6, 12]}, {"bring_mm": [110, 0], "to_mm": [20, 5]}]
    values = {"sheet": {"width_mm": 110, "height_mm": 110}, "paper": {"preset": "kami"}}
    result = run_variant(runs, "crossed", values | ADAPTIVE | {"folds": moves})
    assert result.summary["failures"] == []
    assert result.summary["folds"][1]["misplacement_mm"] < 3
    sheet = foldpress.load_sheet(runs / "results/crossed/final.npz")
    first, *second = sheet.made_creases
    assert sorted(crease.sense for crease in second) == ["mountain", "valley"]
    then = result.points_m[np.flatnonzero(result.frames_of(0))[-1]]
    ends = sheet.mesh.hinges[first.segments, :2]
    assert np.abs(FoldLine.through(*first.ends_mm / 1000).offset(then[ends])).max() < 2e-4
    foldpress.export_fold(sheet, tmp_path / "made.fold")
    content = json.loads((tmp_path / "made.fold").read_text())
    labels, angles = content["edges_assignment"], np.abs(content["edges_foldAngle"])
    for crease in sheet.made_creases:
        assert angles[crease.segments] == pytest.approx(crease.remembered_deg, abs=1e-3)
    assert labels.count("V") + labels.count("M") == np.count_nonzero(sheet.remembered)


def test_a_fingertip_creases_wherever_the_flap_was_laid(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "examples"), *sys.path])
    example = runpy.run_path(ROOT / "examples/anywhere.py")
    simulation, paper = (built := example["build"]()), built.papers["paper"]
    assert not any(
        s.fault for frame in example["fold_and_press"](simulation, [41, 47]) for s in frame
    )
    (crease,) = paper.made_creases
    apart = [np.linalg.norm(crease.ends_mm - point, axis=1) for point in ((100, 140), (41, 47))]
    assert apart[0] == pytest.approx(apart[1], abs=1.5)
    assert paper.crease_angles_deg == [crease.angle_deg]
    moves = [{"bring_mm": [100, 140], "to_mm": [41, 47]}]
    assert foldpress.judge(paper.as_sheet(), moves, {"max_misplacement_mm": 1.5}).reasons == []


def test_the_distance_from_the_ideal_shape_is_the_same_wherever_the_sheet_lies():
    sheet = foldpress.make_sheet(100, 60, spacing_mm=10)
    ideal = foldpress.ideal_shape(sheet, [{"bring_mm": [100, 0], "to_mm": [40, 0]}, "turn_over"])
    assert ideal[np.flatnonzero((sheet.mesh.points == (0.1, 0)).all(axis=1))[0]] == pytest.approx(
        [0.06, 0, 0]
    )
    moved = Rotation.random(random_state=2).apply(ideal) + np.array([1, 2, 3])
    assert foldpress.distance_from_ideal(moved, ideal).max() < 1e-9
    assert foldpress.distance_from_ideal(moved, ideal, in_place=True).min() > 1
    assert foldpress.distance_from_ideal(sheet.mesh.flat, ideal).max() > 0.03
    with pytest.raises(foldpress.SettingsError, match="told no line"):
        foldpress.make_sheet(50, 50, mesh="adaptive", creases_mm=[[(0, 9), (50, 9)]])

from dataclasses import replace

import numpy as np
import pytest

import foldpress
from foldpress.physics.contact import Approach, LoadedSheet, Push, Touch
from foldpress.physics.memory import Memory
from foldpress.sheet.grid import grid_mesh

FIRST, NONE = [0], []


def memory_of(paper="reference", spacing=10, **rules):
    sheet = foldpress.make_sheet(40, 40, paper, spacing_mm=spacing, memory=rules)
    return Memory(sheet.mesh, sheet.material), sheet.mesh


def bend(memory, degrees, touched=FIRST):
    for angle in np.linspace(memory.angles[0], np.radians(degrees), 10):
        memory.follow((np.full_like(memory.angles, angle) + np.pi) % (2 * np.pi) - np.pi)
    memory.update(np.isin(np.arange(len(memory.angles)), touched) * 100.0, 0.01)
    return np.degrees(memory.remembered[0])


@pytest.mark.parametrize(("angle", "kept"), [(89, 0), (91, 91), (-89, 0), (-150, -150)])
def test_only_an_angle_beyond_ninety_degrees_is_remembered(angle, kept):
    assert bend(memory_of()[0], angle) == pytest.approx(kept)


def test_only_an_edge_in_contact_remembers():
    memory, _ = memory_of()
    assert bend(memory, 170, NONE) == 0
    bend(memory, 170)
    assert np.flatnonzero(memory.remembered).tolist() == [0]


def test_memory_only_deepens():
    memory, _ = memory_of()
    assert [bend(memory, angle) for angle in (150, 120, 160)] == pytest.approx([150, 150, 160])


def test_a_deeper_press_the_other_way_changes_nothing():
    memory, _ = memory_of()
    assert [bend(memory, angle) for angle in (100, -170)] == pytest.approx([100, 100])


def test_a_hinge_squeezed_past_closed_keeps_its_sign():
    assert bend(memory_of()[0], 183) == pytest.approx(180)


def test_retention_keeps_a_share_of_the_deepest_angle():
    memory, _ = memory_of({"crease_retention": 0.8})
    assert [bend(memory, angle) for angle in (170, 150)] == pytest.approx([136, 136])


def test_elastic_paper_remembers_nothing():
    assert bend(memory_of(deep_press=False)[0], 175) == 0


@pytest.mark.parametrize("spacing", [5, 10, 20])
def test_the_yield_is_the_same_curvature_on_any_mesh(spacing):
    memory, mesh = memory_of(spacing=spacing, yield_curvature_per_m=30)
    across = np.abs(np.diff(mesh.points[mesh.hinges[:, :2], 0])).ravel() < 1e-9
    memory.follow(np.where(across, 50 * spacing / 1000, 0))  # a cylinder of curvature 50 / m
    memory.update(np.zeros(len(across)), 0.01)
    assert memory.remembered[across] == pytest.approx(20 * spacing / 1000)


@pytest.mark.parametrize(
    "change", [{"on_top": False}, {"tool_reaction_n": 0.01}, {"support_reaction_n": 0.003}]
)
def test_support_needs_the_upper_surface_and_both_reactions(change):
    touch = Touch("tool", np.zeros(3), np.zeros(3), 0.011, 0.0031, on_top=True)
    assert touch.supported
    assert not replace(touch, **change).supported


class Floor:
    def heights(self, points):
        return points[:, 2]

    def normal(self, point):
        return np.array([0.0, 0.0, 1.0])


def touch_on(positions, mesh, centre, table_force_at):
    """A ball of 1 mm presses with 1 N, and the table pushes back at one vertex."""
    forces = np.zeros_like(positions)
    forces[np.linalg.norm(positions - centre, axis=1).argmin(), 2] -= 1
    forces[np.linalg.norm(positions - table_force_at, axis=1).argmin(), 2] += 1
    approach = Approach.measure(np.array([centre]), 1e-3, mesh, positions, 6e-4)
    loaded = LoadedSheet(mesh, positions, forces, 2e-4, Floor())
    push = Push("tool", np.array([0, 0, 1.0]), approach)
    return loaded.touch(push, [push])


@pytest.mark.parametrize(("away", "reaction"), [(0.01, 1), (0.03, 0)])
def test_the_table_counts_only_within_nineteen_millimetres(away, reaction):
    mesh = grid_mesh(0.1, 0.1, 0.01)
    touch = touch_on(
        mesh.flat + np.array([0, 0, 2e-4]), mesh, [0.05, 0.05, 1.4e-3], [0.05 + away, 0.05, 0]
    )
    assert touch.support_reaction_n == pytest.approx(reaction)
    assert touch.layers == 1
    assert np.abs(mesh.points[mesh.hinges[touch.hinges, :2]] - 0.05).max() < 0.0101


@pytest.mark.parametrize(
    ("flap", "ball", "on_top", "layers"),
    [(4e-4, 1.6e-3, True, 2), (0.01, 0.0112, True, 1), (0.01, 1.4e-3, False, 1)],
)
def test_layers_count_only_in_contact_and_under_the_tool(flap, ball, on_top, layers):
    mesh = grid_mesh(0.1, 0.1, 0.01)
    x, y = mesh.points.T
    positions = np.column_stack([x, 0.05 - np.abs(y - 0.05), np.where(y > 0.051, flap, 2e-4)])
    touch = touch_on(positions, mesh, [0.053, 0.022, ball], [0.05, 0.02, 0])
    assert (touch.on_top, touch.layers) == (on_top, layers)


def test_a_fold_is_squeezed_under_an_overhanging_layer():
    mesh = grid_mesh(0.04, 0.12, 0.01)
    x, y = mesh.points.T
    zigzag = np.interp(y, [0, 0.04, 0.07, 0.08, 0.12], [0, 0.04, 0.01, 0.01, 0.05])
    heights = np.interp(y, [0, 0.04, 0.05, 0.07, 0.08], [2e-4, 2e-4, 4e-4, 4e-4, 0.01])
    touch = touch_on(
        np.column_stack([x, zigzag, heights]), mesh, [0.02, 0.028, 1.6e-3], [0.02, 0.03, 0]
    )
    assert (touch.supported, touch.squeezing, touch.layers) == (False, True, 2)


@pytest.mark.parametrize(("shut", "lean", "kept"), [(180, 20, 0), (180, 50, 20), (0, 50, 0)])
@pytest.mark.parametrize("step", [1 / 30, 1 / 120])
def test_a_folded_band_keeps_only_a_lean_beyond_thirty_degrees(shut, lean, kept, step):
    sheet = foldpress.make_sheet(40, 40, "copy", creases_mm=[[(0, 20), (40, 20)]], band_layers=2)
    mesh, memory = sheet.mesh, Memory(sheet.mesh, sheet.material)
    own = np.flatnonzero(mesh.segments == mesh.segments[sheet.creases[0][0]])
    sides = own[~mesh.in_band[mesh.hinge_triangles[own]].all(axis=1)]
    for whole, aside, squeeze in ((180, 0, 1e4), (shut, 0, 1e4), (shut, lean, 0)):
        angles = np.zeros(len(mesh.hinges))
        angles[sides] = np.radians(whole / 2 + np.array([aside, -aside]))
        memory.follow(angles)
        for _ in range(round(0.5 / step)):
            memory.update(np.full(len(mesh.sharp.hinges), squeeze), step)
    assert np.degrees(np.ptp(memory.rest_angles[sides])) / 2 == pytest.approx(kept, abs=3)

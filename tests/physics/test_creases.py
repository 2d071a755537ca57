"""Bands and crease laws in the engine."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np
import pytest
from scenes import table

import foldpress
from foldpress.physics import hooks
from foldpress.physics.laws import DeepPress
from foldpress.physics.memory import Memory
from foldpress.sheet import elastica

LENGTH, LINES = 0.12, [[(x, 0), (x, 30)] for x in (15, 45)]


def cantilever(sheet, gamma, law=None):
    """The drop of a strip's tip, over its length."""
    spec, material = table(step=1 / 20), sheet.material
    x = sheet.mesh.points[:, 0]
    free = LENGTH - 0.0025
    spec.option.gravity = [
        0,
        0,
        -gamma * material.plate_rigidity / free**3 / material.areal_density,
    ]
    placed = foldpress.add_sheet(spec, sheet, support="table", pos=(0, 0, 1))
    simulation = foldpress.Simulation(spec, placed)
    paper = simulation.papers["paper"]
    if law:
        paper.memory = Memory(sheet.mesh, material, law)
    root = np.flatnonzero(x < 0.006)
    paper.grips.hold(root, paper.positions_m[root], stiffness_n_m=1e6, force_n=1e3)
    simulation.step(6)
    assert np.abs(paper.velocities_m_s).max() < 1e-4
    return (1 - paper.positions_m[x == x.max(), 2].mean()) / free


def strip(preset="copy", lines=LINES, **options):
    paper = {"preset": preset, "poisson": 0}
    return foldpress.make_sheet(120, 30, paper, creases_mm=lines, spacing_mm=5, **options)


@pytest.mark.parametrize("layers", [0, 14])
@pytest.mark.parametrize("gamma", [1, 5])
def test_a_cantilever_across_unpressed_bands_bends_as_plain_paper(gamma, layers):
    drop = cantilever(strip(band_layers=layers), gamma)
    assert drop == pytest.approx(elastica.cantilever(gamma)[0], rel=0.02)
    assert drop == pytest.approx(cantilever(strip(), gamma), rel=0.02)


def test_that_holds_for_one_band_under_the_hinge_law():
    banded, plain = (cantilever(strip("reference", LINES[:1], band_layers=n), 2) for n in (2, None))
    assert banded == pytest.approx(plain, rel=0.02)


@dataclass(frozen=True, eq=False)
class Scored(DeepPress):
    """A law under which some segments have a stiffness of their own."""

    stiffness: np.ndarray = None

    def fresh(self, count):
        return replace(super().fresh(count), stiffness=self.stiffness)


@pytest.mark.parametrize("layers", [None, 2])
def test_a_laws_stiffness_adds_the_droop_of_a_hinge(layers):
    sheet, gamma, free = strip(band_layers=layers), 0.1, LENGTH - 0.0025
    rigidity, arm = sheet.material.rigidity, LENGTH - 0.045
    stiffness = np.full(len(sheet.mesh.sharp.hinges), np.inf)
    stiffness[sheet.mesh.segments[sheet.creases[1]]] = kappa = rigidity / 0.02
    turn = gamma * rigidity / free**3 * arm**2 / 2 / kappa
    added = cantilever(sheet, gamma, Scored(stiffness=stiffness)) - cantilever(sheet, gamma)
    assert added == pytest.approx(turn * arm / free, rel=0.05)


def test_a_band_is_remembered_as_one_angle_however_its_hinges_share_it():
    sheet = foldpress.make_sheet(
        40, 40, {"crease_retention": 0.9}, creases_mm=[[(0, 20), (40, 20)]], band_layers=1
    )
    memory, segments = Memory(sheet.mesh, sheet.material), sheet.mesh.segments
    hinges = np.flatnonzero(segments == segments[sheet.creases[0][0]])
    squeeze = 100.0 * (np.arange(len(memory.segment_angles)) == segments[hinges[0]])
    angles = np.zeros(len(segments))
    for parts, kept in (((40, 5, 40), 0), ((80, 10, 70), 144), ((100, 0, 50), 144)):
        angles[hinges] = np.radians(parts)
        memory.follow(angles)
        memory.update(squeeze, 0.01)
        for values in (memory.remembered, memory.rest_angles):
            assert np.degrees(values[hinges].sum()) == pytest.approx(kept)
            assert not np.delete(values, hinges).any()


def test_only_a_bands_membrane_is_softened(tmp_path):
    spec, sheet = table(), strip(band_layers=1)
    placed = foldpress.add_sheet(spec, sheet, support="table")
    simulation = foldpress.Simulation(spec, placed)
    with pytest.warns(UserWarning, match="MJCF cannot carry the soft bands"):
        path = foldpress.export_scene(simulation, tmp_path / "scene.xml")
    foldpress.Simulation(spec, placed, solver="flex")
    with hooks.compiling():
        stock = spec.compile()
    ours = mujoco.MjModel.from_binary_path(str(path))
    shares = ours.flex_stiffness[::21] / stock.flex_stiffness[::21]
    assert shares[~sheet.mesh.in_band] == pytest.approx(1)
    assert (shares[sheet.mesh.in_band] < 0.02).all()
    assert ours.flex_bending == pytest.approx(stock.flex_bending, abs=1e-12)

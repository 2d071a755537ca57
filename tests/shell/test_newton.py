"""The solve finds the least energy, however rough its matrix is."""

import numpy as np
import pytest
from scenes import table

import foldpress
from foldpress.shell.inertia import Inertia


@pytest.mark.parametrize("times", [1, 10, 30])
def test_paper_falls_freely_though_the_matrix_is_far_too_stiff(monkeypatch, times):
    spec, step, exact = table(step=1 / 200), 1 / 200, Inertia.add_to
    spec.option.density = spec.option.viscosity = 0

    def stiffer(self, system, x):
        exact(self, system, x)
        system.blocks[: len(self.masses)] += np.multiply.outer(
            (times - 1) * self.masses / step**2, np.eye(3)
        )

    monkeypatch.setattr(Inertia, "add_to", stiffer)
    sheet = foldpress.add_sheet(
        spec, foldpress.make_sheet(60, 60, "copy"), support=None, pos=(0, 0, 1)
    )
    simulation = foldpress.Simulation(spec, sheet)
    simulation.step(0.1)
    assert simulation.papers["paper"].velocities_m_s[:, 2] == pytest.approx(-0.981, rel=0.02)

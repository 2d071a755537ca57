"""The moments and the energies that a sheet has."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from foldpress.arrays import Floats
from foldpress.physics.stiffness import side_moments

if TYPE_CHECKING:
    from foldpress.physics.paper import Paper


class Energy(NamedTuple):
    """In joules. `sum(energy)` is all that a sheet has, apart from that of its height.

    >>> paper.energy_j.kinetic, sum(paper.energy_j) < 1e-12
    (0.0, True)
    """

    bending: float
    """Stored in the curvature of its panels."""
    creases: float
    """Stored in its creases and scores, as far as they are held from their rest angles."""
    membrane: float
    """Stored in stretch and shear."""
    kinetic: float


class Readings:
    """Those of a `Paper`, which describes them. They hold until it next changes."""

    def __init__(self, paper: "Paper") -> None:
        self._paper, self._hinges = paper, paper.sheet.mesh.side_hinges
        strains = paper.memory.angles - paper.memory.rest_angles
        self._strains, self._moments = side_moments(strains, self._hinges, paper.bending)

    @cached_property
    def hinge_moments(self) -> Floats:
        return np.asarray(np.bincount(self._hinges.ravel(), self._moments.ravel())[:-1], float)

    @property
    def crease_moments(self) -> list[float]:
        paper, memory = self._paper, self._paper.memory
        if paper.adapter:
            lines = [crease.segments for crease in paper.made_creases]
        else:
            lines = paper.sheet.crease_segments
        holding = memory.segment_moments(self.hinge_moments) * np.sign(memory.segment_angles)
        return [sum(holding[own].tolist(), 0.0) for own in lines]

    @property
    def bending_energy(self) -> float:
        """That of the panels and the creases together."""
        return float(np.vdot(self._strains, self._moments) / 2)

    @property
    def energy(self) -> Energy:
        paper, moments = self._paper, self._moments
        compliances = paper.stiffness.crease_compliances(paper.memory.creasing.stiffness)
        creases = float(np.vdot(compliances * moments, moments) / 2)
        kinetic = float(np.vdot(paper.masses[:, None] * paper.velocities, paper.velocities) / 2)
        return Energy(self.bending_energy - creases, creases, paper.membrane_energy(), kinetic)

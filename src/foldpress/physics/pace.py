"""The length of a step, from an estimate of its own error."""

import math
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats
from foldpress.sheet.mesh import Mesh

TOLERANCE = 2e-3
"""The error that a step aims at, as a share of the side of a square with the sheet's area."""
STRETCH = 0.004
"""The strain that a step may leave in an edge by turning it."""
REJECTED = 2.5
"""A step with this many times that error is taken again, in shorter parts."""
MOST_GROWTH = 2.0
SHORTEST = 1 / 4000
"""Seconds. Paper's own damping lets nothing happen in less."""


def step_error(mesh: Mesh, before: Floats, after: Floats, step: float) -> float:
    """In tolerances, from the vertices' velocities before and after the step.

    The engine moves a vertex at its new velocity, and a step of the second order would move it at
    the mean of the old and the new. Their distance is averaged over the paper, so a press on one
    spot hardly counts. A small flap that turns fast does, by the stretch that its straight way
    leaves in its edges.
    """
    areas, changes = mesh.vertex_areas, after - before
    a, b, rest = mesh.paper_edges
    stretch = float((np.linalg.norm(after[a] - after[b], axis=1) * step / rest).max() ** 2 / 2)
    whole = areas.sum()
    change = math.sqrt(areas @ np.einsum("ij,ij->i", changes, changes) / whole)
    return max(step * change / 2 / (TOLERANCE * math.sqrt(whole)), stretch / STRETCH)


@dataclass
class Pace:
    wanted: float = math.inf
    """The longest that the next step should be."""
    last: float = 0.0
    """The length of the last one that was accepted."""

    def part_of(self, span: float, longest: float) -> float:
        """The next step, which divides a span evenly."""
        return span / max(1, math.ceil(span / min(self.wanted, longest) - 1e-9))

    def accepts(self, step: float, error: float) -> bool:
        """Take in a step's error, which grows with the square of its length."""
        fitting = step / math.sqrt(max(error, 1e-12))
        self.wanted = max(SHORTEST, min(fitting, MOST_GROWTH * min(self.wanted, 1.0)))
        return error <= REJECTED or step <= SHORTEST * (1 + 1e-6)

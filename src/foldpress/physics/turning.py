r"""Let paper turn freely in a step that is linearised only once.

The engine moves each vertex along a straight line, so an edge that turns ends the step too long::

          b'
        / |  h v     |a b'|^2 = |a b|^2 + (h v)^2
      a---b

The next step takes that stretch for tension, and tension stiffens a sheet against turning. So the
paper would be braked, in proportion to its membrane's stiffness. Here the false stretch is hidden
in the rest lengths, and comes back as an applied force, which undoes it and stiffens nothing.

The engine's damping would brake too, so it is written as what it is in one step of length h: a
spring, damping / h times as stiff as the paper, to the shape at the step's start.
"""

import mujoco
import numpy as np
from numba import njit

from foldpress.arrays import Floats, Ints
from foldpress.physics.loan import Loan
from foldpress.physics.paper import Paper
from foldpress.sheet.hinges import hinge_angles, wrap


def free_to_turn(loan: Loan, data: mujoco.MjData, paper: Paper, step: float, last: float) -> None:
    """`last` is the length of the step that gave the paper its velocities."""
    layout, model = paper.layout, paper.layout.model
    positions, stiffer = layout.positions(data), 1 + model.flex_damping[layout.flex] / step
    lengths, forces = _unstretched(
        positions,
        last * paper.velocities_m_s,
        model.flex_edge[layout.edges],
        model.flexedge_length0[layout.edges],
        layout.sides,
        layout.membranes,
        stiffer,
    )
    # A force law of the user's sees the false stretch itself.
    loan.add(data.qfrc_applied, layout.dofs, forces * (stiffer - bool(paper.force_law)))
    loan.put(model.flexedge_length0, layout.edges, lengths)
    loan.put(model.flex_damping, layout.flex, 0.0)
    loan.scale(layout.membranes, ..., stiffer)
    loan.scale(layout.bending, ..., stiffer)
    angles = layout.signs * hinge_angles(positions, paper.sheet.mesh.hinges)
    strains = wrap(angles - data.plastic[layout.rest_angles])
    loan.add(data.plastic, layout.rest_angles, strains * (1 - 1 / stiffer))


@njit(cache=True)
def _unstretched(
    positions: Floats,
    moves: Floats,
    edges: Ints,
    rest: Floats,
    sides: Ints,
    matrices: Floats,
    stiffer: float,
) -> tuple[Floats, Floats]:
    """Rest lengths at which a `stiffer` membrane has the true tension, and the false one's force.

    Each triangle has the upper half of a matrix over the changes of its squared sides.
    """
    lengths, false, forces = np.empty(len(edges)), np.zeros(len(edges)), np.zeros_like(positions)
    for e in range(len(edges)):
        a, b, squared = edges[e, 0], edges[e, 1], 0.0
        for k in range(3):
            squared += (positions[a, k] - positions[b, k]) ** 2
            false[e] += (moves[a, k] - moves[b, k]) ** 2
        lengths[e] = np.sqrt(squared - (squared - rest[e] ** 2 - false[e]) / stiffer)
    for t in range(len(sides)):
        m, x, y, z = matrices[t], false[sides[t, 0]], false[sides[t, 1]], false[sides[t, 2]]
        pulls = (
            m[0] * x + m[1] * y + m[2] * z,
            m[1] * x + m[3] * y + m[4] * z,
            m[2] * x + m[4] * y + m[5] * z,
        )
        for i in range(3):
            a, b = edges[sides[t, i], 0], edges[sides[t, i], 1]
            for k in range(3):
                pull = pulls[i] * (positions[a, k] - positions[b, k])
                forces[a, k] -= pull
                forces[b, k] += pull
    return lengths, forces

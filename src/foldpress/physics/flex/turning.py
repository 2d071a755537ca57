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

from foldpress.arrays import Floats, Ints
from foldpress.compiled import kernel
from foldpress.physics.flex.paper import FlexPaper
from foldpress.physics.loan import Loan
from foldpress.sheet.hinges import hinge_angles, wrap

_WHOLE = ((0, 1, 2), (1, 3, 4), (2, 4, 5))  # of a symmetric matrix stored as its upper triangle


def free_to_turn(
    loan: Loan, data: mujoco.MjData, paper: FlexPaper, step: float, last: float
) -> None:
    """`last` is the length of the step that gave the paper its velocities."""
    layout, model = paper.layout, paper.layout.model
    positions, stiffer = layout.positions(data), 1 + model.flex_damping[layout.flex] / step
    true = layout.membranes.copy()
    shown, (changes, false) = stiffer * true, layout.stretches(data, last)
    hidden, forces = _hidden(
        positions,
        model.flex_edge[layout.edges],
        layout.sides,
        true,
        shown,
        changes,
        false,
        bool(paper.force_law),
    )
    loan.add(data.qfrc_applied, layout.dofs, forces)
    lengths = model.flexedge_length0[layout.edges]
    loan.put(model.flexedge_length0, layout.edges, np.sqrt(lengths**2 + hidden))
    loan.put(model.flex_damping, layout.flex, 0.0)
    loan.put(layout.membranes, ..., shown)
    loan.scale(layout.bending, ..., stiffer)
    angles = layout.signs * hinge_angles(positions, paper.sheet.mesh.hinges)
    strains = wrap(angles - data.plastic[layout.rest_angles])
    loan.add(data.plastic, layout.rest_angles, strains * (1 - 1 / stiffer))


@kernel
def _hidden(
    positions: Floats,
    edges: Ints,
    sides: Ints,
    true: Floats,
    shown: Floats,
    changes: Floats,
    false: Floats,
    replaced: bool,
) -> tuple[Floats, Floats]:
    """What to add to the squared rest lengths, and the forces that make up for it.

    The engine is `shown` matrices that are stiffer than the `true` ones, and so less stretch. The
    squared edges have the true `changes`, and the `false` ones on top. If the engine's forces are
    `replaced` by a user's law, that sees both itself.
    """
    stiffness, forces = np.zeros((2, len(changes))), np.zeros((len(positions), 3))
    for t in range(len(sides)):
        for i in range(3):
            stiffness[0, sides[t, i]] += true[t, _WHOLE[i][i]]
            stiffness[1, sides[t, i]] += shown[t, _WHOLE[i][i]]
    seen = changes * stiffness[0] / stiffness[1]  # so that each edge keeps its tension
    for t in range(len(sides)):
        for i in range(3):
            pull, (a, b) = 0.0, edges[sides[t, i]]
            for j in range(3):
                e, entry = sides[t, j], _WHOLE[i][j]
                pull += shown[t, entry] * false[e]
                if replaced:
                    pull -= true[t, entry] * false[e]
                else:
                    pull += true[t, entry] * changes[e] - shown[t, entry] * seen[e]
            for k in range(3):
                forces[a, k] -= pull * (positions[a, k] - positions[b, k])
                forces[b, k] += pull * (positions[a, k] - positions[b, k])
    return changes + false - seen, forces

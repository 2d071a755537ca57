"""Calm a vertex that rattles on a sheet at rest.

IPC's contact follows its load one step late, so a vertex that only just touches can hop on it for
ever. No motion of real paper that a step resolves turns back so often, so such a vertex is damped.
"""

import numpy as np

from foldpress.arrays import Floats
from foldpress.physics.layout import SheetLayout
from foldpress.physics.loan import Loan

SPEEDS = (1e-4, 1e-2)
"""Metres per second. A slower vertex does no harm, and a sheet with a faster one is not at rest."""
FADING = 0.8
"""The share of a vertex's count of turns that is left after a step."""
RATTLING = 1.5
"""The count from which it is damped, which takes two turns within four steps."""
STIFFNESS = 60.0
"""N/m. Within its step the damper is a spring this stiff, far more than paper is in bending."""


def count_turns(turns: Floats, before: Floats, after: Floats) -> Floats:
    """Add those of a step, from the velocities before and after it."""
    speeds = np.linalg.norm(after, axis=1)
    turned = (np.einsum("ij,ij->i", before, after) < 0) & (speeds > SPEEDS[0])
    return np.asarray((FADING * turns + turned) * (speeds.max() < SPEEDS[1]))


def calm(loan: Loan, layout: SheetLayout, turns: Floats, step: float) -> None:
    if (rattling := turns > RATTLING).any():
        loan.add(layout.model.dof_damping, layout.dofs[rattling], STIFFNESS * step)

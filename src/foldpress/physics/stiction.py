"""Make IPC's friction hold.

IPC's friction is a damper, of mu N over the speed at the step's start or over 1 mm/s, whichever is
more. So paper creeps at that speed times the load's share of the limit. If the engine is shown
speeds and coefficients that are both n times the true ones, the limit is the same and the creep is
n times slower. An applied force takes the false momentum out again.
"""

import mujoco
import numpy as np

from foldpress.arrays import Ints
from foldpress.physics.loan import Loan

MOST_SLOWING = 20
FASTEST_SHOWN = 0.04
"""Metres per second. The engine also uses the speeds to look ahead, so they stay below this."""


def hold_fast(
    loan: Loan, model: mujoco.MjModel, data: mujoco.MjData, dofs: Ints, flexes: list[int]
) -> None:
    """`dofs` are all that move these flexes, whose own friction must govern all their contacts."""
    velocities = data.qvel[dofs]
    factor = min(MOST_SLOWING, FASTEST_SHOWN / max(np.abs(velocities).max(), 1e-12))
    if factor > 1:
        loan.scale(model.flex_friction, (flexes, 0), factor)
        momentum = (factor - 1) * model.dof_M0[dofs] * velocities
        loan.add(data.qfrc_applied, dofs, -momentum / model.opt.timestep)
        data.qvel[dofs] = factor * velocities

"""The forces of the paper's contacts, out of all that MuJoCo's constraints have applied."""

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.physics.solid_contacts import of_engine
from foldpress.physics.solids import Solid

_FIRST_CONTACT = int(mujoco.mjtConstraint.mjCNSTR_CONTACT_FRICTIONLESS)  # the rest are contacts too


def contact_forces(
    model: mujoco.MjModel, data: mujoco.MjData, sheets: list[int], solids: list[Solid]
) -> tuple[Floats, Floats]:
    """Those of the last step on each degree of freedom, and on each of some `solids`.

    `sheets` are the papers' flexes. IPC's contacts have no rows of their own, so they are what
    remains of the constraints. A rigid flex's force is read from the joints that carry it.
    """
    on_dofs, on_solids = data.qfrc_constraint.copy(), np.zeros((len(solids), 3))
    if solids and data.nefc:
        others, spread = data.efc_force.copy(), np.empty(model.nv)
        if data.ncon:
            rows = np.flatnonzero(data.efc_type >= _FIRST_CONTACT)
            ours = (data.contact.flex[..., None] == sheets).any(axis=(1, 2))
            others[rows[ours[data.efc_id[rows]]]] = 0
        mujoco.mj_mulJacTVec(model, data, spread, others)
        on_dofs -= spread
    contacts = of_engine(model, data) if any(s.geom >= 0 and not s.fixed for s in solids) else None
    for force, solid in zip(on_solids, solids, strict=True):
        if solid.flex >= 0:
            shifts = np.zeros((3, model.nv))
            mujoco.mj_jacBody(model, data, shifts, None, solid.body)
            dofs = np.flatnonzero(shifts.any(axis=0))
            force[:] = np.linalg.pinv(shifts[:, dofs].T) @ on_dofs[dofs]
        elif contacts:
            force[:] = contacts.force_on(solid.geom)
    return on_dofs, on_solids

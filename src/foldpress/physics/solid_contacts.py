"""Contacts as sensors see them, whether MuJoCo has found them or the shell solver."""

from typing import NamedTuple

import mujoco
import numpy as np

from foldpress.arrays import Floats, Ints, Records
from foldpress.physics.solids import Solid


class SolidContacts(NamedTuple):
    """Each is between a first side and a second."""

    geoms: Ints
    """Those of the two, or -1 for paper or a flex."""
    spots: Floats
    frames: Floats
    """The normal from the first to the second, and two tangents."""
    wrenches: Floats
    """The force and the torque on the second, in that frame."""
    gaps: Floats
    velocities: Floats
    """The paper's, where it is known."""

    def joined(self, others: "SolidContacts | None") -> "SolidContacts":
        if others is None:
            return self
        return SolidContacts(*[np.concatenate(two) for two in zip(self, others, strict=True)])

    def force_on(self, geom: int) -> Floats:
        """That of paper and flexes, in the world's frame."""
        signs = np.diff(1.0 * (self.geoms == geom))[:, 0] * (self.geoms.min(axis=1) < 0)
        return np.asarray(np.einsum("c,ck,ckx->x", signs, self.wrenches[:, :3], self.frames))


def of_engine(model: mujoco.MjModel, data: mujoco.MjData) -> SolidContacts:
    own, wrenches = data.contact, np.zeros((data.ncon, 6))
    for number, wrench in enumerate(wrenches):
        mujoco.mj_contactForce(model, data, number, wrench)
    geoms, frames = own.geom.astype(np.int64), own.frame.reshape(-1, 3, 3).copy()
    return SolidContacts(geoms, own.pos.copy(), frames, wrenches, own.dist.copy(), 0 * own.pos)


def of_shell(records: Records, solids: list[Solid], velocities: Floats) -> SolidContacts:
    """Those of the solver's `records` that bear on geoms. `velocities` are all the vertices'."""
    geoms = np.array([*(solid.geom for solid in solids), -1])[records["solid"]]
    own, geoms = (values[(geoms >= 0) & (records["load"] > 0)] for values in (records, geoms))
    normals = own["normal"]
    tangents = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    frames = np.stack([normals, tangents, np.cross(normals, tangents)], axis=1)
    forces = np.einsum("ckx,cx->ck", frames, own["force"])
    corners = velocities[np.minimum(own["vertices"], len(velocities) - 1)]
    return SolidContacts(
        np.column_stack([geoms, np.full_like(geoms, -1)]),
        own["spot"] - own["gap"][:, None] * normals,
        frames,
        np.hstack([forces, 0 * forces]),
        own["gap"] + own["radius"] - own["reach"],
        np.einsum("cv,cvx->cx", own["weights"], corners),
    )

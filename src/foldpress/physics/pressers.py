"""The pressers of a compiled scene: their shapes, and the paper's force on them."""

from dataclasses import dataclass

import mujoco
import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.errors import SettingsError
from foldpress.physics import layout
from foldpress.physics.shapes import Convex, label
from foldpress.physics.sleeves import Sleeve, pressing_geoms


@dataclass(frozen=True, eq=False)
class Part:
    """One convex piece of a presser, and the flex through which it meets the paper."""

    name: str
    shape: Convex
    body: int
    flex: int
    slack: float = 0.0


@dataclass(frozen=True, eq=False)
class Presser:
    name: str
    parts: list[Part]
    dofs: Ints
    to_force: Floats
    """Turns the contact forces on those degrees of freedom into one force in the world."""

    def reaction(self, contact_forces: Floats) -> Floats:
        return np.asarray(self.to_force @ contact_forces[self.dofs])


def part_of(model: mujoco.MjModel, sleeve: Sleeve) -> Part:
    name, body = label(model, sleeve.geom), model.geom_bodyid[sleeve.geom]
    if (shape := Convex.of(model, sleeve.geom)) is None:
        raise SettingsError(f"press: geom {name!r} is a height field, which cannot press")
    return Part(name, shape, body, layout.flex_id(model, sleeve.flex), sleeve.slack)


def find_presser(
    model: mujoco.MjModel, data: mujoco.MjData, name: str, sleeves: list[Sleeve]
) -> Presser:
    if not (geoms := pressing_geoms(model, name)):
        return _rigid_flex(model, data, name)
    parts = [part_of(model, sleeve) for sleeve in sleeves if sleeve.geom in geoms]
    carriers = np.concatenate([layout.flex_bodies(model, part.flex) for part in parts])
    dofs = (model.body_dofadr[carriers[carriers > 0]][:, None] + np.arange(3)).ravel()
    return Presser(name, parts, dofs, np.tile(np.eye(3), len(dofs) // 3))


def _rigid_flex(model: mujoco.MjModel, data: mujoco.MjData, name: str) -> Presser:
    """A convex rigid flex on slide joints, which IPC covers as it is."""
    flex = layout.flex_id(model, name)
    body, points = layout.rigid_flex_points(model, flex)
    radius = float(model.flex_radius[flex]) if model.flex_dim[flex] == 1 else 0.0
    shift, turn = np.zeros((3, model.nv)), np.zeros((3, model.nv))
    mujoco.mj_jacBody(model, data, shift, turn, body)
    if not model.flex_rigid[flex] or turn.any() or not shift.any():
        raise SettingsError(f"press: flex {name!r} must be rigid and move on slide joints alone")
    dofs, part = np.flatnonzero(shift.any(axis=0)), Part(name, Convex(points, radius), body, flex)
    return Presser(name, [part], dofs, np.linalg.pinv(shift[:, dofs].T))

"""The rigid things that touch paper: the pressers and the support."""

import difflib

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.physics import layout

_GEOM = mujoco.mjtGeom


def _find_geom(model: mujoco.MjModel, name: str, argument: str) -> int:
    geom = int(mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, name))
    if geom < 0:
        names = [known for i in range(model.ngeom) if (known := model.geom(i).name)]
        near = ", ".join(difflib.get_close_matches(name, names, 5, 0)) or "none has a name"
        raise SettingsError(f"{argument}: the scene has no geom {name!r} (nearest: {near})")
    return geom


def _require_contact(model: mujoco.MjModel, geom: int, flex: int, argument: str) -> None:
    if not (
        model.geom_contype[geom] & model.flex_conaffinity[flex]
        or model.geom_conaffinity[geom] & model.flex_contype[flex]
    ):
        raise SettingsError(
            f"{argument}: geom {model.geom(geom).name!r} cannot touch the paper. "
            "Set bit 1 of its contype or conaffinity."
        )


class Support:
    """A static plane or box under a sheet."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, name: str, flex: int) -> None:
        geom = _find_geom(model, name, "support")
        body, kind = model.geom_bodyid[geom], _GEOM(model.geom_type[geom])
        static = model.body_weldid[body] == 0 and model.body_mocapid[model.body_rootid[body]] < 0
        if kind not in (_GEOM.mjGEOM_PLANE, _GEOM.mjGEOM_BOX) or not static:
            raise SettingsError(
                f"support: {name!r} must be a plane or a box that is fixed to the world, "
                "because IPC protects no other"
            )
        _require_contact(model, geom, flex, "support")
        self._centre = data.geom_xpos[geom].copy()
        self._axes = data.geom_xmat[geom].reshape(3, 3).copy()
        self._half = model.geom_size[geom].copy() if kind == _GEOM.mjGEOM_BOX else None

    def heights(self, points: Floats) -> Floats:
        """Each point's distance from the surface, negative inside."""
        local = (points - self._centre) @ self._axes
        if self._half is None:
            return np.asarray(local[:, 2])
        beyond = np.abs(local) - self._half
        outside = np.linalg.norm(np.maximum(beyond, 0), axis=1)
        return np.asarray(outside + np.minimum(beyond.max(axis=1), 0))

    def normal(self, point: Floats) -> Floats:
        """The outward normal of the face that is nearest to a point."""
        if self._half is None:
            return np.asarray(self._axes[:, 2])
        local = (point - self._centre) @ self._axes
        axis = (np.abs(local) - self._half).argmax()
        return np.asarray(np.sign(local[axis]) * self._axes[:, axis])


class GeomPresser:
    """A convex geom, as the hull of some points grown by a radius. It has soft contact."""

    def __init__(self, model: mujoco.MjModel, name: str, flex: int) -> None:
        self.name, self._model, self._flex = name, model, flex
        self._geom = _find_geom(model, name, "press")
        _require_contact(model, self._geom, flex, "press")
        soft = model.geom_solimp[self._geom, :2].min() < 0.99
        slow = model.geom_solref[self._geom, 0] > model.opt.timestep
        if model.geom_priority[self._geom] >= model.flex_priority[flex] and (soft or slow):
            raise SettingsError(
                f"press: geom {name!r} has a contact priority of "
                f"{model.geom_priority[self._geom]}, so its soft contact would replace the paper's "
                'and cut through. Set its priority to 0, or give it solimp="0.999 0.9999" and '
                'solref="0.00001 4".'
            )
        self._points, self.radius = _core(model, self._geom)

    def hull(self, data: mujoco.MjData) -> Floats:
        axes = data.geom_xmat[self._geom].reshape(3, 3)
        return np.asarray(data.geom_xpos[self._geom] + self._points @ axes.T)

    def reaction(self, data: mujoco.MjData) -> Floats:
        """The paper's force on the geom during the last step."""
        total, force, contact = np.zeros(3), np.empty(6), data.contact
        ours = (contact.geom == self._geom).any(axis=1) & (contact.flex == self._flex).any(axis=1)
        for i in np.flatnonzero(ours):
            mujoco.mj_contactForce(self._model, data, i, force)
            sign = 1 if contact.geom[i, 1] == self._geom else -1
            total += sign * force[:3] @ contact.frame[i].reshape(3, 3)
        return total


class FlexPresser:
    """A convex rigid flex on slide joints. It takes IPC steps together with the paper."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, name: str, flex: int) -> None:
        self.name, self.flex = name, flex
        self._body, self._points = layout.rigid_flex_points(model, flex)
        self.radius = float(model.flex_radius[flex]) if model.flex_dim[flex] == 1 else 0.0
        shift, turn = np.zeros((3, model.nv)), np.zeros((3, model.nv))
        mujoco.mj_jacBody(model, data, shift, turn, self._body)
        if not model.flex_rigid[flex] or turn.any() or not shift.any():
            raise SettingsError(
                f"press: flex {name!r} must be rigid and move on slide joints alone"
            )
        self._dofs = np.flatnonzero(shift.any(axis=0))
        self._to_force = np.linalg.pinv(shift[:, self._dofs].T)

    def hull(self, data: mujoco.MjData) -> Floats:
        axes = data.xmat[self._body].reshape(3, 3)
        return np.asarray(data.xpos[self._body] + self._points @ axes.T)

    def reaction(self, data: mujoco.MjData) -> Floats:
        """The contact force on the flex during the last step. IPC reports it nowhere else."""
        return np.asarray(self._to_force @ data.qfrc_constraint[self._dofs])


Presser = GeomPresser | FlexPresser


def find_presser(model: mujoco.MjModel, data: mujoco.MjData, name: str, paper: int) -> Presser:
    flex = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_FLEX, name)
    return FlexPresser(model, data, name, flex) if flex >= 0 else GeomPresser(model, name, paper)


def _core(model: mujoco.MjModel, geom: int) -> tuple[Floats, float]:
    """Points in the geom's frame, and the radius that grows their hull into the geom."""
    size, kind = model.geom_size[geom], _GEOM(model.geom_type[geom])
    turns = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns), np.zeros_like(turns)])
    up = np.array([0.0, 0.0, 1.0])
    match kind:
        case _GEOM.mjGEOM_SPHERE:
            return np.zeros((1, 3)), float(size[0])
        case _GEOM.mjGEOM_CAPSULE:
            return np.array([up, -up]) * size[1], float(size[0])
        case _GEOM.mjGEOM_BOX:
            return (2 * np.array(list(np.ndindex(2, 2, 2))) - 1) * size, 0.0
        case _GEOM.mjGEOM_CYLINDER:
            return np.vstack([ring * size[0] + side * up * size[1] for side in (1, -1)]), 0.0
        case _GEOM.mjGEOM_ELLIPSOID:
            tilts = np.linspace(0, np.pi, 49)
            return np.vstack([ring * np.sin(t) + up * np.cos(t) for t in tilts]) * size, 0.0
        case _GEOM.mjGEOM_MESH:
            points = layout.mesh_points(model, model.geom_dataid[geom])
            return points[ConvexHull(points).vertices], 0.0
    raise SettingsError(
        f"press: geom {model.geom(geom).name!r} must be a sphere, capsule, cylinder, ellipsoid, "
        "box or mesh"
    )

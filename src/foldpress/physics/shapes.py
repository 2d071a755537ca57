"""Geoms as convex shapes: the hull of some points, grown by a radius."""

import difflib
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats, Ints
from foldpress.errors import SettingsError
from foldpress.sheet.grid import grid_mesh

GEOM = mujoco.mjtGeom
ROUND_SIDES = 96
"""A round geom has this many sides, which is true to a two-thousandth of its radius."""


@dataclass(frozen=True, eq=False)
class Convex:
    points: Floats
    """In the frame of the geom's body."""
    radius: float

    @classmethod
    def of(cls, model: mujoco.MjModel, geom: int) -> "Convex | None":
        """None for a plane, a height field or a signed distance field."""
        size = model.geom_size[geom]
        turns = np.linspace(0, 2 * np.pi, ROUND_SIDES, endpoint=False)
        ring = np.column_stack([np.cos(turns), np.sin(turns), np.zeros_like(turns)])
        up, radius = np.array([0.0, 0.0, 1.0]), 0.0
        match GEOM(model.geom_type[geom]):
            case GEOM.mjGEOM_SPHERE:
                points, radius = np.zeros((1, 3)), float(size[0])
            case GEOM.mjGEOM_CAPSULE:
                points, radius = np.array([up, -up]) * size[1], float(size[0])
            case GEOM.mjGEOM_BOX:
                points = (2 * np.array(list(np.ndindex(2, 2, 2))) - 1) * size
            case GEOM.mjGEOM_CYLINDER:
                points = np.vstack([ring * size[0] + side * up * size[1] for side in (1, -1)])
            case GEOM.mjGEOM_ELLIPSOID:
                tilts = np.linspace(0, np.pi, ROUND_SIDES // 2 + 1)
                points = np.vstack([ring * np.sin(t) + up * np.cos(t) for t in tilts]) * size
            case GEOM.mjGEOM_MESH:
                points = mesh_points(model, model.geom_dataid[geom])
                points = points[ConvexHull(points).vertices]
            case _:
                return None
        return cls(model.geom_pos[geom] + points @ rotation(model.geom_quat[geom]).T, radius)

    def at(self, data: mujoco.MjData, body: int) -> Floats:
        return np.asarray(data.xpos[body] + self.points @ data.xmat[body].reshape(3, 3).T)


def mesh_points(model: mujoco.MjModel, mesh: int) -> Floats:
    first = model.mesh_vertadr[mesh]
    return np.array(model.mesh_vert[first : first + model.mesh_vertnum[mesh]], dtype=np.float64)


def terrain(model: mujoco.MjModel, geom: int) -> tuple[Floats, Ints]:
    """A height field's points in the frame of its body, and its triangles."""
    field = model.hfield(model.geom_dataid[geom])
    (x, y, top, _), (rows, columns) = field.size, field.data.shape
    across, along = np.meshgrid(np.linspace(-x, x, columns), np.linspace(-y, y, rows))
    points = np.stack([across, along, top * field.data], axis=-1).reshape(-1, 3)
    triangles = grid_mesh(columns - 1, rows - 1, 1).triangles
    return model.geom_pos[geom] + points @ rotation(model.geom_quat[geom]).T, triangles


def rotation(quat: Floats) -> Floats:
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, quat / np.linalg.norm(quat))
    return matrix.reshape(3, 3)


def label(model: mujoco.MjModel, geom: int) -> str:
    """A geom's name, or else whose it is."""
    body = model.body(model.geom_bodyid[geom]).name
    return str(model.geom(geom).name or f"geom {geom} of {body or 'a body with no name'}")


def unknown(model: mujoco.MjModel, name: str, argument: str) -> SettingsError:
    names = [known for i in range(model.ngeom) if (known := model.geom(i).name)]
    near = ", ".join(difflib.get_close_matches(name, names, 5, 0)) or "none has a name"
    return SettingsError(f"{argument}: the scene has no geom {name!r} (nearest: {near})")


def touches_paper(model: mujoco.MjModel, geom: int) -> bool:
    """Paper has MuJoCo's default collision bits."""
    return bool((model.geom_contype[geom] | model.geom_conaffinity[geom]) & 1)


def require_contact(model: mujoco.MjModel, geom: int, argument: str) -> None:
    if not touches_paper(model, geom):
        raise SettingsError(
            f"{argument}: geom {label(model, geom)!r} cannot touch the paper. "
            "Set bit 1 of its contype or conaffinity."
        )


def is_fixed(model: mujoco.MjModel, geom: int) -> bool:
    body = model.geom_bodyid[geom]
    return bool(model.body_weldid[body] == 0 and model.body_mocapid[model.body_rootid[body]] < 0)

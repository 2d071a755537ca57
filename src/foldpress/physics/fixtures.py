"""The geoms that are fixed to the world. The support is the one that a sheet lies on."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.physics.contact import Approach
from foldpress.physics.shapes import (
    GEOM,
    Convex,
    is_fixed,
    label,
    require_contact,
    touches_paper,
    unknown,
)
from foldpress.sheet.mesh import Mesh


class Fixture:
    """A plane or a convex geom that does not move."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> None:
        self.name, self.geom, shape = label(model, geom), geom, Convex.of(model, geom)
        self._hull = None if shape is None else shape.at(data, model.geom_bodyid[geom])
        self._radius = shape.radius if shape else 0.0
        up = data.geom_xmat[geom].reshape(3, 3)[:, 2]
        self._faces = np.array([[*up, -up @ data.geom_xpos[geom]]])
        if self._hull is not None and not self._radius:
            self._faces = ConvexHull(self._hull).equations

    def heights(self, points: Floats) -> Floats:
        """How far each point is beyond the plane of any face, negative inside. Not if round."""
        return np.asarray((points @ self._faces[:, :3].T + self._faces[:, 3]).max(axis=1))

    def normal(self, point: Floats) -> Floats:
        """The outward normal of the face that is nearest to a point."""
        return np.asarray(
            self._faces[(self._faces[:, :3] @ point + self._faces[:, 3]).argmax(), :3]
        )

    def clearance(
        self, mesh: Mesh, start: Floats | None, end: Floats, reach: float
    ) -> tuple[float, Floats]:
        """The least distance to the mid-surface, and where. It is 0 if they met since `start`."""
        if self._hull is None:
            heights = self.heights(end)
            return float(heights.min()), end[heights.argmin()]
        since = None if start is None else (self._hull, start)
        found = Approach.measure(self._hull, self._radius, mesh, end, reach, since)
        if np.isinf(found.clearance) and not self._radius:
            return max(reach, float(self.heights(end).min())), found.point
        return found.clearance, found.point


def find_fixtures(model: mujoco.MjModel, data: mujoco.MjData) -> list[Fixture]:
    """All that paper can touch, apart from height fields and signed distance fields."""
    return [
        Fixture(model, data, geom)
        for geom in range(model.ngeom)
        if is_fixed(model, geom)
        and touches_paper(model, geom)
        and model.geom_type[geom] not in (GEOM.mjGEOM_HFIELD, GEOM.mjGEOM_SDF)
    ]


def find_support(model: mujoco.MjModel, fixtures: list[Fixture], name: str) -> Fixture:
    if (geom := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, name)) < 0:
        raise unknown(model, name, "support")
    flat = (GEOM.mjGEOM_PLANE, GEOM.mjGEOM_BOX, GEOM.mjGEOM_CYLINDER, GEOM.mjGEOM_MESH)
    if GEOM(model.geom_type[geom]) not in flat or not is_fixed(model, geom):
        raise SettingsError(
            f"support: {name!r} must be a plane, a box, a cylinder or a mesh that is fixed to the "
            "world. Name a table that moves in press."
        )
    require_contact(model, geom, "support")
    return next(fixture for fixture in fixtures if fixture.geom == geom)

"""Everything that foldpress knows about MuJoCo's internal arrays. See tests/test_layout.py."""

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.sheet.mesh import Mesh

CONTACT_STIFFENING = 100.0
"""MuJoCo scales a soft contact's stiffness with the mass that it acts on, and no `solimp` lets a
vertex of a few milligrams carry a newton. The solver is told that they are this much heavier."""

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_DIAGONAL = (0, 3, 5)  # of a symmetric 3 x 3 matrix stored as its upper triangle


def _span(start: int, count: int) -> slice:
    return slice(int(start), int(start + count))


class SheetLayout:
    """Where one sheet's numbers are in a compiled model and its data."""

    def __init__(self, model: mujoco.MjModel, name: str, mesh: Mesh) -> None:
        self.model = model
        self.flex = flex = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_FLEX, name)
        self.vertices = _span(model.flex_vertadr[flex], model.flex_vertnum[flex])
        self.bodies = model.flex_vertbodyid[self.vertices].copy()
        self.joints = model.body_jntadr[self.bodies][:, None] + np.arange(3)
        self.qpos, self.dofs = model.jnt_qposadr[self.joints], model.jnt_dofadr[self.joints]
        self.origins: Floats = model.body_pos[self.bodies].copy()

        edges = _span(model.flex_edgeadr[flex], model.flex_edgenum[flex])
        index = {
            (min(ends), max(ends)): i for i, ends in enumerate(model.flex_edge[edges].tolist())
        }
        self._edges = np.array([index[a, b] for a, b in mesh.hinges[:, :2].tolist()], dtype=int)
        # The engine's sign depends on the order in which it stored a hinge's four vertices.
        same_way = model.flex_edge[edges][self._edges, 0] == mesh.hinges[:, 0]
        same_side = model.flex_edgeflap[edges][self._edges, 0] == mesh.hinges[:, 2]
        self._signs = np.where(same_way == same_side, -1.0, 1.0)

    def positions(self, data: mujoco.MjData) -> Floats:
        return np.asarray(self.origins + data.qpos[self.qpos])

    def set_rest_angles(self, data: mujoco.MjData, angles: Floats) -> None:
        """`data.plastic` has one offset of the rest angle per edge, since only bending yields."""
        data.plastic[self.model.flex_plasticadr[self.flex] + self._edges] = self._signs * angles

    def set_hinge_stiffness(self, stiffness: Floats) -> None:
        """Replace the plate law by independent hinges, M = k (angle - rest angle).

        `flex_bending` holds a rest angle per edge, then a matrix over each triangle's three
        edges. A hinge gets half of its stiffness from the diagonal of each of its triangles.
        """
        model, flex = self.model, self.flex
        edges, triangles = model.flex_edgenum[flex], model.flex_elemnum[flex]
        by_edge = np.zeros(edges)
        by_edge[self._edges] = stiffness
        sides = model.flex_elemedge[_span(model.flex_elemedgeadr[flex], 3 * triangles)]
        matrices = np.zeros((triangles, 6))
        matrices[:, _DIAGONAL] = by_edge[sides.reshape(-1, 3)] / 2
        model.flex_bending[_span(model.flex_bendingadr[flex] + edges, matrices.size)] = (
            matrices.ravel()
        )

    def stiffen_contacts(self) -> None:
        mass = self.model.body_mass[self.bodies]
        self.model.body_invweight0[self.bodies, 0] = 1 / (CONTACT_STIFFENING * mass)


def get_engine_state(model: mujoco.MjModel, data: mujoco.MjData) -> Arrays:
    """All that a step depends on. IPC's multipliers and contact ages are in no `mjtState`."""
    state = np.empty(mujoco.mj_stateSize(model, _STATE))
    mujoco.mj_getState(model, data, state, _STATE)
    return {
        "integration": state,
        "multipliers": data.flexvert_lambda.copy(),
        "contact_ages": data.flexvert_conage.copy(),
    }


def set_engine_state(model: mujoco.MjModel, data: mujoco.MjData, state: Arrays) -> None:
    mujoco.mj_setState(model, data, state["integration"], _STATE)
    data.flexvert_lambda[:] = state["multipliers"]
    data.flexvert_conage[:] = state["contact_ages"]


def rigid_flex_points(model: mujoco.MjModel, flex: int) -> tuple[int, Floats]:
    """The body that carries a rigid flex, and the flex's vertices in that body's frame."""
    vertices = _span(model.flex_vertadr[flex], model.flex_vertnum[flex])
    return int(model.flex_vertbodyid[vertices][0]), model.flex_vert[vertices].copy()


def mesh_points(model: mujoco.MjModel, mesh: int) -> Floats:
    vertices = _span(model.mesh_vertadr[mesh], model.mesh_vertnum[mesh])
    return np.array(model.mesh_vert[vertices], dtype=np.float64)
